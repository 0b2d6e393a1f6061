"""Element text to JSON values. Text that does not fit its type raises ValueError.

Numbers are written from their own digits and never pass through a float.
"""

import re
from collections.abc import Callable
from datetime import date
from decimal import Context
from functools import lru_cache, partial

from orjson import Fragment as Digits  # JSON that is written as it stands

Convert = Callable[[str], object]

AMOUNT = re.compile(r"[-+]?(?:[0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})")  # that may be added up
EXACT = Context(prec=100)  # more digits than any sum of amounts has

_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,40})(?:\.[0-9]{1,40})?")
_DECIMAL = re.compile(r" *([-+]?)(?=\.?[0-9])0*([0-9]*)(?:\.([0-9]*))?([Ee][-+]?[0-9]{1,2})? *")
_INTEGER = re.compile(r" *([-+]?)([0-9]+) *")
_DATE = re.compile(r" *([0-9]{2})?([0-9]{2})([0-9]{2})([0-9]{2}) *")
_TIME = re.compile(r" *([01][0-9]|2[0-3])([0-5][0-9])(?:([0-5][0-9])([0-9]{1,2})?)? *")
FIRST_YEAR_OF_1900S = "69"  # as POSIX reads a two-digit year
_LONGEST = 100

_DAY, _MINUTE = "(?P<date{}>[0-9]{{8}})", "(?P<time{}>[0-9]{{4}})"
# What a format qualifier asks of the element after it. Groups are named for what they hold.
_FORMATS = {
    code: re.compile(pattern)
    for code, pattern in {
        "D8": _DAY.format(1),
        "D6": "(?P<date>[0-9]{6})",
        "RD8": f"{_DAY.format(1)}-{_DAY.format(2)}",
        "DT": _DAY.format(1) + _MINUTE.format(1),
        "RDT": f"{_DAY.format(1)}{_MINUTE.format(1)}-{_DAY.format(2)}{_MINUTE.format(2)}",
        "TM": _MINUTE.format(1),
        "TS": "(?P<time>[0-9]{6})",
        "CM": "[0-9]{4}(?:0[1-9]|1[0-2])",
        "CY": "[0-9]{4}",
    }.items()
}
# Where the standard has a format qualifier, whatever a guide calls it: segment, whether in a composite, position.
_FORMAT_QUALIFIERS = {
    ("DMG", False, 1),
    ("DTM", False, 5),
    ("DTP", False, 2),
    ("HI", True, 3),
    ("INS", False, 11),
    ("PAT", False, 5),
}


def _parts(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    found = len(text) <= _LONGEST and pattern.fullmatch(text)
    if not found:
        raise ValueError
    return found.groups("")


def _number(sign: str, whole: str, fraction: str, exponent: str = "") -> Digits:
    return Digits(f"{sign.strip('+')}{whole or '0'}{fraction and '.'}{fraction}{exponent}")


def decimal(text: str) -> Digits:
    if _JSON_NUMBER.fullmatch(text):
        return Digits(text)
    return _number(*_parts(_DECIMAL, text))


def implied_decimal(places: int, text: str) -> Digits:
    sign, digits = _parts(_INTEGER, text)
    digits = digits.zfill(places)
    point = len(digits) - places
    return _number(sign, digits[:point].lstrip("0"), digits[point:])


def control_number(text: str) -> int | str:
    """The standard allows letters in a control number, though nearly all are digits."""
    digits = text.strip(" ")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) <= _LONGEST else text


def _control_in_json(text: str) -> object:
    number = control_number(text)
    return Digits(str(number)) if isinstance(number, int) else number  # it may have more digits than orjson takes


def calendar_date(text: str) -> str:
    century, year, month, day = _parts(_DATE, text)
    century = century or ("19" if year >= FIRST_YEAR_OF_1900S else "20")
    return date(int(century + year), int(month), int(day)).isoformat()


def time(text: str) -> str:
    hour, minute, second, fraction = _parts(_TIME, text)
    return f"{hour}:{minute}{second and ':'}{second}{fraction and '.'}{fraction}"


def names_format(segment_id: str, in_composite: bool, position: int, key: str) -> bool:
    """Whether an element names the format of the next. Its value cannot tell: in REF01, D8 is a kind of number."""
    says_so = "format" in key.lower().replace("information", "")
    return says_so or (segment_id, in_composite, position) in _FORMAT_QUALIFIERS


def fits_format(code: str, text: str) -> bool:
    """Whether the text is a date or time as the qualifier describes it. An unknown qualifier allows any text."""
    if code not in _FORMATS:
        return True
    found = _FORMATS[code].fullmatch(text)
    return found is not None and all(
        reads(calendar_date if name.startswith("date") else time, part) for name, part in found.groupdict().items()
    )


def reads(convert: Convert, text: str) -> bool:
    try:
        convert(text)
    except ValueError:
        return False
    return True


_BY_TYPE: dict[str, Convert] = {
    "R": decimal,
    "DT": calendar_date,
    "TM": time,
    **{f"N{places}": partial(implied_decimal, places) for places in range(10)},
}
# Quantities, prices and dates come again and again. Types that are not here stay text.
CONVERTERS: dict[str, Convert] = {
    "CONTROL": _control_in_json,
    **{name: lru_cache(maxsize=4096)(convert) for name, convert in _BY_TYPE.items()},
}
# Every character that a value of each type may have, in any spelling
ALPHABETS = {name: "0123456789 " + {"R": "+-.Ee", "N": "+-"}.get(name[0], "") for name in _BY_TYPE}
