"""The process step: check one range's rows, and spill them by key."""

from collections.abc import Callable
from operator import itemgetter

from msgspec.structs import replace

from bytesaw import limits
from bytesaw.findings import Fault
from bytesaw.flat import typed
from bytesaw.flat.blanks import BLANK, SPACES
from bytesaw.flat.boundaries import BAD_QUOTE, Block
from bytesaw.flat.shape import undecodable
from bytesaw.jobs.base import Context
from bytesaw.jobs.output import Output
from bytesaw.jobs.partition import spill
from bytesaw.jobs.partition.bulk import BulkRows, bulk_rows
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.plan import BucketedShape, RangeDetail
from bytesaw.jobs.partition.reading import LONG_KEY, BadRow, Key, RowReader, block_bytes, carried
from bytesaw.stored import decode

# The spill's marks as text. Decoded text never holds a lone surrogate, and encoding turns these into the bytes.
_KEY_END, _ROW_END, _SEPARATOR = (
    mark.decode(errors="surrogateescape") for mark in (spill.KEY_END, spill.ROW_END, spill.SEPARATOR)
)
_CACHED_KEYS = 200_000
_HANDED_BACK = 16  # once the kernel has refused so many rows of a block, Python takes the rest, which is quicker
_HANDED_BACK_TYPED = 4  # each try converts the rest of the block anew

_SlottedRow = tuple[bytearray, bytes]  # a slot, and the row that goes into it

_BLANK_KEY = (
    "its key is blank. Pass --blank-key carry if such rows belong to the key above them,"
    " or --blank-key keep to put them in a piece of their own."
)
_NO_KEY_ABOVE = "its key is blank, and no row above it has one to carry down. Give it a key, or remove it."
_SECOND_HEADER = (
    "this is a second header, whose columns differ from the first's."
    " Give every part of the file the same columns in the same order, or save each part as a file."
)
_TWO_WAYS = (
    "a quote opens a field that runs over lines, each of which could also be a row."
    " Pass --quote none if quotes are plain text, or --quote '\"' if they enclose fields."
)
_UNITS = "it holds units or more of the header, not values"


class _Misread(Exception):
    """A row that puts other rows in doubt, so that setting it aside would not help."""


def process(context: Context[Options], detail: RangeDetail, end: int, output: Output) -> None:
    if context.store.size(spill.shape_key(context.scratch)) is None:
        return  # the scan stopped at a fault
    shape = decode(context.store.read(spill.shape_key(context.scratch)), BucketedShape)
    end = min(end, shape.rows_end(end))
    with spill.Slots(shape.buckets) as slots:
        rows = _Rows(context, shape, output, slots.held, detail.key)
        offset, line = detail.start, detail.line
        while offset < end and output.findings.fault_count < limits.LISTED_FAULTS:
            block = rows.boundaries.read(context.source, offset, block_bytes(context), end)
            lines = rows.count_lines(block.data)
            rows.take(block, line, lines)
            slots.make_room()
            offset, line = block.end, line + lines
        chunks = slots.abandoned() if output.findings.fault_count else slots.chunks()
        output.spill(spill.key_of(context.scratch, output.range_number), chunks)


def _picker(indexes: list[int]) -> Callable[[list[str]], list[str] | tuple[str, ...]]:
    return itemgetter(*indexes) if len(indexes) > 1 else itemgetter(slice(indexes[0], indexes[0] + 1))


