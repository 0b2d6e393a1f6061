r"""How delimited text is written, and what a row's fields are. `Boundaries` finds the rows by the same rules.

    syntax = Syntax("~|~", quote=quote_of("none"), escape="\\")
    for row in Boundaries(syntax).records(block):
        fields = next(syntax.rows(row.data.decode()))

A quote opens a field only at the field's start, and stands for itself inside one when it is doubled. The escape makes
text of a quote, a separator, a line end or itself. Before anything else it is text, so `\N` and `C:\temp` stay whole.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from bytesaw import limits
from bytesaw.errors import UsageError

USUAL_DELIMITERS = ",;\t|"


class Patterns(NamedTuple):
    """Regular expressions, with no groups."""

    delimiter: str
    opening: str  # of a quoted field
    quoted: str  # a whole one
    field: str  # of either kind


class Syntax(Struct, frozen=True, omit_defaults=True):
    delimiter: str  # one character or several
    quote: str | None = '"'
    escape: str | None = None
    padded: bool = False  # spaces may stand around a quoted field, as in `"a", "b"`, and are no part of it

    @property
    def is_plain(self) -> bool:
        """Whether this is ordinary CSV, which is all that the kernel reads."""
        return self == Syntax(self.delimiter) and len(self.delimiter) == 1 and self.delimiter.isascii()

    def rows(self, text: str) -> Iterator[list[str]]:
        """The fields of each row of `text`, which is whole rows with no bad quote. An empty line has none."""
        if self.escape and self.escape in text:
            return _parsed(self, text)
        quote = self.quote if self.quote and self.quote in text else None
        if len(self.delimiter) == 1 and not (quote and self.padded):
            csv.field_size_limit(4 * limits.RECORD_BYTES)  # the csv module has one limit for the whole process
            return csv.reader(io.StringIO(text, newline=""), delimiter=self.delimiter, quotechar=quote, strict=True)
        if quote:
            return _parsed(self, text)
        lines = (line.rstrip("\r\n") for line in io.StringIO(text, newline=""))
        return (line.split(self.delimiter) if line else [] for line in lines)

    def patterns(self) -> Patterns:
        """Encoded, they serve for bytes too."""
        delimiter, first = re.escape(self.delimiter), self.delimiter[0]
        quote, escape = re.escape(self.quote or ""), re.escape(self.escape or "")
        escaped = f"{escape}(?:{self._escapable()})?+|" if escape else ""
        if first.isascii():
            bare = f"(?:{escaped}[^\r\n{re.escape(first)}{escape}]++|(?!{delimiter}){re.escape(first)})*+"
        else:
            bare = f"(?:{escaped}(?!{delimiter})[^\r\n])*+"
        if not quote:
            return Patterns(delimiter, "(?!)", "(?!)", bare)
        spaces = f"(?:(?!{delimiter}) )*+" if self.padded else ""
        quoted = f"{spaces}{quote}(?:{escaped}[^{quote}{escape}]++|{quote}{quote})*+{quote}{spaces}"
        return Patterns(delimiter, spaces + quote, quoted, f"(?>{quoted}|(?!{spaces}{quote}){bare})")

    def _escapable(self) -> str:
        return "|".join(map(re.escape, filter(None, [self.escape, self.quote, self.delimiter, "\r\n", "\r", "\n"])))


class Stated(Struct, frozen=True):
    """`--delimiter`, `--quote` and `--escape`, where they were given."""

    delimiter: str | None = None
    quote: str | None = None
    escape: str | None = None


def delimiter_of(option: str | None) -> str | None:
    """What `--delimiter` names."""
    return "\t" if option in ("tab", r"\t") else option


def quote_of(option: str | None) -> str | None:
    """What `--quote` names, if it is given or not."""
    return '"' if option is None else None if option.lower() == "none" else option


def check_options(delimiter: str | None, quote: str | None, escape: str | None) -> None:
    """Takes `--delimiter`, `--quote` and `--escape` as they were given."""
    delimiter, quote = delimiter_of(delimiter), quote_of(quote)
    for name, mark in (("quote must be `none` or", quote), ("escape must be", escape)):
        if mark is not None and (not re.fullmatch("[!-~]", mark) or mark.isalnum()):
            raise UsageError(f"The {name} one ASCII punctuation mark.")
    if escape and escape == quote:
        raise UsageError("The escape is the same as the quote. Leave it out: a doubled quote is always read as one.")
    if delimiter is not None and (not delimiter or {quote, escape, "\r", "\n"}.intersection(delimiter)):
        raise UsageError("The delimiter must be `tab`, or characters other than the quote, the escape and line ends.")


def likeliest_syntax(head: str, delimiter: str | None, quote: str | None, escape: str | None) -> Syntax:
    """The separator, unless it is given, is the one beside the quotes, or else the one that most rows agree on."""
    bare = without_quoted_text(head, quote)

    def likelihood(mark: str) -> tuple[int, int, int]:
        counts = Counter(filter(None, (line.count(mark) for line in bare.splitlines())))
        beside = bare.count(mark + quote) + bare.count(quote + mark) if quote else 0
        return beside, *max(((rows, count) for count, rows in counts.items()), default=(0, 0))

    delimiter = delimiter or max(USUAL_DELIMITERS, key=likelihood)
    return Syntax(delimiter, quote, escape, padded=quote is not None and f"{delimiter} {quote}" in bare)


def without_quoted_text(head: str, quote: str | None) -> str:
    """Near enough to judge a file by, while its separator is unknown."""
    if quote is None:
        return head
    mark = re.escape(quote)
    return re.sub(rf"(?<!\w){mark}[^{mark}]*+(?:{mark}{mark}[^{mark}]*+)*+{mark}", 2 * quote, head)


def _parsed(syntax: Syntax, text: str) -> Iterator[list[str]]:
    field, in_quotes, outside = _compiled(syntax)
    position, row = 0, list[str]()
    while position < len(text) or row:
        found = field.match(text, position)
        if not found:
            raise csv.Error("a quoted field is not closed at its end")
        position, value = found.end(), found["value"]
        if found["quoted"] is not None:
            row.append(in_quotes.sub(_unescaped, value.strip(" ")[1:-1]))
        elif value or row or found["more"]:
            row.append(outside.sub(_unescaped, value) if syntax.escape and syntax.escape in value else value)
        if not found["more"]:
            yield row
            row = []


def _unescaped(found: re.Match[str]) -> str:
    return found[0][1:]


@lru_cache(16)
def _compiled(syntax: Syntax) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """A field with what ends it, and the pairs that stand for their second half inside quotes and outside them."""
    parts = syntax.patterns()
    field = rf"(?P<quoted>(?={parts.opening}))?+(?P<value>{parts.field})(?:(?P<more>{parts.delimiter})|\r\n?|\n|\Z)"
    escaped = f"{re.escape(syntax.escape)}(?:{syntax._escapable()})" if syntax.escape else "(?!)"
    doubled = re.escape(2 * syntax.quote) if syntax.quote else "(?!)"
    return re.compile(field), re.compile(f"{escaped}|{doubled}"), re.compile(escaped)
