"""Works out, from the start of a source, where its rows begin and which field is which column."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from bytesaw import limits, signatures
from bytesaw.document import suggestion
from bytesaw.flat import edges, headers
from bytesaw.flat.blanks import BLANK
from bytesaw.flat.boundaries import Block, Boundaries, count_lines
from bytesaw.flat.delimited import USUAL_DELIMITERS, Stated, Syntax, quote_of
from bytesaw.flat.layout import Column, Layout
from bytesaw.reader import Reader

EMPTY = "the file is empty."
_SAMPLE = limits.MB
_IF_HEADERLESS = " If the file has no header, name its columns in a layout with `header: false`."

Row = tuple[Block, list[str]]
Tables = dict[Syntax, list[Row]]


class Unusable(Exception):
    """The source as a whole cannot be read."""

    def __init__(self, message: str, line: int = 1, byte: int | None = None, counted_in: str = "line") -> None:
        super().__init__(f"{counted_in} {line:,}: {message}")
        self.byte = byte


class Shape(Struct, frozen=True, kw_only=True):
    """Indexes are of a row's fields: those between delimiters, or for fixed width the layout's columns."""

    delimiter: str | None
    quote: str | None = '"'
    escape: str | None = None
    padded: bool = False
    doubts_quotes: bool = False  # nothing says that a quote is more than text
    width: int
    widths: tuple[int, int] | None = None  # the least and the most, where separators trail
    key: list[int]
    columns: list[Column]  # what the pieces hold
    fields: list[int]  # where each of those comes from
    unnamed: list[int] = []  # fields that are left out because they have neither a name nor values
    header: list[str] | None = None
    header_start: int
    start: int  # of the first row
    line: int  # that row's line
    skipped: int = 0  # records before it, apart from the header
    units: int | None = None  # where the first row starts, if it holds units

    @property
    def syntax(self) -> Syntax | None:
        return Syntax(self.delimiter, self.quote, self.escape, self.padded) if self.delimiter else None

    def is_header(self, row: list[str]) -> bool:
        if not self.header or self.key[0] >= len(row) or _name(row[self.key[0]]) != self.header[self.key[0]]:
            return False
        names = list(map(_name, row))
        return names[: headers.extent(names)] == self.header[: headers.extent(self.header)]

    def is_other_header(self, row: list[str]) -> bool:
        """Whether it names the key's columns and another, and at least half of its cells are the header's names."""
        names = set(map(_name, row)) - {""}
        if not self.header or not all(self.header[index] in names for index in self.key):
            return False
        shared = len(names.intersection(self.header))
        return shared > 1 and 2 * shared >= len(names)


def _name(cell: str) -> str:
    return cell.strip(BLANK + '\ufeff"').casefold()


def undecodable(encoding: str) -> str:
    return f"this is not {encoding} text. Name the file's encoding with --encoding, such as cp1252 or utf-16."


def refuse_utf16(head: bytes) -> None:
    if name := signatures.utf16_encoding(head):
        raise Unusable(f"the file seems to be UTF-16 text. Pass --encoding {name}.")


def find(source: Reader, encoding: str, by: list[str], layout: Layout | None, stated: Stated) -> Shape:
    """`by` names the key's columns. The header is the row that has them, which may come after titles."""
    sample = source.read(0, _SAMPLE)
    refuse_utf16(sample)
    if signatures.may_be_workbook(sample):
        raise Unusable("this is a workbook or a zip archive, not text. Save it as CSV.")
    block, named = _after_preamble(sample)
    if len(sample) == source.size and not block.data.strip():
        raise Unusable(EMPTY)
    if layout and layout.is_fixed:
        return _without_header(sample, block, by, layout, None)

    delimiters = [given] if (given := stated.delimiter or named) else USUAL_DELIMITERS
    quote = quote_of(stated.quote)
    syntaxes = [Syntax(each, quote, stated.escape) for each in delimiters if each not in (quote, stated.escape)]
    tables = first_rows(source, encoding, syntaxes)
    if not stated.delimiter:
        tables = dict(_with_space(source, encoding, syntax, rows) for syntax, rows in tables.items())
    if layout and not layout.header:
        width = len(layout.columns)
        best = max(tables, key=lambda each: sum(len(row) >= width >= headers.extent(row) for _, row in tables[each]))
        shape = _without_header(sample, block, by, layout, best.delimiter)
        shape = _with_syntax(shape, best, tables[best], width)
    else:
        shape = _with_header(sample, tables, by, layout, encoding)
    # Commas and semicolons mean CSV, which has quotes. Files with other separators often have none.
    is_quoted = stated.quote or shape.delimiter in (",", ";") or b'"' in sample[shape.header_start : shape.start]
    return replace(shape, doubts_quotes=not is_quoted and shape.width > 1)


