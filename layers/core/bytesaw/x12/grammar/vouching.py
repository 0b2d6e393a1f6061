"""Has the kernel vouch for what is surely sound, so that Python reads only the rest. It never gives a finding."""

from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from bytesaw import kernel, limits
from bytesaw.kernel import x12_rules as binding
from bytesaw.reader import Reader, SourceText
from bytesaw.x12.grammar.kernel_walks import View, give_hl_ids, library_for, new_walk
from bytesaw.x12.grammar.packed_rules import PLACES, PackedRules, PackedSums
from bytesaw.x12.grammar.spans import Span
from bytesaw.x12.grammar.table import Move, State, Table
from bytesaw.x12.grammar.walker import Walker
from bytesaw.x12.syntax.isa import Delimiters

_VIEW = 512 * limits.KB
_AFTER = limits.KB  # past a span, for the segment that closes it


class Vouched(NamedTuple):
    """Whole iterations. `sums` is what they add to the balances of the loops around them, outermost first."""

    end: int
    segments: int
    items: int
    sums: list[Decimal]


class Voucher:
    """Cheap to make, as the packed table is shared."""

    def __init__(
        self, library: kernel.Library, source: Reader, packed: PackedSums, delimiters: Delimiters, encoding: str
    ) -> None:
        self._library, self._source, self._packed = library, source, packed
        self._walk = new_walk(delimiters, encoding)
        self._view = View(source, self._walk)
        self.items_seen = 0  # that `spans` came to, sound or not

    def spans(self, table: Table, spans: list[Span]) -> bool:
        """Whether all of a fragment is surely sound."""
        check = binding.Check(outer=-1)
        for span in spans:
            is_sound = self._run(check, span.state.in_table(table), span.state.hl_ids, None, span.start, span.end)
            self.items_seen += self._walk.items
            if not is_sound:
                return False
        return True

    def transaction(self, table: Table, start: int, end: int) -> bool:
        """Whether all of a transaction is surely sound, but for what `totals` checks."""
        before_header = table.state(0, frozenset(), frozenset())
        return self._run(binding.Check(outer=-1), before_header, (), None, start, end)

    def iterations(
        self, walker: Walker, state: State, move: Move, start: int, end: int, open_sums: int = 0
    ) -> Vouched | None:
        """Pass over sound iterations, from the segment at `start`, whose move was just chosen from `state`."""
        check = binding.Check(outer=move.depth)
        if not self._run(check, state, walker.hl_ids_before(move), move, start, end):
            return None
        walker.state = self._packed.states[check.sound_state]
        walker.hl_ids = tuple(map(str, check.sound_hl_ids[: walker.state.node.hl_depth]))
        sums = [Decimal(f"{each}E-{PLACES}") for each in check.sound_sums[:open_sums]]
        return Vouched(check.sound_end, check.sound_segments, check.sound_items, sums)

    def _run(
        self, check: binding.Check, state: State, hl_ids: tuple[str, ...], move: Move | None, start: int, end: int
    ) -> bool:
        walk, packed, view = self._walk, self._packed, self._view
        walk.segments = walk.items = check.sound_segments = 0
        if state.node.hl_depth and not give_hl_ids(walk, hl_ids[: state.node.hl_depth]):
            return False
        if view.lacks(start, end):
            self._move_view(start, end)
        view.aim(start, view.end)
        check.stop = end
        with packed.lock:
            walk.state, walk.loop = packed.row(state), packed.member(move.loop) if move and move.loop else 0
        while self._call(check) and self._move_view(view.start + walk.offset, end):
            view.aim(view.start, view.end)
        if packed.is_overgrown(walk):
            packed_table.cache_clear()
        return bool(check.sound_segments)

    def _call(self, check: binding.Check) -> bool:
        """Give the kernel all that it asks for, and say whether it came to the end of the view."""
        walk, packed, check.base = self._walk, self._packed, self._view.start
        with packed.lock:
            while True:
                packed.lend(walk)
                check.verdicts, check.verdict_count = packed.verdicts.buffer_info()[0], len(packed.verdicts) // 3
                ran_out = binding.check(self._library, walk, check)
                if check.wanted_judge:
                    packed.judge(check)
                elif not packed.answer(walk):
                    return ran_out

    def _move_view(self, start: int, end: int) -> bool:
        """False if that would show nothing new."""
        stop = min(start + _VIEW, max(start, end) + _AFTER, self._source.size)
        if self._view.start <= start and stop <= self._view.end:
            return False
        self._view.move(start, stop)
        return True


def for_review(text: SourceText, table: Table, delimiters: Delimiters, validate: bool) -> Voucher | None:
    """Vouches against all of the guide's rules or, without `validate`, only that nothing is damaged."""
    how = (PackedRules, table, delimiters, text.encoding) if validate else (PackedSums, table, _no_equations)
    return voucher(text.source, delimiters, text.encoding, *how)


def voucher(
    source: Reader, delimiters: Delimiters, encoding: str, make: Callable[..., PackedSums], *arguments: object
) -> Voucher | None:
    """With the table that `make` gives for these arguments. None where there is no kernel, or it could do nothing."""
    library = library_for(delimiters)
    return Voucher(library, source, packed_table(make, *arguments), delimiters, encoding) if library else None


@lru_cache(maxsize=16)
def packed_table(make: Callable[..., PackedSums], *arguments: object) -> PackedSums:
    return make(*arguments)


def _no_equations(loop: object) -> tuple[()]:
    return ()
