"""Works out, from the start of a source, where its rows begin and which field is which column."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from bytesaw import limits, signatures
from bytesaw.document import suggestion
from bytesaw.flat import headers
from bytesaw.flat.boundaries import Block, Boundaries, count_lines
from bytesaw.flat.layout import Column, Layout
from bytesaw.reader import Reader

BLANK = " \t\r\n\x1a\xa0"
_DELIMITERS = ",;\t|"
_SAMPLE = limits.MB
_IF_HEADERLESS = " If the file has no header, name its columns in a layout with `header: false`."

Tables = dict[str, list[tuple[Block, list[str]]]]


class Unusable(Exception):
    """The source as a whole cannot be read."""

    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(f"line {line:,}: {message}")


class Shape(Struct, frozen=True, kw_only=True):
    """Indexes are of a row's fields: those between delimiters, or for fixed width the layout's columns."""

    delimiter: str | None
    width: int
    key: list[int]
    columns: list[Column]  # what the pieces hold
    fields: list[int]  # where each of those comes from
    unnamed: list[int] = []  # fields that are left out because they have neither a name nor values
    header: list[str] | None = None
    header_start: int
    start: int  # of the first row
    line: int  # that row's line
    skipped: int = 0  # records before it, apart from the header


def fields_of(text: str, delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(4 * limits.RECORD_BYTES)  # the csv module has one limit for the whole process
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)


def undecodable(encoding: str) -> str:
    return f"this is not {encoding} text. Name the file's encoding with --encoding, such as cp1252 or utf-16."


def find(source: Reader, encoding: str, by: list[str], layout: Layout | None, delimiter: str | None) -> Shape:
    """`by` names the key's columns. The header is the row that has them, which may come after titles."""
    sample = source.read(0, _SAMPLE)
    if name := signatures.utf16_encoding(sample):
        raise Unusable(f"the file seems to be UTF-16 text. Pass --encoding {name}.")
    if signatures.may_be_workbook(sample):
        raise Unusable("this is a workbook or a zip archive, not text. Save it as CSV.")
    block, _ = _after_preamble(sample)
    if len(sample) == source.size and not block.data.strip():
        raise Unusable("the file is empty.")
    if layout and layout.is_fixed:
        return _without_header(sample, block, by, layout, None)

    tables = first_rows(source, delimiter, encoding)
    if layout and not layout.header:
        width = len(layout.columns)
        best = max(tables, key=lambda each: sum(len(row) == width for _, row in tables[each]))
        return _without_header(sample, block, by, layout, best)
    return _with_header(sample, tables, by, layout, encoding)


def first_rows(source: Reader, delimiter: str | None, encoding: str) -> Tables:
    """The first rows that hold anything, as each possible delimiter would have them."""
    block, named = _after_preamble(source.read(0, _SAMPLE))
    final = block.end == source.size
    return {each: list(_rows(block, each, encoding, final)) for each in delimiter or named or _DELIMITERS}


def clear_header(tables: Tables) -> list[str] | None:
    return headers.find([cells for _, cells in rows] for rows in tables.values())


def _after_preamble(sample: bytes) -> tuple[Block, str | None]:
    """What follows a BOM and Excel's `sep=` line, and the delimiter that such a line names."""
    found = re.match(rb'(?:\xef\xbb\xbf)?(?:"?sep=([^"\r\n\x80-\xff])"?[,;\t|]*(?:\r\n?|\n))?', sample, re.IGNORECASE)
    assert found is not None
    return Block(found.end(), sample[found.end() :]), found[1].decode() if found[1] else None


def _rows(block: Block, delimiter: str, encoding: str, final: bool) -> Iterator[tuple[Block, list[str]]]:
    records = Boundaries(delimiter).records(block, final)
    filled = (record for record in records if record.data.strip(b" \r\n" + delimiter.encode()))
    for record in islice(filled, limits.TITLE_ROWS + 1):
        if record.bad_quote is None:
            cells = next(fields_of(record.data.decode(encoding, "replace"), delimiter))
            yield record, [re.sub(r'\A"(.*)"\Z', r"\1", cell.strip(BLANK)) for cell in cells]


def _without_header(sample: bytes, block: Block, by: list[str], layout: Layout, delimiter: str | None) -> Shape:
    columns = layout.columns
    skipped = list(islice(Boundaries(None).records(block), layout.skip_lines))
    start = skipped[-1].end if skipped else block.start
    kept = [index for index, column in enumerate(columns) if not column.omit]
    return Shape(
        delimiter=delimiter,
        width=len(columns),
        key=[_index([column.name for column in columns], name, 1, quotable=True) for name in by],
        columns=[columns[index] for index in kept],
        fields=kept,
        header_start=start,
        start=start,
        line=count_lines(sample[:start]) + 1,
        skipped=count_lines(sample[:start]),
    )


