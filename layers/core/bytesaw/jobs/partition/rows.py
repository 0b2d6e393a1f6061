"""The process step: check one range's rows, and spill them by key."""

from collections.abc import Callable, Iterator
from operator import itemgetter

from bytesaw import kernel, limits
from bytesaw.errors import UsageError
from bytesaw.findings import Fault
from bytesaw.flat import typed
from bytesaw.flat.boundaries import BAD_QUOTE, Block, Boundaries, count_lines
from bytesaw.flat.shape import BLANK, fields_of, undecodable
from bytesaw.jobs.base import Context, Output
from bytesaw.jobs.partition import spill
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.plan import BucketedShape, RangeDetail
from bytesaw.kernel import rows as row_kernel
from bytesaw.stored import decode

# The spill's marks as text. Decoded text never holds a lone surrogate, and encoding turns these into the bytes.
_KEY_END, _ROW_END, _SEPARATOR = (
    mark.decode(errors="surrogateescape") for mark in (spill.KEY_END, spill.ROW_END, spill.SEPARATOR)
)
_CACHED_KEYS = 200_000
_HANDED_BACK = 16  # once the kernel has refused so many rows of a block, Python takes the rest, which is quicker

_SlottedRow = tuple[bytearray, bytes]  # a slot, and the row that goes into it


class _BadRow(Exception):
    pass


def process(context: Context[Options], detail: RangeDetail, end: int, output: Output) -> None:
    if context.store.size(spill.shape_key(context.scratch)) is None:
        return  # the scan stopped at a fault
    shape = decode(context.store.read(spill.shape_key(context.scratch)), BucketedShape)
    with spill.Slots(shape.buckets) as slots:
        rows = _Rows(context, shape, output, slots.held)
        offset, line = detail.start, detail.line
        while offset < end and output.findings.fault_count < limits.LISTED_FAULTS:
            block = rows.boundaries.read(context.source, offset, 4 * context.block_size, end)
            rows.take(block, line)
            slots.make_room()
            offset, line = block.end, line + count_lines(block.data)
        chunks = slots.abandoned() if output.findings.fault_count else slots.chunks()
        output.spill(spill.key_of(context.scratch, output.range_number), chunks)


def _picker(indexes: list[int]) -> Callable[[list[str]], list[str] | tuple[str, ...]]:
    return itemgetter(*indexes) if len(indexes) > 1 else itemgetter(slice(indexes[0], indexes[0] + 1))


def _bucketer(shape: BucketedShape, encoding: str) -> row_kernel.Bucketer | None:
    """None if there is no kernel, or it cannot read this source."""
    library = kernel.library()
    if not (library and shape.delimiter and row_kernel.can_read(encoding)):
        return None
    return row_kernel.Bucketer(
        library,
        encoding=encoding,
        delimiter=shape.delimiter,
        width=shape.width,
        key=shape.key,
        fields=shape.fields,
        unnamed=shape.unnamed,
        key_name=shape.header[shape.key[0]] if shape.header else "",
        buckets=shape.buckets,
    )


