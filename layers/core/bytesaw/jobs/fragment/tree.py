"""Builds one JSON document, a fragment or a transaction's own artifact, from spans of the source."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from bytesaw import limits
from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment.framing import Batch, Framer, may_be_quoted
from bytesaw.jobs.fragment.isa import Delimiters
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Fragment, Span
from bytesaw.jobs.fragment.segments import UNMAPPED, Form, Object, SegmentReader, has_data
from bytesaw.jobs.fragment.spool import Spool
from bytesaw.jobs.fragment.sprint import Sprinter, sprinter
from bytesaw.jobs.fragment.table import Fork, Move, State, Table
from bytesaw.jobs.fragment.walker import Walker

CONTINUED = "x-continued"
FRAGMENT_DETAIL = "x-stedi-fragment-detail"
SPOOL_EVERY = 256 * limits.KB  # of source. As objects, that is about 25 times as large.

Warn = Callable[[str, str, int], None]  # code, message, byte
Sprint = Callable[[Walker, State, Move, Batch, int], int]


class Undecodable(Exception):
    def __init__(self, byte: int) -> None:
        self.byte = byte


class _Forms(dict[int, Form]):
    """The form of each of a table's segments under one set of delimiters, made on first use."""

    def __init__(self, table: Table, delimiters: Delimiters, encoding: str) -> None:
        component, repetition = (
            mark and mark.encode("latin-1").decode(encoding, "replace")
            for mark in (delimiters.component, delimiters.repetition)
        )
        self.reader = SegmentReader(Delimiters("", component or "", "", repetition))
        self._nodes = table.outline.nodes

    def __missing__(self, node: int) -> Form:
        self[node] = self.reader.form(self._nodes[node].segment)
        return self[node]


_forms = lru_cache(maxsize=32)(_Forms)


