"""SQL that gives DuckDB a table macro for each kind of line. A number is read exactly, or the query fails."""

import re

from bytesaw.errors import UsageError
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

_START = f"""SELECT error('These macros need DuckDB 2.0 or later, to read decimals exactly.')
WHERE split_part(ltrim(version(), 'v'), '.', 1)::INTEGER < 2;

CREATE OR REPLACE MACRO bytesaw_fits(files) AS (
  SELECT CASE WHEN count(*) = 0 THEN true ELSE error(
    min(filename) || ' has a number that may need over 18 decimal places. Read it with a JSON parser that keeps them.'
  ) END
  FROM read_ndjson_objects(files, filename = true)
  WHERE regexp_matches(json, '{_OUTSIDE_STRINGS}{_TOO_FINE}')
);
"""
_MACRO = """
CREATE OR REPLACE MACRO {name}(files) AS TABLE
SELECT * FROM read_ndjson(files, filename = true, hive_partitioning = false, columns = {{
{columns}
}}) WHERE bytesaw_fits(files);
"""


def write(name: str, lines: Lines) -> str:
    suffix = re.sub("[^a-z0-9]", "_", name.lower())
    macros = (_macro(f"{kind}s_{suffix}", shape) for kind, shape in lines._asdict().items() if shape)
    return _START + "".join(macros)


def _macro(name: str, line: Record) -> str:
    columns = (f"""  {_quoted(key)}: {_quoted(_type(shape, key, 2), "'")}""" for key, shape in line.fields.items())
    return _MACRO.format(name=name, columns=",\n".join(columns))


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
