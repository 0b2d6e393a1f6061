"""How both scans go through records, and how a survey goes ahead of them.

Blocks and ranges end at the first record's edge from a multiple of their size. So they do not depend on where reading
began, and a scan that jumps gives the very ranges and faults of one that does not.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Generic, TypeVar

from msgspec import Raw, Struct

from bytesaw import limits
from bytesaw.findings import Fault, Findings
from bytesaw.flat import fixed_width
from bytesaw.flat.boundaries import BAD_QUOTE, Block, Boundaries, TooLong, count_lines
from bytesaw.flat.fixed_lengths import FixedLengths
from bytesaw.flat.shape import Unusable
from bytesaw.jobs.base import Context, Scanner
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.reading import Key, block_bytes, carried
from bytesaw.jobs.stretches import GUESSES, Ahead, Stretch
from bytesaw.stored import Range, encode

UNCHANGED = -1
Peers = Callable[[list[bytes], bytes], list[bytes]]  # picks the lines that one should be as long as


class Passed(Stretch, frozen=True):
    """What some records change in the scan's state."""

    lines: int
    key: Key = ()  # the last, where keys are carried down. Blanks at its start are still to be filled from above.
    header: int | None = UNCHANGED  # where the order starts that is left open

    def key_after(self, above: Key) -> Key:
        return carried(self.key, above) if self.key else above

    def header_after(self, above: int | None) -> int | None:
        return above if self.header == UNCHANGED else self.header

    def after(self, above: "Passed") -> "Passed":
        lines = above.lines + self.lines
        return Passed(above.start, self.end, lines, self.key_after(above.key), self.header_after(above.header))


class Progress(Struct):
    """What both scans keep in a checkpoint."""

    offset: int = 0
    line: int = 1
    range_start: int = 0


P = TypeVar("P", bound=Progress)


class BlockScanner(Scanner, Generic[P]):
    _too_long: str  # what to say of a record that passes the limit

    def __init__(self, context: Context[Options], state: P) -> None:
        self._context, self._state = context, state

    @property
    def offset(self) -> int:
        return self._state.offset

    def checkpoint(self) -> Raw:
        return Raw(encode(self._state))

    def step(self) -> list[Range]:
        state = self._state
        try:
            return self._advance()
        except TooLong:
            error = Unusable(self._too_long.format(limit=limits.RECORD_BYTES // limits.MB), state.line)
        except Unusable as unusable:
            error = unusable
        findings = Findings()
        findings.fault(Fault("FAILED_TO_PARSE", str(error), error.byte or state.offset))
        self.done = True
        return [Range(state.range_start, self._context.source.size, findings=findings)]

    @abstractmethod
    def _advance(self) -> list[Range]:
        """Pass a block or a stretch, and give the range that it completes, if any."""

    @abstractmethod
    def _extent(self) -> tuple[int, int]:
        """Where the records start and end."""

    @abstractmethod
    def _read(self, start: int, size: int) -> Passed:
        """The fewest records that come to `size` bytes. It changes no state."""

    def _refuse_bad_quote(self, block: Block, remedy: str) -> None:
        if block.bad_quote is not None:
            line = self._state.line + count_lines(block.data[: block.bad_quote])
            raise Unusable(f"{BAD_QUOTE}. {remedy}", line, block.start + block.bad_quote)

    def _refuse_short_record(self, lengths: FixedLengths | None, block: Block, line: int) -> None:
        """`line` is the number of the block's first record."""
        source, layout = self._context.source, self._context.options.layout
        if block.end < source.size or not layout or not lengths:
            return
        if last := lengths.short_last(source, block, self._context.encoding, layout.padding or ""):
            message = "the file ends inside this record. Ask the sender for a whole file, or check `record_length`."
            raise Unusable(message, line + lengths.count(block.data) - 1, last.start, layout.counted_in)

    def _refuse_short_line(self, block: Block, peers: Peers = lambda others, last: others) -> None:
        source, layout = self._context.source, self._context.options.layout
        if block.end < source.size or not layout or not layout.is_fixed or layout.record_length:
            return
        last = block.data[max(map(block.data.rfind, (b"\n", b"\r"))) + 1 :]
        if not last.strip():
            return
        others = fixed_width.sample(source, self._extent()[0], layout)[:-1]
        if fixed_width.may_be_cut_off(last, peers(others, last), self._context.encoding):
            message = (
                "it is shorter than the others and has no line end, so the file may be cut off."
                " Ask the sender for a whole file, or end the line if it is whole."
            )
            raise Unusable(message, self._state.line + count_lines(block.data), block.end - len(last))

    def _pass(self) -> Passed:
        stretch = self._ahead.first_from(self.offset)
        return stretch if stretch and stretch.start == self.offset else self._block(self.offset)

    @cached_property
    def _ahead(self) -> Ahead[Passed]:
        return Ahead(self._context.summaries(self.offset), list[Passed])

    def _block(self, start: int) -> Passed:
        end = min(_next_multiple(start, block_bytes(self._context)), self._range_end(start))
        return self._read(start, end - start)

    def _range_end(self, start: int) -> int:
        # A range's rows wait in a temporary file until they are spilled.
        return _next_multiple(start, min(self._context.range_size, limits.MAX_RANGE_BYTES))

    def survey(self, start: int, end: int) -> Iterator[Passed]:
        """It stops short of any fault, which is the scan's to report."""
        try:
            first, last = self._extent()
        except (TooLong, Unusable):
            return
        end = min(end, last)
        for _ in range(GUESSES):
            stretch = None
            try:
                if start <= first:
                    start = first
                elif start < end and (start := self._guess(start, first, last)) < end:
                    start = self._block(start).end  # by then, even a start inside quotes has mostly come right
                while start < end and (block := self._block(start)).end > start:
                    stretch, start = block.after(stretch) if stretch else block, block.end
                    if start >= self._range_end(stretch.start):
                        yield stretch
                        stretch = None
            except (TooLong, Unusable):
                start = _next_multiple(start, block_bytes(self._context))
            if stretch:
                yield stretch

    def _guess(self, start: int, first: int, last: int) -> int:
        layout = self._context.options.layout
        if layout and layout.record_length:
            return start + (first - start) % layout.record_length
        return Boundaries(None).read(self._context.source, start - 1, 1, last).end


def _next_multiple(offset: int, size: int) -> int:
    return offset + size - offset % size
