"""Which row is the header, and whether it may be quoted.

A file with no header starts with a record, and no message may quote that. So a row counts as a header only on two
signs that it holds names, and none that it holds data.
"""

import re
from collections import Counter
from collections.abc import Iterable

Rows = list[list[str]]

# Words that often end a column's name, and seldom a value. `Price`, `Key` and `No` are values too often.
_NAME_WORD = (
    r"(?i:id|name|date|time|timestamp|year|qty|quantity|amount|cost|currency|sku|upc|item|product|code|number|type"
    r"|status|category|description|notes?|comments?|title|address|street|city|state|zip|country|region|email|phone"
    r"|dob|ssn|age|sex|gender|diagnosis|value)"
)
_NAME = re.compile(rf"(?:[^\W\d]+ ){{0,2}}{_NAME_WORD}")
_IDENTIFIER = re.compile(rf"\w+(?:_(?:{_NAME_WORD}|(?i:key|no))|(?<=[a-z])(?=[A-Z]){_NAME_WORD})")  # order_id, OrderID
_NUMERIC = re.compile(r"[\d\W]+")  # dates and amounts too
_VALUE = re.compile(r"(?i:#?n/?a|nan|null|nil|none|unknown|missing|pending|tbd|true|false|yes|.*\w@\w.*)")
_LONGEST = 100


def find(tables: Iterable[Rows]) -> list[str] | None:
    """The header, if there clearly is one: the fullest row of the width that most rows have, in the best table."""
    found: list[tuple[int, list[str]]] = []
    for rows in filter(None, tables):
        [(width, count)] = Counter(map(len, rows)).most_common(1)
        if width > 1 and 2 * count > len(rows):
            table = [row for row in rows if len(row) == width]
            header = max(table, key=lambda row: sum(map(bool, row)))
            found.append((count * width, header if is_clear(header, table[table.index(header) + 1 :]) else []))
    return max(found, default=(0, []))[1] or None


def is_clear(header: list[str], below: Rows) -> bool:
    rows = [row for row in below if len(row) == len(header) and set(row) != set(header)]
    signs = 0
    for index, name in enumerate(header):
        if not name:
            continue
        values = [row[index] for row in rows if row[index]]
        if _is_data(name, values):
            return False
        signs += 2 if _IDENTIFIER.fullmatch(name) else bool(_NAME.fullmatch(name))
        signs += bool(values) and all(map(_NUMERIC.fullmatch, values))
    return signs >= 2


def has_data(row: list[str], below: Rows) -> bool:
    rows = [each for each in below if len(each) == len(row) and set(each) != set(row)]
    return any(cell and _is_data(cell, [each[i] for each in rows if each[i]]) for i, cell in enumerate(row))


def choose(first: list[str], fuller: list[str], between: Rows, below: Rows) -> list[str] | None:
    """Of two rows that name the key, `first` may be a title, or `fuller` a record. None if there is no telling."""
    is_table = bool(between) and extent(between[0]) >= extent(first) > 1
    if is_table and len({cell.casefold() for cell in first if cell} & set(map(str.casefold, fuller))) > 1:
        return first  # and `fuller` is a second header
    if len(first) < extent(fuller) or extent(first) == 1:
        return fuller
    if is_clear(fuller, below):
        return fuller
    is_as_wide, is_record = extent(first) >= extent(fuller), has_data(fuller, below + between)
    if is_as_wide and (is_record or is_clear(first, [*between, fuller, *below])):
        return first
    return None if is_as_wide or is_record else fuller


def extent(row: list[str]) -> int:
    """How many cells it has, less the blank ones at its end."""
    return next((index + 1 for index in reversed(range(len(row))) if row[index]), 0)


def _is_data(cell: str, values: list[str]) -> bool:
    if len(cell) > _LONGEST or cell in values or _VALUE.fullmatch(cell):
        return True
    if not re.search(r"\d", cell):
        return False
    return bool(_NUMERIC.fullmatch(cell)) or _pattern(cell) in map(_pattern, values)


def _pattern(text: str) -> str:
    """`P-001` and `QX-72` have the same."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", text))