def first_rows(source: Reader, encoding: str, syntaxes: list[Syntax] | None = None) -> Tables:
    """The first rows that hold anything, as each possible syntax would have them."""
    block, named = _after_preamble(source.read(0, _SAMPLE))
    final = block.end == source.size
    tables = {}
    for syntax in syntaxes or map(Syntax, named or USUAL_DELIMITERS):
        rows = list(sample_rows(block, syntax, encoding, final))
        if not syntax.padded and _is_padded(syntax, [record for record, _ in rows], encoding):
            padded = replace(syntax, padded=True)
            tables[padded] = list(sample_rows(block, padded, encoding, final))
        else:
            tables[syntax] = rows
    return tables


def _with_space(source: Reader, encoding: str, syntax: Syntax, rows: list[Row]) -> tuple[Syntax, list[Row]]:
    """If a space follows every separator of the first rows, as in `a, b`, it is part of the separator."""
    spaced = replace(syntax, delimiter=syntax.delimiter + " ")
    table = [record for record, cells in rows if len(cells) > 1]
    if len(table) < 2 or not all(spaced.delimiter.encode() in record.data for record in table):
        return syntax, rows
    [(spaced, found)] = first_rows(source, encoding, [spaced]).items()
    return (spaced, found) if found == rows else (syntax, rows)


def _is_padded(syntax: Syntax, records: list[Block], encoding: str) -> bool:
    """Whether spaces stand between a separator and a quoted field, as in `"a", "b"`."""
    if not syntax.quote:
        return False
    parts = replace(syntax, padded=True).patterns()
    row = re.compile(f"(?:{parts.field}{parts.delimiter})+?(?= ){parts.quoted}(?:{parts.delimiter}|[\r\n]|$)")
    marked = (record for record in records if f" {syntax.quote}".encode() in record.data)
    return any(row.match(record.data.decode(encoding, "replace")) for record in marked)


def _with_syntax(shape: Shape, syntax: Syntax, rows: list[Row], least: int) -> Shape:
    """Rows may lack the header's trailing separators, or have their own if most of the first rows do."""
    counts = Counter(
        len(cells)
        for record, cells in rows
        if record.start >= shape.start and len(cells) >= least and not any(cells[shape.width :])
    )
    width = max(counts, key=lambda each: (counts[each], -abs(each - shape.width)), default=shape.width)
    most = max(width, shape.width)
    return replace(
        shape,
        quote=syntax.quote,
        escape=syntax.escape,
        padded=syntax.padded,
        width=width,
        widths=(least, most) if least < most else None,
        unnamed=[index for index in shape.unnamed if index < width] + list(range(shape.width, width)),
    )


def clear_header(tables: Tables) -> list[str] | None:
    return headers.find([cells for _, cells in rows] for rows in tables.values())


def _after_preamble(sample: bytes) -> tuple[Block, str | None]:
    """What follows a BOM and Excel's `sep=` line, and the delimiter that such a line names."""
    found = re.match(rb'(?:\xef\xbb\xbf)?(?:"?sep=([^"\r\n\x80-\xff])"?[,;\t|]*(?:\r\n?|\n))?', sample, re.IGNORECASE)
    assert found is not None
    return Block(found.end(), sample[found.end() :]), found[1].decode() if found[1] else None


