"""A typed column's text to its plain spelling: JSON's for numbers and booleans, ISO's for dates.

Text that does not fit raises ValueError, whose message says what was expected and never quotes it.
"""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import lru_cache, partial
from typing import Literal

from bytesaw import limits
from bytesaw.flat.layout import Column, Layout

# The layout's `decimal_mark` or, where it has none, whether the source has shown that a point marks decimals.
Mark = Literal[".", ",", "shown", "unknown"]

SAMPLE_BYTES = 64 * limits.KB
may_have_fraction = re.compile(rb"\.[0-9]").search  # what has none need not be parsed for the sample
_BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "1"), "true") | dict.fromkeys(
    ("false", "f", "no", "n", "0"), "false"
)
_LONGEST = 100
# COBOL's signed numbers fold the sign into the last digit.
_OVERPUNCH = {
    letter: f"{digit}{sign}"
    for sign, letters in (("+", "{ABCDEFGHI"), ("-", "}JKLMNOPQR"))
    for digit, letter in enumerate(letters)
}
_GROUP_OR_FRACTION = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}[-+]?")
_FRACTION = re.compile(r"[-+]?[0-9]*\.[0-9]+[-+]?")
_TWO_WAYS = "clear: its point could mark thousands or decimals. Give the layout a `decimal_mark`"


def mark_of(layout: Layout, sample: Iterable[tuple[Column, str]]) -> Mark:
    """`3.50` or `0.125` shows what the point of `1.250` is. Every range must be given the same `sample` of values."""
    if layout.decimal_mark:
        return layout.decimal_mark
    if all(column.type != "number" for column in layout.all_columns):
        return "unknown"
    numbers = (text.strip() for column, text in sample if column.type == "number")
    is_shown = any(_FRACTION.fullmatch(text) and not _GROUP_OR_FRACTION.fullmatch(text) for text in numbers)
    return "shown" if is_shown else "unknown"


def converter(column: Column, mark: Mark) -> Callable[[str], str]:
    """Blank text stays empty, and becomes null."""
    convert: Callable[[str], str] = _boolean
    if column.type == "date":
        convert = partial(_date, column.format)
    elif column.type != "boolean":
        convert = partial(_number, _number_pattern(mark), column, mark)
    return lru_cache(maxsize=4096)(lambda text: convert(text.strip()) if text.strip() else "")


def unchanged(column: Column, mark: Mark) -> str | None:
    """A pattern for the usual texts that are spelled plainly already, if the column has any."""
    if column.type not in ("integer", "number") or column.decimals:
        return None
    has_fraction = column.type == "number" and mark != ","
    not_three = "(?![0-9]{3}(?![0-9]))" * (mark == "unknown")
    return "-?+(?:0|[1-9][0-9]{0,40}+)" + rf"(?:\.{not_three}[0-9]{{1,40}}+)?+" * has_fraction


def _number_pattern(mark: Mark) -> re.Pattern[str]:
    # 1,234 is a thousand in one country and about one in the next, so groups need the mark to be named.
    groups = {".": ", '\xa0\u202f", ",": ". '\xa0\u202f"}.get(mark)
    whole = f"[0-9]{{1,3}}(?:[{groups}][0-9]{{3}})+|[0-9]*" if groups else "[0-9]*"
    point = "," if mark == "," else r"\."
    return re.compile(f"([-+]?)(?={point}?[0-9])({whole})(?:{point}([0-9]*))?([Ee][-+]?[0-9]{{1,3}})?([-+]?)")


def _number(pattern: re.Pattern[str], column: Column, mark: Mark, text: str) -> str:
    if text.isdigit() and text.isascii() and len(text) <= _LONGEST:
        return _with_point(text, column.decimals)
    if len(text) == column.length and text[-1] in _OVERPUNCH and text[:-1].isdigit():
        text = text[:-1] + _OVERPUNCH[text[-1]]
    is_named = mark in (".", ",")
    found = len(text) <= _LONGEST and pattern.fullmatch(text)
    if not found or (found[1] and found[5]):
        hint = "" if is_named else ". If it has commas or groups of digits, give the layout a `decimal_mark`"
        raise ValueError(f"a number{hint}")
    before, whole, fraction, exponent, after = found.groups("")
    whole = re.sub("[^0-9]", "", whole)
    if column.type == "integer":
        if not is_named and fraction == "000" and _GROUP_OR_FRACTION.fullmatch(text):
            raise ValueError(_TWO_WAYS)
        if exponent or fraction.strip("0"):
            grouped = not is_named and len(fraction) == 3
            raise ValueError("a whole number" + ". If its point marks thousands, set `decimal_mark`" * grouped)
        fraction = ""
    elif mark == "unknown" and column.decimals != 3 and _GROUP_OR_FRACTION.fullmatch(text):
        raise ValueError(_TWO_WAYS)
    elif column.decimals and found[3] is None:
        whole, fraction = _with_point(whole, column.decimals).split(".")
    return f"{(before + after).strip('+')}{whole.lstrip('0') or '0'}{fraction and '.'}{fraction}{exponent}"


def _with_point(digits: str, decimals: int) -> str:
    digits = digits.lstrip("0").zfill(decimals + 1)
    return f"{digits[:-decimals]}.{digits[-decimals:]}" if decimals else digits


def _boolean(text: str) -> str:
    if text.lower() not in _BOOLEANS:
        raise ValueError("true or false")
    return _BOOLEANS[text.lower()]


def _date(spelling: str | None, text: str) -> str:
    # The year first is the only order that needs no telling.
    for candidate in [spelling] if spelling else ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", *["%Y%m%d"] * (len(text) == 8)):
        try:
            moment = datetime.strptime(text, candidate)
        except (ValueError, re.error):
            continue
        return moment.isoformat() if re.search("%[HIMSX]", candidate) else moment.date().isoformat()
    raise ValueError(
        f"a date like {spelling}" if spelling else "a date with the year first. Give the column a `format`"
    )
