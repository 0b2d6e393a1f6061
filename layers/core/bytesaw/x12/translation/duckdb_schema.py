"""SQL that gives DuckDB a table macro for each kind of line. A number is read exactly, or the query fails."""

import re
from collections import defaultdict
from collections.abc import Iterator

from bytesaw.errors import UsageError
from bytesaw.x12.grammar.misfits import UNMAPPED
from bytesaw.x12.translation.shapes import Array, Either, Lines, Record, Shape, Value

_BY_POSITION = "MAP(VARCHAR, VARCHAR)"
_TYPES = {
    Value.INTEGER: "BIGINT",
    Value.DECIMAL: "DECIMAL(38, 18)",  # an X12 amount has up to 18 digits, on either side of the point
    Value.DATE: "DATE",
    Value.TIME: "TIME",
    Value.UNMAPPED_ELEMENTS: _BY_POSITION,
    Value.FLAT_SEGMENT: _BY_POSITION,
}
# DuckDB refuses too many digits before the point, but rounds those after it, so the text is searched for them first.
_OUTSIDE_STRINGS = r'^(?:[^"]|"(?:[^"\\]|\\.)*")*'
_TOO_FINE = r"(?:\.\d{18}0*[1-9]|\.\d{10,}[Ee]-|[Ee]-[1-9]\d)"
_STRING = r'"(?:[^"\\]|\\.)*"'
_PLAIN = rf'[^"{{}}]|{_STRING}'
# Some of a segment's members, which may be composites with an x-unmapped of their own.
_MEMBERS = rf"(?:{_PLAIN}|\{{(?:{_PLAIN}|\{{(?:{_PLAIN})*\}})*\}})*"

_START = f"""SELECT error('These macros need DuckDB 2.0 or later, to read decimals exactly.')
WHERE split_part(ltrim(version(), 'v'), '.', 1)::INTEGER < 2;

CREATE OR REPLACE MACRO bytesaw_fits(files) AS (
  SELECT CASE WHEN count(*) = 0 THEN true ELSE error(
    min(filename) || ' has a number that may need over 18 decimal places. Read it with a JSON parser that keeps them.'
  ) END
  FROM read_ndjson_objects(files, filename = true)
  WHERE regexp_matches(json, '{_OUTSIDE_STRINGS}{_TOO_FINE}')
);

CREATE OR REPLACE MACRO bytesaw_mapped(files, pattern) AS (
  SELECT CASE WHEN count(*) = 0 THEN true ELSE error(
    min(filename) || ' has an amount or count in {UNMAPPED}, as it is not a number or is out of place, so a total '
    || 'would be short. Ask the sender for a corrected file, or pass allow_unmapped := true to go on without it.'
  ) END
  FROM read_ndjson_objects(files, filename = true)
  WHERE CASE WHEN contains(json, '"{UNMAPPED}":') THEN regexp_matches(json, pattern) END
);
"""
_MACRO = """
CREATE OR REPLACE MACRO {name}(files, allow_unmapped := false) AS TABLE
SELECT * FROM read_ndjson(files, filename = true, hive_partitioning = false, columns = {{
{columns}
}}) WHERE bytesaw_fits(files) AND (allow_unmapped OR bytesaw_mapped(files, {unmapped}));
"""


def write(name: str, lines: Lines) -> str:
    suffix = re.sub("[^a-z0-9]", "_", name.lower())
    shapes = {f"{kind}s_{suffix}": shape for kind, shape in lines._asdict().items() if shape}
    unmapped = _quoted(_unmapped_number(Record(shapes)), "'")  # an item's segment may stray into the transaction's line
    macros = (_macro(macro, shape, unmapped) for macro, shape in shapes.items())
    return _START + "".join(macros)


def _macro(name: str, line: Record, unmapped: str) -> str:
    columns = (f"""  {_quoted(key)}: {_quoted(_type(shape, key, 2), "'")}""" for key, shape in line.fields.items())
    return _MACRO.format(name=name, columns=",\n".join(columns), unmapped=unmapped)


def _unmapped_number(lines: Record) -> str:
    """A pattern for a number that is in x-unmapped, where a sum would pass over it.

    Either it is misspelled, as `1,200.00` is, or its whole segment is out of place.
    """
    keys: defaultdict[str, set[str]] = defaultdict(set)  # both by the positions of their numbers
    segments: defaultdict[str, set[str]] = defaultdict(set)
    for key, record in _with_numbers("", lines):
        positions = "|".join(f"{position:02}" for position in sorted(record.numbers))
        keys[positions].add(re.escape(key))
        if record.segment:
            segments[positions].add(re.escape(record.segment))
    into_own = rf':\[?(?:\{{{_MEMBERS}\}},)*\{{{_MEMBERS}"{UNMAPPED}":\{{(?:{_STRING}:{_STRING},)*'
    misspelled = (f'"(?:{"|".join(sorted(names))})"{into_own}"(?:{at})":' for at, names in keys.items())
    misplaced = (
        rf'\{{"segment":"(?:{"|".join(sorted(names))})",(?:{_PLAIN})*"(?:{at})":' for at, names in segments.items()
    )
    return "|".join([*misspelled, *misplaced]) or "^$"


def _with_numbers(key: str, shape: Shape) -> Iterator[tuple[str, Record]]:
    match shape:
        case Array():
            yield from _with_numbers(key, shape.of)
        case Record():
            if shape.numbers:
                yield key, shape
            for inner_key, inner in shape.fields.items():
                yield from _with_numbers(inner_key, inner)


def _type(shape: Shape, path: str, depth: int) -> str:
    match shape:
        case Array():
            return _type(shape.of, path, depth) + "[]"
        case Record() if shape.fields:
            fields = (
                f"\n{'  ' * depth}{_quoted(key)} {_type(inner, f'{path}.{key}', depth + 1)}"
                for key, inner in shape.fields.items()
            )
            return f"STRUCT({','.join(fields)})"
        case Record():
            return _BY_POSITION  # always empty, and a struct must have a field
        case Either():
            # DuckDB makes the text of a nested number through a float.
            if any(_TYPES[Value.DECIMAL] in _type(choice, path, depth) for choice in shape.choices):
                raise UsageError(
                    f"{path} has different types at different depths, so no one column can hold it exactly. "
                    "Name one of the depths with --loop, or give the key one type in the guide."
                )
            return "VARCHAR"
    return _TYPES.get(shape, "VARCHAR")


def _quoted(text: str, mark: str = '"') -> str:
    return mark + text.replace(mark, mark * 2) + mark