def sample_rows(block: Block, syntax: Syntax, encoding: str, final: bool) -> Iterator[Row]:
    """The first rows of the block that hold anything, with their cells trimmed."""
    records = Boundaries(syntax, encoding).records(block, final)
    filled = (record for record in records if record.data.strip(b" \r\n" + syntax.delimiter.encode(encoding, "ignore")))
    for record in islice(filled, limits.TITLE_ROWS + 1):
        if record.bad_quote is None:
            cells = [cell.strip(BLANK) for cell in next(syntax.rows(record.data.decode(encoding, "replace")))]
            if any(cells):
                yield record, [re.sub(r'\A"(.*)"\Z', r"\1", cell) for cell in cells]


def _without_header(sample: bytes, block: Block, by: list[str], layout: Layout, delimiter: str | None) -> Shape:
    columns = layout.columns
    skipped = list(islice(Boundaries(None).records(block), 0 if layout.record_length else layout.skip_lines))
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
        (syntax, record, cells)
        for syntax, rows in tables.items()
        for record, cells in rows
        if wanted <= {cell.casefold() for cell in cells}
    ]
    if not candidates:
        raise Unusable(_no_header(sample, tables, by, encoding))
    syntax, record, header = max(candidates, key=lambda found: (sum(map(bool, found[2])), -found[1].start))
    rivals = [(row, cells) for each, row, cells in candidates if each == syntax and row.start < record.start]
    record, header = _header_among(sample, tables[syntax], rivals, (record, header))
    line = count_lines(sample[: record.start]) + 1
    try:
        record.data.decode(encoding)
    except UnicodeDecodeError:
        raise Unusable(undecodable(encoding), line) from None
    if len(header) > limits.COLUMNS:
        raise Unusable(f"the header has more than the limit of {limits.COLUMNS:,} columns.", line)
    below = [cells for row, cells in tables[syntax] if row.start > record.start]
    # A record may hold the key's name as a value, so naming the key does not make this row safe to quote.
    quotable = headers.is_clear(header, below)
    for name, count in Counter(filter(None, header)).items():
        if count > 1:
            first = header.index(name)
            where = f"fields {first + 1} and {header.index(name, first + 1) + 1}"
            what = f"the column {name} more than once, in {where}" if quotable else f"the same name in {where}"
            raise Unusable(f"the header has {what}. Rename one of them.{'' if quotable else _IF_HEADERLESS}", line)

    shape = Shape(
        delimiter=syntax.delimiter,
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
        shape = replace(shape, columns=columns, fields=fields)
    else:
        shape = _every_column(shape, header, below)
    shape = _with_syntax(shape, syntax, tables[syntax], max(headers.extent(header), max(shape.fields + shape.key) + 1))
    return _with_edges(shape, sample, tables[syntax])


def _header_among(sample: bytes, rows: list[Row], earlier: list[Row], fullest: Row) -> Row:
    """A title may mention the key's column, and so may a record."""
    below = [cells for record, cells in rows if record.start > fullest[0].start]
    for record, cells in earlier:
        between = [each for row, each in rows if record.start < row.start < fullest[0].start]
        chosen = headers.choose(cells, fullest[1], between, below)
        if chosen is cells:
            return record, cells
        if chosen is None:
            raise Unusable(
                f"either this or line {count_lines(sample[: fullest[0].start]) + 1:,} could be the header."
                " If this is, name its empty columns. If it is a title, remove it.",
                count_lines(sample[: record.start]) + 1,
            )
    return fullest


def _with_edges(shape: Shape, sample: bytes, rows: list[Row]) -> Shape:
    """Looks at the rows just above and below the header."""
    below = [(record, cells) for record, cells in rows if record.start >= shape.start and not shape.is_header(cells)]
    table = edges.Sample([cells for _, cells in below], shape.width, shape.key)
    for record, cells in rows:
        if record.start < shape.header_start and table.is_like(cells) and not shape.is_other_header(cells):
            raise Unusable(
                f"this looks like a row of the table, but the header is below it, on line {shape.skipped + 1:,}."
                " Move the header above it, or remove it if it is a title.",
                count_lines(sample[: record.start]) + 1,
            )
    if below and edges.Sample([cells for _, cells in below[1:]], shape.width, shape.key).is_units(below[0][1]):
        return replace(shape, units=below[0][0].start)
    return shape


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
