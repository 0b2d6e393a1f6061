"""Rows at the edges of a table that are not what their place says: data above the header, units below it, a footer.

Each is told by comparing it with the table's first rows. One odd cell is never enough, because sound files have those.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from bytesaw.flat.headers import Rows, has_data

_TOTAL = (
    r"(?:(?:grand|sub|report|file|batch|net|overall)[ -]?)?(?:totals?|totale[ns]?|totales|totaal|totalt|totaux|sums?"
    r"|summe|summa|suma|somme|soma|summary|gesamt\w*|insgesamt|(?:end|zwischen)summe|razem|celkem|toplam|итого|всего"
    r"|合計|合计|总计|總計|합계)(?: (?:général|general|geral|generale))?"
)
_ROWS = r"(?:rows?|records?|lines?|orders?|items?|entries)(?:\(s\))?"
_COUNT = (
    rf"\d[\d,.]* {_ROWS}(?: \w+)?|(?:(?:number|no\.?|count) of |total )?{_ROWS}(?:[ _]?count|\W+\d[\d,.]*)"
    rf"|(?:number of|total) {_ROWS}|count"
)
_END = r"end[ _-]of[ _-]\w+|eof|trailer|footer"
_LABEL = re.compile(rf"[\W_]*(?:{_TOTAL}|{_COUNT}|{_END})(?:\W+[\d,.]+(?: {_ROWS})?)?[\W_]*", re.IGNORECASE)
_LABEL_WORD = re.compile(rf"\b(?:{_TOTAL}|{_ROWS}|{_END}|trl|end)\b", re.IGNORECASE)
# As a spreadsheet labels them: `Subtotal`, `A17 Total` or `Total A17`. With no digit, it may well be a firm's name.
_SUBTOTAL = re.compile(r"(?:sub[ -]?total|zwischensumme|sous-total)\b.*", re.IGNORECASE)
_GROUP_TOTAL = re.compile(r"(?=.*\d)(?:\S+ (?:(?:sub)?total|ergebnis)|(?:total|summe) \S+)", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[].+[)\]]|[-=%$€£¥#]+|°\w|pcs?|pieces|units?|each|ea|stk|[mk]?g|lbs?|[cmk]?m|m?l|usd|eur|gbp|chf|days|hours",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+($€£ ]*\d[\d.,' \xa0]*[-)%$€£ ]*")
_LONGEST = 100


def kind(cell: str) -> str:
    if not cell:
        return "blank"
    if not re.search(r"\d", cell):
        return "text"
    if len(cell) < _LONGEST and _NUMBER.fullmatch(cell):
        return "number"
    return "code" if re.search(r"[^\W\d]", cell) else "date"


def is_subtotal(key: str, rows: int) -> bool:
    """A label that names its group has only one row."""
    return len(key) < _LONGEST and bool(_SUBTOTAL.fullmatch(key) or (rows == 1 and _GROUP_TOTAL.fullmatch(key)))


class Sample:
    """A table's first rows, with their cells trimmed. `is_whole` says that they are all of its rows."""

    def __init__(self, rows: Rows, width: int, key: Sequence[int], is_whole: bool = False) -> None:
        self._width, self._key, self._is_whole = width, key, is_whole
        self._rows = [self._fitted(row) for row in rows]
        self._columns = [[row[index] for row in self._rows] for index in range(width)]
        self._kinds = [set(map(kind, column)) for column in self._columns]

    def is_like(self, row: list[str]) -> bool:
        """Whether it is as full as a row of the table, and holds the same kinds of value."""
        cells = self._fitted(row)
        if any(row[self._width :]) or not all(cells[index] for index in self._key):
            return False
        if not self._rows:
            return self._width > 1 and all(cells) and has_data(cells, [])
        filled = [sum(map(bool, each)) for each in self._rows]
        is_words = set(map(kind, cells)) <= {"blank", "text"}  # as a title is, so it must be as full as any row
        fewest = max(2, max(filled) if is_words else min(filled))
        return sum(map(bool, cells)) >= fewest and not any(cells[index] for index in self._odd(cells))

    def is_units(self, row: list[str]) -> bool:
        """A rule of dashes, or no ordinary key and no number over the columns of numbers, but units or words."""
        cells = self._fitted(row)
        if self._width > 1 and all(re.fullmatch("[-=]{2,}", cell) for cell in cells):
            return True
        numeric = [index for index, kinds in enumerate(self._kinds) if kinds - {"blank"} == {"number"}]
        words = [cells[index] for index in numeric if cells[index] and index not in self._key]
        key = cells[self._key[0]]
        has_no_key = self._key[0] in self._odd(cells) or bool(_UNIT.fullmatch(key))
        if not words or not has_no_key or any(kind(word) != "text" for word in words):
            return False
        return any(map(_UNIT.fullmatch, words)) or (len(set(words)) > 1 and not has_data(words, []))

    def is_footer(self, row: list[str]) -> bool:
        """Its key is a label such as `Total`, or it is unlike the rows above and has a label or their sum."""
        cells = self._fitted(row)
        first = next((index for index, cell in enumerate(cells) if cell), 0)
        labels = {index for index in (first, *self._key) if self._is_label(cells, index)}
        if labels.intersection(self._key):
            return True
        odd = self._odd(cells)
        has_odd_key = bool(odd.intersection(self._key))
        has_gaps = any(not cells[index] for index in odd)
        if not any(cells[index] for index in self._key) and any(self._is_label(cells, i) for i in range(self._width)):
            return True
        if labels:
            return has_odd_key or has_gaps or first in odd or self._sums(cells)
        is_named = any(_LABEL_WORD.search(cells[index][:_LONGEST]) for index in odd)
        words = [cell for cell in cells if kind(cell) not in ("blank", "number")]
        if has_odd_key and not any(cells[index] for index in self._key):
            return is_named or (any(not cells[index] for index in odd.difference(self._key)) and self._sums(cells))
        if has_odd_key:
            is_summed = len(words) < 2 and self._sums(cells)
            return is_summed or (has_gaps and (is_named or self._counts([cells[index] for index in odd])))
        is_bare = list(map(kind, words)) == ["text"]
        is_new = cells[first] not in self._columns[first] and kind(cells[first]) == "text"
        return has_gaps and is_bare and is_new and len(self._rows) > 2 and self._sums(cells)

    def is_ordinary(self, row: list[str]) -> bool:
        """Whether it has a key like the others, and more than that."""
        cells = self._fitted(row)
        return sum(map(bool, cells)) >= min(2, self._width) and not self._odd(cells).intersection(self._key)

    def _fitted(self, row: list[str]) -> list[str]:
        return row[: self._width] + [""] * (self._width - len(row))

    def _odd(self, cells: list[str]) -> set[int]:
        return {index for index, kinds in enumerate(self._kinds) if kinds and kind(cells[index]) not in kinds}

    def _is_label(self, cells: list[str], index: int) -> bool:
        """It is data where full rows have the same word, as with `Order 1` and `Order 2`, or a firm named Total."""
        if not _is_label(cells[index]):
            return False
        word, fullest = _letters(cells[index]), max((sum(map(bool, row)) for row in self._rows), default=0)
        return not any(_letters(row[index]) == word and sum(map(bool, row)) == fullest for row in self._rows)

    def _counts(self, cells: list[str]) -> bool:
        """A count may take in the header and the footer itself."""
        counts = [int(cell) - len(self._rows) for cell in cells if cell.isdecimal() and len(cell) < _LONGEST]
        return any(0 <= more <= 2 if self._is_whole else more > 0 for more in counts)

    def _sums(self, cells: list[str]) -> bool:
        """Of a longer table than the sample, a sum is known only to be greater than the sample's."""
        for index, (cell, column) in enumerate(zip(cells, self._columns, strict=True)):
            if index in self._key or kind(cell) != "number" or not self._kinds[index] <= {"number", "blank"}:
                continue
            for mark in ".,":
                with suppress(ArithmeticError):
                    values = [value for each in column if each and (value := _value(each, mark))]
                    found, total = _value(cell, mark), sum(values)
                    if len(values) > 1 and (found == total if self._is_whole else found > total > 0):
                        return True
        return False


def _is_label(cell: str) -> bool:
    return len(cell) < _LONGEST and bool(_LABEL.fullmatch(cell))


def _letters(cell: str) -> str:
    return re.sub(r"[\W\d]", "", cell).casefold()


def _value(cell: str, mark: str) -> Decimal:
    digits = Decimal(re.sub(rf"[^\d{mark}]", "", cell).replace(mark, "."))
    return -digits if re.search("[-(]", cell) else digits