class Tree:
    """`records` counts the segments that are this document's own, which leaves out repeated ancestors."""

    def __init__(self, context: Context[Options], table: Table, delimiters: Delimiters, warn: Warn) -> None:
        self.records = 0
        self._context, self._table, self._delimiters, self._warn = context, table, delimiters, warn
        self._forms = _forms(table, delimiters, context.encoding)
        self._forms.reader.problems.clear()
        self._areas: list[Object] = [{} for _ in table.outline.areas]
        # The open object at each depth. Moves give absolute depths, so nothing is ever popped.
        self._stack: list[Object] = [self._areas[0]] * (limits.LOOP_DEPTH + 2)
        self._sprinter = sprinter(context.source, table, delimiters, context.encoding)
        self._spool = Spool()
        self._unspooled = 0

    def fragment(self, fragment: Fragment) -> Iterator[bytes]:
        top = self._table.outline.top
        assert top is not None
        root = self._areas[0]
        self._areas = [root] * len(self._areas)
        warn, self._warn = self._warn, lambda code, message, byte: None
        for level, head in enumerate(fragment.heads):
            self._span(head, is_head=True)
            self._stack[top.depth + level][CONTINUED] = True
        self._warn, self.records = warn, 0
        for span in fragment.body:
            self._span(span)
        return self._spool.chunks(root)

    def shell(self, spans: list[Span], detail: Object | None) -> Iterator[bytes]:
        """With `detail`, that and an empty array stand where the fragments were cut out."""
        outline = self._table.outline
        for span in spans[:1]:
            self._span(span)
        if detail and outline.top:
            parent = self._stack[outline.top.depth - 1] if outline.top.depth > 1 else self._areas[outline.top.area]
            parent |= {outline.top.key: [], FRAGMENT_DETAIL: detail}
        for span in spans[1:]:
            self._span(span)
        areas = {key: area for key, area in zip(outline.areas, self._areas, strict=True) if area}
        return self._spool.chunks(areas.get("", areas))

    def _span(self, span: Span, is_head: bool = False) -> None:
        context = self._context
        framer = Framer(context.source, span.start, span.end, self._delimiters, context.block_size)
        walker = Walker(self._table, span.place, self._delimiters.component)
        self._stack[0] = self._areas[walker.state.node.area]
        # An ancestor stays open after its head, so the kernel, which closes what it opens, has no part in that.
        sprint = partial(self._sprint, self._sprinter, framer, span.end) if self._sprinter and not is_head else None
        if sprint:
            framer.jump(span.start)
        position = span.position
        while not framer.done:
            batch = framer.next()
            assert isinstance(batch, Batch)
            index = 0
            while index < len(batch.segments):
                index = self._batch(walker, batch, index, position, sprint)
            position += index
            self._unspooled += len(batch.text)
            if self._unspooled > SPOOL_EVERY:
                self._put_away(walker.state.depth)
        self.records += position - span.position

    def _batch(self, walker: Walker, batch: Batch, first: int, position: int, sprint: Sprint | None) -> int:
        """Translate some way, and give the next segment's index. The kernel may take that past the batch."""
        state, stack, forms = walker.state, self._stack, self._forms
        read, problems = forms.reader.read, forms.reader.problems
        is_ascii, separator, segments = batch.text.isascii(), batch.separator, batch.segments
        for index in range(first, len(segments)):
            row = segments[index].split(separator)
            move = state[row[0]]
            if type(move) is Fork:
                move = walker.choose(move, row)
            if not is_ascii and not segments[index].isascii():
                row = self._decoded(row, batch, index)
            if not move.plain:
                self._pass_over(move, batch, index)
            if sprint and move.in_bulk and (taken := sprint(walker, state, move, batch, index)):
                return index + taken
            state = move.state
            if not move.plain and self._unusual(move, row, batch, index, position + index):
                continue
            target = self._open(move) if move.loop else stack[move.depth]
            if values := read(forms[move.node], row):
                if not move.repeats:
                    target[move.key] = values
                elif move.key in target:
                    target[move.key].append(values)
                else:
                    target[move.key] = [values]
            if problems:
                self._report(batch.start_of(index))
        walker.state = state
        return len(segments)

    def _sprint(
        self,
        sprinter: Sprinter,
        framer: Framer,
        end: int,
        walker: Walker,
        state: State,
        move: Move,
        batch: Batch,
        index: int,
    ) -> int:
        """Let the kernel translate whole iterations, and give how many segments they have."""
        assert move.loop is not None
        stretch = sprinter.translate(walker, state, move, batch.start_of(index), end)
        if stretch is None:
            return 0
        self._stack[move.depth].setdefault(move.loop.key, []).append(self._spool.keep(stretch.text))
        if stretch.end > batch.end:
            framer.jump(stretch.end)
        return stretch.segments

    def _open(self, move: Move) -> Object:
        loop = move.loop
        assert loop is not None
        parent = self._stack[move.depth]
        opened: Object = {}
        self._stack[move.depth + 1] = opened
        if not loop.repeats:
            parent[loop.key] = opened
        elif loop.key in parent:
            parent[loop.key].append(opened)
        else:
            parent[loop.key] = [opened]
        return opened

    def _pass_over(self, move: Move, batch: Batch, index: int) -> None:
        if move.area is not None:
            self._stack[0] = self._areas[move.area]
        for key in move.missing:
            self._warn("MISSING_SEGMENT", f"{key} is required, but missing", batch.start_of(index))

    def _unusual(self, move: Move, row: list[str], batch: Batch, index: int, position: int) -> bool:
        """Deal with a segment that has no form to be read by, and say whether it was one."""
        if move.loop and not move.node:
            self._stack[0].setdefault(move.loop.key, []).append(self._forms.reader.positional(row))
            return True
        if move.node and not move.structural:
            return False
        target = self._open(move) if move.loop else self._stack[move.depth]
        if not move.node or has_data(row):
            target.setdefault(UNMAPPED, []).append({**self._forms.reader.as_text(row), "position": position})
            self._warn("UNMAPPED_SEGMENT", _no_place(row[0]), batch.start_of(index))
        return True

    def _report(self, byte: int) -> None:
        problems = self._forms.reader.problems
        for message, code in problems.items():
            self._warn(code, message, byte)
        problems.clear()

    def _decoded(self, row: list[str], batch: Batch, index: int) -> list[str]:
        encoding = self._context.encoding
        try:
            return [value.encode("latin-1").decode(encoding) for value in row]
        except UnicodeDecodeError as error:
            start = batch.start_of(index)
            found = batch.text.find(
                error.object.decode("latin-1"), start - batch.start, batch.end_of(index) - batch.start
            )
            raise Undecodable(batch.start + found + error.start if found >= 0 else start) from None

    def _put_away(self, depth: int) -> None:
        self._unspooled = 0
        for parent in self._stack[: depth + 1]:
            for value in parent.values():
                if isinstance(value, list):
                    self._spool.put_away(value)


def _no_place(segment_id: str) -> str:
    if segment_id == "HL":
        return "HL names a parent that is not open, or a level that the guide lacks there"
    name = segment_id if may_be_quoted(segment_id) else "A segment with a malformed id"
    return f"{name} has no place in the guide where it stands"
