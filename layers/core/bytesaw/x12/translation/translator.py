"""Builds one JSON document, a fragment or a transaction's own artifact, from spans of the source."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
from typing import Any

from bytesaw import limits
from bytesaw.reader import SourceText
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar.bulk import BulkWalker, JsonBuffer, bulk_walker
from bytesaw.x12.grammar.misfits import UNMAPPED
from bytesaw.x12.grammar.punctuation import Style
from bytesaw.x12.grammar.spans import Fragment, Span
from bytesaw.x12.grammar.table import Fork, Move, State, Table
from bytesaw.x12.grammar.walker import Walker
from bytesaw.x12.grammar.whole import WholeWalker
from bytesaw.x12.guides.outline import Node
from bytesaw.x12.syntax.framing import Block, Framer, blocks, may_be_quoted
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.translation.forms import Form, Object, SegmentReader, has_data, line_breaks
from bytesaw.x12.translation.parts import Parts

CONTINUED = "x-continued"
FRAGMENT_DETAIL = "x-stedi-fragment-detail"
SET_ASIDE_EVERY = 256 * limits.KB  # of source. As objects, that is about 25 times as large.
_FEW = 30  # segments around the items, which are not worth calls of the kernel

Warn = Callable[[Finding], None]
WarnMany = Callable[[Finding, int], None]
InBulk = Callable[[Walker, State, Move, Block, int, int], int]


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


class Translator:
    """What the documents of one source share. Each must be written out before the next is built."""

    def __init__(self, text: SourceText, style: Style = Style.DOCUMENT) -> None:
        self.text = text
        self.forms = lru_cache(maxsize=32)(partial(_Forms, encoding=text.encoding))
        settings: dict[str, Any] = {"style": style, "encoding": text.encoding}
        self.bulk_walkers = lru_cache(maxsize=32)(partial(bulk_walker, text.source, **settings))
        self.whole_walkers = lru_cache(maxsize=32)(partial(WholeWalker, text.source, **settings))

    @cached_property
    def buffer(self) -> JsonBuffer:
        return JsonBuffer()


class JsonBuilder:
    """`records` counts the segments that are this document's own, which leaves out repeated ancestors.

    `warn_many` takes many warnings of a kind at once, in no order. It is None if each is needed in its turn.
    """

    def __init__(
        self,
        translator: Translator,
        table: Table,
        delimiters: Delimiters,
        warn: Warn,
        warn_many: WarnMany | None = None,
    ) -> None:
        self.records, self._warn_many = 0, warn_many
        self._text, self._table, self._delimiters, self._warn = translator.text, table, delimiters, warn
        self._forms = translator.forms(table, delimiters)
        self._forms.reader.problems.clear()
        self._areas: list[Object] = [{} for _ in table.outline.areas]
        # The open object at each depth. Moves give absolute depths, so nothing is ever popped.
        self._stack: list[Object] = [self._areas[0]] * (limits.LOOP_DEPTH + 2)
        self._bulk_walker = translator.bulk_walkers(table, delimiters)
        self._buffer = translator.buffer
        self._buffer.clear()
        self._parts = Parts()
        self._held_bytes = 0

    def fragment(self, fragment: Fragment, apart: list[bytes] | None = None) -> Iterator[bytes]:
        """In the style of lines, the kernel's text is not JSON, and must be given `apart`."""
        top = self._table.outline.top
        assert top is not None
        root = self._areas[0]
        self._areas = [root] * len(self._areas)
        warn, self._warn = self._warn, lambda finding: None
        for level, head in enumerate(fragment.heads):
            self._span(head, is_head=True)
            self._stack[top.depth + level][CONTINUED] = True
        self._warn, self.records = warn, 0
        for span in fragment.body:
            # Where rejected items were cut out, an ancestor goes on in the next span.
            self._span(span, only_items=span is not fragment.body[-1])
        root.setdefault(top.key, [])  # every item may have been rejected
        return self._parts.chunks(root, apart)

    def frame(self, spans: list[Span], detail: Object | None) -> Iterator[bytes]:
        """With `detail`, that and an empty array stand where the fragments were cut out."""
        outline = self._table.outline
        if outline.top:
            self._bulk_walker = self._bulk_walker if sum(span.segments for span in spans) > _FEW else None
        for span in spans[:1]:
            self._span(span)
        if detail and outline.top:
            parent = self._stack[outline.top.depth - 1] if outline.top.depth > 1 else self._areas[outline.top.area]
            parent |= {outline.top.key: [], FRAGMENT_DETAIL: detail}
        for span in spans[1:]:
            self._span(span)
        areas = {key: area for key, area in zip(outline.areas, self._areas, strict=True) if area}
        return self._parts.chunks(areas.get("", areas))

    def _span(self, span: Span, is_head: bool = False, only_items: bool = False) -> None:
        framer = Framer(self._text.source, span.start, span.end, self._delimiters, self._text.block_size)
        walker = Walker(self._table, span.state, self._delimiters.component)
        self._stack[0] = self._areas[walker.state.node.area]
        if span.start == span.end:
            self._open_implied(walker, span.start)
        # An ancestor stays open after its head, so the kernel, which closes what it opens, has no part in that.
        in_bulk = (
            partial(self._in_bulk, self._bulk_walker, framer, span.end, only_items)
            if self._bulk_walker and not is_head
            else None
        )
        if in_bulk:
            framer.jump(span.start)
        position = span.position
        while not framer.done:
            block = framer.next()
            assert isinstance(block, Block)
            index = 0
            while index < len(block.segments):
                index = self._segments_of(walker, block, index, position, in_bulk)
            position += index
            self._held_bytes += len(block.text)
            if self._held_bytes > SET_ASIDE_EVERY:
                self._put_away(walker.state.depth)
        self.records += position - span.position

    def _segments_of(self, walker: Walker, block: Block, first: int, position: int, in_bulk: InBulk | None) -> int:
        """Translate some way, and give the next segment's index. The kernel may take that past the block."""
        state, stack, forms = walker.state, self._stack, self._forms
        read, problems = forms.reader.read, forms.reader.problems
        is_ascii, separator, segments = block.text.isascii(), block.separator, block.segments
        for index in range(first, len(segments)):
            row = segments[index].split(separator)
            move = state[row[0]]
            if type(move) is Fork:
                move = walker.choose(move, row)
            if not is_ascii and not segments[index].isascii():
                row = self._decoded(row, block, index)
            if not move.plain:
                self._pass_over(move, row[0], block.start_of(index), position + index)
            if in_bulk and move.in_bulk and (taken := in_bulk(walker, state, move, block, index, position)):
                return index + taken
            state = move.state
            if block.has_line_breaks:
                for finding in line_breaks(row):
                    self._warn(finding._replace(byte=block.start_of(index), position=position + index))
            if not move.plain and self._unusual(move, row, block, index, position + index):
                continue
            target = self._open(move.loop) if move.loop else stack[move.depth]
            if values := read(forms[move.node], row):
                if not move.repeats:
                    target[move.key] = values
                elif move.key in target:
                    target[move.key].append(values)
                else:
                    target[move.key] = [values]
            if problems:
                self._report(block.start_of(index), position + index)
        walker.state = state
        return len(segments)

    def _in_bulk(
        self,
        bulk_walker: BulkWalker,
        framer: Framer,
        end: int,
        only_items: bool,
        walker: Walker,
        state: State,
        move: Move,
        block: Block,
        index: int,
        position: int,
    ) -> int:
        """Let the kernel translate whole iterations, and give how many segments they have."""
        assert move.loop is not None
        start, warn_many = block.start_of(index), self._warn_many
        closes = move.loop.is_item or not only_items
        iterations = bulk_walker.translate(
            walker, state, move, start, end, self._buffer, position + index, bool(warn_many), closes
        )
        if iterations is None:
            return 0
        for finding, count in iterations.findings:
            assert warn_many is not None
            warn_many(finding, count)
        self._stack[move.depth].setdefault(move.loop.key, []).append(self._parts.keep(iterations.text))
        if iterations.end > block.end:
            framer.jump(iterations.end)
        return iterations.segments

    def _open(self, loop: Node) -> Object:
        parent = self._stack[loop.depth - 1]
        opened: Object = {}
        self._stack[loop.depth] = opened
        if not loop.repeats:
            parent[loop.key] = opened
        elif loop.key in parent:
            parent[loop.key].append(opened)
        else:
            parent[loop.key] = [opened]
        return opened

    def _open_implied(self, walker: Walker, byte: int) -> None:
        """Open an ancestor that has no segment of its own. The segment at `byte` is the one that implied it."""
        source = self._text.source
        block = next(blocks(source, byte, source.size, self._delimiters, limits.KB))
        implied = walker.step(block.row(0)).implied
        assert implied is not None
        self._open(implied)

    def _pass_over(self, move: Move, segment_id: str, byte: int, position: int) -> None:
        if move.area is not None:
            self._stack[0] = self._areas[move.area]
        for node in move.missing:
            self._warn(Finding(Kind.MISSING_SEGMENT, byte, position, node.segment.id, subject=node.key))
        if move.implied:
            opener = move.implied.segment
            self._warn(Finding(Kind.MISSING_SEGMENT, byte, position, opener.id, subject=opener.key))
            self._open(move.implied)
        if move.warning:
            self._warn(Finding(move.warning, byte, position, segment_id))

    def _unusual(self, move: Move, row: list[str], block: Block, index: int, position: int) -> bool:
        """Deal with a segment that has no form to be read by, and say whether it was one."""
        if move.loop and not move.node:
            self._stack[0].setdefault(move.loop.key, []).append(self._forms.reader.positional(row))
            return True
        if move.node and not move.structural:
            return False
        target = self._open(move.loop) if move.loop else self._stack[move.depth]
        if not move.node or has_data(row):
            target.setdefault(UNMAPPED, []).append({**self._forms.reader.as_text(row), "position": position})
            segment_id = row[0] if may_be_quoted(row[0]) else ""
            kind = Kind.UNMAPPED_SEGMENT if segment_id else Kind.MALFORMED_ID
            self._warn(Finding(kind, block.start_of(index), position, segment_id))
        return True

    def _report(self, byte: int, position: int) -> None:
        problems = self._forms.reader.problems
        for finding in problems:
            self._warn(finding._replace(byte=byte, position=position))
        problems.clear()

    def _decoded(self, row: list[str], block: Block, index: int) -> list[str]:
        encoding = self._text.encoding
        try:
            return [value.encode("latin-1").decode(encoding) for value in row]
        except UnicodeDecodeError as error:
            start = block.start_of(index)
            found = block.text.find(
                error.object.decode("latin-1"), start - block.start, block.end_of(index) - block.start
            )
            raise Undecodable(block.start + found + error.start if found >= 0 else start) from None

    def _put_away(self, depth: int) -> None:
        self._held_bytes = 0
        for parent in self._stack[: depth + 1]:
            for value in parent.values():
                if isinstance(value, list):
                    self._parts.put_away(value)