class _Rows:
    def __init__(self, context: Context[Options], shape: BucketedShape, output: Output, slots: list[bytearray]) -> None:
        self._slots = slots
        self.boundaries = Boundaries(shape.delimiter)
        self._context, self._shape, self._findings = context, shape, output.findings
        self._slot_of: dict[str, bytearray] = {}
        self._key, self._values = _picker(shape.key), _picker(shape.fields)
        layout = context.options.layout
        self._typed = [
            (position, column.name, typed.converter(column, layout.decimal_mark))
            for position, column in enumerate(shape.columns)
            if layout and column.type != "string"
        ]
        self._spans = [
            slice(column.start - 1, column.start - 1 + column.length)
            for column in (layout.columns if layout else ())
            if column.start and column.length
        ]
        self._in_bytes = layout is not None and layout.is_fixed and layout.count == "bytes"
        if self._in_bytes and context.encoding != context.run.task.encoding:
            raise UsageError(f"A layout cannot count bytes in {context.run.task.encoding} text. Count characters.")
        self._bucketer = None if self._typed else _bucketer(shape, context.encoding)

    def take(self, block: Block, line: int) -> None:
        position = self._take_plain(self._bucketer, block, line) if self._bucketer else 0
        if position == len(block.data):
            return
        # A bad quote that is already dealt with only makes the rest go one record at a time.
        rest = Block(block.start + position, block.data[position:], block.bad_quote)
        if not self._take_all(rest):
            line += count_lines(block.data[:position])
            for record in self.boundaries.records(rest):
                self._take_one(record, line)
                line += count_lines(record.data)

    def _take_plain(self, bucketer: row_kernel.Bucketer, block: Block, line: int) -> int:
        """Take records with the kernel, and one by one those that it hands back. Gives where the rest starts."""
        position = 0
        for _ in range(_HANDED_BACK):
            stop, count = bucketer.take(block.data, position, self._slots)
            self._findings.count(read=count)
            if stop == len(block.data):
                return stop
            record = next(self.boundaries.records(block, position=stop))
            self._take_one(record, line + count_lines(block.data[:stop]))
            position = record.end - block.start
        return position

    def _take_all(self, block: Block) -> bool:
        """Take every record of the block, or none if any is bad."""
        try:
            self._take(block)
        except (_BadRow, UnicodeDecodeError):
            return False
        return True

    def _take_one(self, record: Block, line: int) -> None:
        try:
            self._take(record)
        except UnicodeDecodeError as error:
            byte = record.start + record.data.find(error.object) + error.start
            message = f"line {line:,}, byte {byte:,}: {undecodable(self._context.encoding)}"
            self._findings.fault(Fault("FAILED_TO_PARSE", message, byte))
            self._findings.count(read=1)
        except _BadRow as error:
            self._findings.count(read=1, rejected=1)
            if self._context.options.rejects:
                self._findings.warn("REJECTED_ROW", f"A row was rejected: {error}", record.start)
                self._slots[-1] += record.data
            else:
                message = f"line {line:,}: {error}. Mend the row, or pass --rejects."
                self._findings.fault(Fault("FAILED_TO_PARSE", message, record.start))

    def _take(self, block: Block) -> None:
        if block.bad_quote is not None:
            raise _BadRow(BAD_QUOTE)
        spilled = [self._spilled(row) for row in self._parsed(block.data)]
        kept = list(filter(None, spilled))
        for slot, row in kept:
            slot += row
        self._findings.count(read=len(spilled), filtered=len(spilled) - len(kept))

    def _parsed(self, data: bytes) -> Iterator[list[str]]:
        encoding = self._context.encoding
        if self._shape.delimiter:
            return fields_of(data.decode(encoding), self._shape.delimiter)
        return (self._cut(line, encoding) for line in data.splitlines())

    def _cut(self, line: bytes, encoding: str) -> list[str]:
        text = line.decode(encoding)
        if not text.strip(BLANK):
            return []
        # Editors trim trailing blanks, so a short line is only wrong if it does not reach the key.
        if len(line if self._in_bytes else text) <= max(self._spans[index].start for index in self._shape.key):
            raise _BadRow("it ends before its key")
        try:
            values = (line[span].decode(encoding) if self._in_bytes else text[span] for span in self._spans)
            return [value.strip(" ") for value in values]
        except UnicodeDecodeError:
            raise _BadRow("a column's edge falls inside a character, so the widths may not be in bytes") from None

    def _spilled(self, row: list[str]) -> _SlottedRow | None:
        """None for a row that is empty, or that repeats the header, as in files that were joined."""
        shape = self._shape
        key = _SEPARATOR.join(self._key(row)) if len(row) == shape.width else ""
        slot = self._slot_of.get(key)
        if slot is None:
            names = [value.strip(BLANK + '\ufeff"').casefold() for value in row]
            if not "".join(row).strip(BLANK) or names == shape.header:
                return None
            slot = self._new_key(key, row, names)
        for index in shape.unnamed:
            if row[index].strip(BLANK):
                raise _BadRow(f"field {index + 1} has a value, but no name in the header")
        values = self._converted(row) if self._typed else self._values(row)
        return slot, f"{key}{_KEY_END}{_SEPARATOR.join(values)}{_ROW_END}".encode(errors="surrogateescape")

    def _new_key(self, key: str, row: list[str], names: list[str]) -> bytearray:
        shape = self._shape
        if len(row) != shape.width:
            raise _BadRow(f"it has {len(row)} field(s) where {shape.width} are expected")
        if len(key) > limits.KEY_CHARACTERS:
            raise _BadRow(f"its key is longer than the limit of {limits.KEY_CHARACTERS:,} characters")
        slot = self._slots[spill.bucket_of(self._key(row), shape.buckets)]
        # A key that an empty row or a header could have is looked at anew each time.
        if any(self._key(names)) and (shape.header is None or self._key(names) != self._key(shape.header)):
            if len(self._slot_of) >= _CACHED_KEYS:
                self._slot_of.clear()
            self._slot_of[key] = slot
        return slot

    def _converted(self, row: list[str]) -> list[str]:
        values = list(self._values(row))
        for position, name, convert in self._typed:
            try:
                values[position] = convert(values[position])
            except ValueError as error:
                raise _BadRow(f"{name} is not {error}") from None
        return values
