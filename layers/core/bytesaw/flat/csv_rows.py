"""CSV rows as records that are copied whole, in any encoding. `Boundaries` says where they end."""

import re
from itertools import accumulate, pairwise

from bytesaw import kernel, limits
from bytesaw.flat.boundaries import BAD_QUOTE, Block, Boundaries
from bytesaw.flat.delimited import Syntax
from bytesaw.flat.dialect import BadRecord, Dialect
from bytesaw.kernel.records import LineEnd, RecordFilter

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")  # in UTF-16


class CsvRows:
    def __init__(self, syntax: Syntax, dialect: Dialect) -> None:
        self._dialect, self._quote = dialect, (syntax.quote or "").encode()
        self._recodes = dialect.line_ends["lf"] != b"\n"
        self._boundaries = Boundaries(syntax, "latin-1" if self._recodes else dialect.codec)
        self._marks = [mark.encode(dialect.codec) for mark in (syntax.quote, syntax.escape) if mark]
        self._counter = None
        if (library := kernel.library()) and syntax.is_plain and dialect.line_end == "lf" and not self._recodes:
            lf = LineEnd(b"\n", follower=b"", strays=b"\r")
            self._counter = RecordFilter(
                library, [], omits=True, room=limits.MB, ended_by=lf, delimiter=syntax.delimiter
            )

    def are_lines(self, data: bytes, final: bool) -> bool:
        """True only if each whole line of `data` is a row, which is quicker to learn than where rows end."""
        if not any(mark in data for mark in self._marks):
            return True
        if not self._counter or (final and not data.endswith(b"\n")):
            return False
        taken, _ = self._counter.count((data, 0, len(data)), len(data), len(data))
        return int(taken.read) == data.count(b"\n")

    def cut(self, data: bytes, start: int, final: bool) -> list[bytes]:
        """The whole rows that `data` starts with, up to any that reads two ways. `start` is its place in the source."""
        bom = self._dialect.first if start == 0 else 0
        text = self._as_ascii(data[bom:]) if self._recodes else data[bom:]
        rows = self._boundaries.sound_rows(text)
        for row in self._boundaries.records(Block(0, text), final, sum(map(len, rows))):
            # Quotes in the wrong place leave no doubt of a row's end, so long as they pair off within its line.
            if row.bad_quote is not None and row.data.count(self._quote) % 2:
                if rows:
                    break
                raise BadRecord(
                    f"{BAD_QUOTE}. Mend the row, or say how it is written with --delimiter, --escape or --quote none.",
                    start + bom + row.bad_quote * self._dialect.width,
                )
            rows.append(row.data)
        if not bom and not self._recodes:
            return rows
        ends = (bom + end * self._dialect.width for end in accumulate(map(len, rows)))
        return [data[a:b] for a, b in pairwise([0, *ends])]

    def _as_ascii(self, data: bytes) -> bytes:
        """One byte for each of the encoding's units, so that offsets carry over."""
        text = data.decode(self._dialect.codec, "replace")
        if self._dialect.width == 1:
            text = text.replace("\x85", "\n")
        elif self._dialect.width == 2:
            text = _TWO_UNITS.sub("??", text)
        return text.encode("latin-1", "replace")