class _Rows:
    def __init__(
        self, context: Context[Options], shape: BucketedShape, output: Output, slots: list[bytearray], above: Key
    ) -> None:
        self._slots, self._above = slots, above
        self._reader = RowReader(context, shape)
        self.boundaries, self.count_lines = self._reader.boundaries, self._reader.count_lines
        self._context, self._shape, self._findings = context, shape, output.findings
        self._known: dict[str, tuple[bytearray, str, Key]] = {}  # by the key as it is written
        self._names = set(filter(None, shape.header or ()))
        self._key, self._values = _picker(shape.key), _picker(shape.fields)
        layout, self._carries = context.options.layout, context.options.carries
        mark = self._reader.mark(shape.rows_end(context.source.size))
        self._typed = [
            (position, column.name, typed.converter(column, mark))
            for position, column in enumerate(shape.columns)
            if layout and column.type != "string"
        ]
        self._bulk = bulk_rows(context, shape, self._reader, mark)

    def take(self, block: Block, line: int, lines: int) -> None:
        read = self._findings.counts.read
        has_units = self._shape.units is not None and block.start <= self._shape.units < block.end
        position = self._take_plain(self._bulk, block, line) if self._bulk and not has_units else 0
        # A bad quote that is already dealt with only makes the rest go one record at a time.
        rest = Block(block.start + position, block.data[position:], block.bad_quote)
        if rest.data and (has_units or not self._take_all(rest)):
            at = line + self.count_lines(block.data[:position])
            for record in self.boundaries.records(rest):
                self._take_one(record, at)
                at += self.count_lines(record.data)
        is_open = not block.data.endswith((b"\r", b"\n"))
        if self._shape.doubts_quotes and self._findings.counts.read - read < lines + is_open:
            self._check_quotes(block, line)

    def _take_plain(self, bulk: BulkRows, block: Block, line: int) -> int:
        """Take records with the kernel, and one by one those that it hands back. Gives where the rest starts."""
        position = 0
        for _ in range(_HANDED_BACK_TYPED if self._typed else _HANDED_BACK):
            stop, count = bulk.take(block.data, position, self._slots)
            self._findings.count(read=count)
            if stop == len(block.data):
                return stop
            record = next(self.boundaries.records(block, position=stop))
            self._take_one(record, line + self.count_lines(block.data[:stop]))
            position = record.end - block.start
        return position

    def _check_quotes(self, block: Block, line: int) -> None:
        assert self._shape.syntax
        unquoted = replace(self._shape.syntax, quote=None)
        least, most = self._shape.widths or (self._shape.width, self._shape.width)
        for record in self.boundaries.records(block):
            rows = list(filter(None, unquoted.rows(record.data.decode(self._context.encoding, "replace"))))
            if len(rows) > 1 and all(least <= len(row) <= most for row in rows):
                self._fault(record, line, _TWO_WAYS)
            line += self.count_lines(record.data)

    def _take_all(self, block: Block) -> bool:
        """Take every record of the block, or none if any is bad."""
        above = self._above
        try:
            self._take(block)
        except (BadRow, _Misread, UnicodeDecodeError):
            self._above = above
            return False
        return True

    def _take_one(self, record: Block, line: int) -> None:
        above = self._above
        try:
            if record.start == self._shape.units:
                raise BadRow(_UNITS)
            self._take(record)
        except UnicodeDecodeError as error:
            byte = record.start + record.data.find(error.object) + error.start
            message = f"{self._reader.counted_in} {line:,}, byte {byte:,}: {undecodable(self._context.encoding)}"
            self._findings.fault(Fault("FAILED_TO_PARSE", message, byte))
            self._findings.count(read=1)
        except _Misread as error:
            self._findings.count(read=1, rejected=1)
            self._fault(record, line, f"{error}{self._if_footer(record)}")
            self._carry_past(record, above)
        except BadRow as error:
            self._findings.count(read=1, rejected=1)
            if self._context.options.rejects:
                self._findings.warn("REJECTED_ROW", f"A row was rejected: {error}", record.start)
                self._reject(record, self._reader.keys(record, above), str(error))
            else:
                mend = "Remove" if record.start == self._shape.units else "Mend"
                self._fault(record, line, f"{error}. {mend} the row, or pass --rejects.{self._if_footer(record)}")
            self._carry_past(record, above)

    def _carry_past(self, record: Block, above: Key) -> None:
        if self._carries:
            self._above = self._reader.last_key(record, above)

    def _reject(self, record: Block, keys: list[Key], problem: str) -> None:
        keys = [key for key in keys if len(_SEPARATOR.join(key)) <= limits.KEY_CHARACTERS]
        start, encoded = b"%d" % record.start, list(map(spill.encoded_key, keys))
        described = start + spill.SEPARATOR + problem.encode(errors="replace")
        self._slots[-1] += spill.KEY_END.join([described, *encoded]) + spill.ROW_END
        for key, text in zip(keys, encoded, strict=True):
            mark = spill.REJECTED + text + spill.KEY_END + start + spill.ROW_END
            self._slots[spill.bucket_of(key, self._shape.buckets)] += mark

    def _fault(self, record: Block, line: int, message: str) -> None:
        self._findings.fault(Fault("FAILED_TO_PARSE", f"{self._reader.counted_in} {line:,}: {message}", record.start))

    def _if_footer(self, record: Block) -> str:
        return " If it is a footer, leave it out with --skip-footer." if record.start == self._shape.last_row else ""

    def _take(self, block: Block) -> None:
        if block.bad_quote is not None:
            raise BadRow(BAD_QUOTE)
        spilled = [self._spilled(row) for row in self._reader.rows(block.data)]
        kept = list(filter(None, spilled))
        for slot, row in kept:
            slot += row
        self._findings.count(read=len(spilled), filtered=len(spilled) - len(kept))

    def _spilled(self, row: list[str]) -> _SlottedRow | None:
        """None for a row that is ignored."""
        shape = self._shape
        known = self._known.get(_SEPARATOR.join(self._key(row))) if len(row) == shape.width else None
        if known is None:
            if self._reader.is_ignored(row):
                return None
            self._refuse_second_header(row)
            row = self._reader.fitted(row)
            known = self._new_key(row)
        slot, key, parts = known
        if self._carries:
            self._above = parts
        for index in shape.unnamed:
            if row[index].strip(BLANK):
                raise BadRow(f"field {index + 1} has a value, but no name in the header")
        values = self._converted(row) if self._typed else self._values(row)
        return slot, f"{key}{_KEY_END}{_SEPARATOR.join(values)}{_ROW_END}".encode(errors="surrogateescape")

    def _refuse_second_header(self, row: list[str]) -> None:
        """Only rows that the kernel does not take are tested, so that it makes no difference."""
        is_suspect = len(row) != self._shape.width or self._is_name(row[self._shape.key[0]])
        if is_suspect and self._shape.is_other_header(row):
            raise _Misread(_SECOND_HEADER)

    def _is_name(self, cell: str) -> bool:
        name = cell.strip(SPACES + "\ufeff").casefold()
        return not name or name in self._names

    def _new_key(self, row: list[str]) -> tuple[bytearray, str, Key]:
        """A key that is carried down is written into the row."""
        written, parts = _SEPARATOR.join(self._key(row)), self._reader.key(row)
        # A key that an empty row or a header could have is looked at anew each time.
        is_ordinary = not self._is_name(parts[0].strip(BLANK + '"'))
        if self._carries and not parts[0]:
            parts = carried(parts, self._above)
            for index, part in zip(self._shape.key, parts, strict=True):
                row[index] = row[index] if row[index].strip(SPACES) else part
        if not any(parts) and self._context.options.blank_key != "keep":
            raise _Misread(_NO_KEY_ABOVE if self._carries else _BLANK_KEY)
        key = _SEPARATOR.join(parts)
        if len(key) > limits.KEY_CHARACTERS:
            raise BadRow(LONG_KEY)
        known = self._slots[spill.bucket_of(parts, self._shape.buckets)], key, parts if self._carries else ()
        if is_ordinary and len(written) <= limits.KEY_CHARACTERS:
            if len(self._known) >= _CACHED_KEYS:
                self._known.clear()
            self._known[written] = known
        return known

    def _converted(self, row: list[str]) -> list[str]:
        values = list(self._values(row))
        for position, name, convert in self._typed:
            try:
                values[position] = convert(values[position])
            except ValueError as error:
                raise BadRow(f"{name} is not {error}") from None
        return values