def _with_header(sample: bytes, tables: Tables, by: list[str], layout: Layout | None, encoding: str) -> Shape:
    renamed = {c.name.casefold(): c.column or c.name for c in layout.columns} if layout else {}
    by = [renamed.get(name.casefold(), name).strip() for name in by]
    wanted = {name.casefold() for name in by}
    candidates = [
        (delimiter, record, cells)
        for delimiter, rows in tables.items()
        for record, cells in rows
        if wanted <= {cell.casefold() for cell in cells}
    ]
    if not candidates:
        raise Unusable(_no_header(sample, tables, by, encoding))
    # A title may mention the key column, but the header names more.
    delimiter, record, header = max(candidates, key=lambda found: (sum(map(bool, found[2])), -found[1].start))
    line = count_lines(sample[: record.start]) + 1
    try:
        record.data.decode(encoding)
    except UnicodeDecodeError:
        raise Unusable(undecodable(encoding), line) from None
    if len(header) > limits.COLUMNS:
        raise Unusable(f"the header has more than the limit of {limits.COLUMNS:,} columns.", line)
    below = [cells for row, cells in tables[delimiter] if row.start > record.start]
    # A record may hold the key's name as a value, so naming the key does not make this row safe to quote.
    quotable = headers.is_clear(header, below)
    for name, count in Counter(filter(None, header)).items():
        if count > 1:
            first = header.index(name)
            where = f"fields {first + 1} and {header.index(name, first + 1) + 1}"
            what = f"the column {name} more than once, in {where}" if quotable else f"the same name in {where}"
            raise Unusable(f"the header has {what}. Rename one of them.{'' if quotable else _IF_HEADERLESS}", line)

    shape = Shape(
        delimiter=delimiter,
        width=len(header),
        key=[_index(header, name, line, quotable) for name in by],
        columns=[],
        fields=[],
        header=[name.casefold() for name in header],
        header_start=record.start,
        start=record.end,
        line=count_lines(sample[: record.end]) + 1,
        skipped=line - 1,
    )
    if layout:
        columns = [column for column in layout.columns if not column.omit]
        fields = [_index(header, column.column or column.name, line, quotable) for column in columns]
        return replace(shape, columns=columns, fields=fields)
    return _every_column(shape, header, below)


def _every_column(shape: Shape, header: list[str], rows: list[list[str]]) -> Shape:
    """Spreadsheets leave columns with no name: empty ones at the edge, or an index, which is kept."""
    used = [i for i, name in enumerate(header) if name or any(i < len(row) and row[i] for row in rows)]
    taken = set(header)
    columns = []
    for index in used:
        name = header[index] or f"column_{index + 1}"
        while not header[index] and name in taken:
            name += "_"
        columns.append(Column(name))
    return replace(shape, columns=columns, fields=used, unnamed=sorted(set(range(len(header))).difference(used)))


def _index(names: list[str], name: str, line: int, quotable: bool) -> int:
    name = name.strip()
    found = [index for index, known in enumerate(names) if known == name] or [
        index for index, known in enumerate(names) if known.casefold() == name.casefold()
    ]
    if not found:
        hint = suggestion(name, names) if quotable else _respelled(name, names) or _IF_HEADERLESS
        raise Unusable(f"the header has no column {name}.{hint}", line)
    if len(found) > 1:
        raise Unusable(f"{name} could be any of {', '.join(names[i] for i in found)}. Spell it as one of them.", line)
    return found[0]


def _no_header(sample: bytes, tables: Tables, by: list[str], encoding: str) -> str:
    if not any(tables.values()):
        return f"there is no header: no row with sound quotes ends in the first {_SAMPLE // limits.MB} MB."
    cells = [cell for rows in tables.values() for _, row in rows[:5] for cell in row if len(cell) < 100]
    if "\ufffd" in sample[: limits.KB].decode(encoding, "replace")[:-1]:
        return undecodable(encoding)
    absent = next((name for name in by if name.casefold() not in map(str.casefold, cells)), by[0])
    header = clear_header(tables)
    hint = _respelled(absent, cells) or suggestion(absent, header or [], cutoff=0.7)
    advice = " Check --by, or name an unusual separator with --delimiter." + ("" if header else _IF_HEADERLESS)
    return f"none of the first rows is a header with {' and '.join(by)}.{hint or advice}"


def _respelled(name: str, cells: list[str]) -> str:
    """Suggests only `name` itself with other spacing or case, since these cells may be data."""

    def letters(text: str) -> str:
        return re.sub(r"[ _-]", "", text.casefold())

    return suggestion(name, [cell for cell in cells if cell and letters(cell) == letters(name)], cutoff=0)
