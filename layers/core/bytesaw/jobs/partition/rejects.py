"""The rejects file: every bad row, and every other row of their keys, as the source has them and in its order.

The spill holds converted values, so the rows are read from the source again. That happens only if a row was bad.
"""

import hashlib
import re
from collections.abc import Iterator

from bytesaw import limits
from bytesaw.jobs.base import Context
from bytesaw.jobs.partition import spill
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.plan import BucketedShape
from bytesaw.jobs.partition.reading import RowReader, block_bytes
from bytesaw.jobs.partition.rejected_rows import Listing

MOST_KEYS = 500_000
_SOUGHT_KEYS = 50  # so few are searched for as text, and blocks without them are not parsed


class TooMany(Exception):
    """More than MOST_KEYS keys have bad rows."""


class Rejects:
    def __init__(self, context: Context[Options], shape: BucketedShape, ranges: int) -> None:
        self._context, self._shape, self._ranges = context, shape, ranges
        self._digests: set[bytes] = set()
        self.is_empty = True
        sought: set[bytes] = set()
        for _, _, keys in self._bad_rows():
            self.is_empty = False
            self._digests.update(map(_digest, keys))
            if len(self._digests) > MOST_KEYS:
                raise TooMany
            if len(sought) <= _SOUGHT_KEYS:
                sought.update(key.partition(spill.SEPARATOR)[0] for key in keys)
        # Quotes, escapes and carrying make a key differ from its text in the source.
        is_spelled = all(re.fullmatch(rb"[A-Za-z0-9 _./-]+", key) for key in sought) and not shape.escape
        is_sought = is_spelled and len(sought) <= _SOUGHT_KEYS and shape.quote in ('"', None)
        self._sought = sought if is_sought and not context.options.carries else {b""}
        most = limits.STACK_REPARSED_BYTES if b"" in self._sought else limits.STACK_SEARCHED_BYTES
        if context.in_stack and not self.is_empty and context.source.size > most:
            what = f"To gather these rejects, one function would read more than {most // (1024 * limits.MB)} GB again"
            raise spill.too_large(what, "Run without `rejects` to see the bad rows and mend them, send smaller files")

    def chunks(self) -> Iterator[bytes]:
        """It lists each row as it goes."""
        context, shape = self._context, self._shape
        reader, end = RowReader(context, shape), shape.rows_end(context.source.size)
        yield from context.source.chunks(shape.header_start, shape.start)
        bad_rows = ((start, problem) for start, problem, _ in self._bad_rows())
        next_bad, problem = next(bad_rows, (end, ""))
        offset, next_line, listing = shape.start, shape.line, Listing(context, reader.counted_in)
        above: tuple[str, ...] = ()
        while offset < end:
            block = reader.boundaries.read(context.source, offset, block_bytes(context), end)
            line, counted = next_line, 0
            offset, next_line = block.end, line + reader.count_lines(block.data)
            sought = [key for key in self._sought if key in block.data]
            if not sought and next_bad >= block.end:
                continue
            rows = []
            for record in reader.boundaries.records(block):
                is_bad = record.start == next_bad
                if not is_bad and not any(key in record.data for key in sought):
                    continue
                keys = reader.keys(record, above)
                if keys and context.options.carries:
                    above = keys[0]
                if is_bad or (keys and _digest(spill.encoded_key(keys[0])) in self._digests):
                    rows.append(record.data)
                    position = record.start - block.start
                    line, counted = line + reader.count_lines(block.data[counted:position]), position
                    # Of two keys that a bad row may have, one is another column's value.
                    listing.add(line, record.start, keys[0] if len(keys) == 1 else None, problem if is_bad else None)
                if is_bad:
                    next_bad, problem = next(bad_rows, (end, ""))
            yield b"".join(rows)
        listing.write_page()

    def _bad_rows(self) -> Iterator[tuple[int, str, list[bytes]]]:
        context, rest = self._context, b""
        for chunk in spill.read(context.store, context.scratch, self._ranges, self._shape.buckets):
            for at in range(0, len(chunk), 256 * limits.KB):
                *rows, rest = (rest + chunk[at : at + 256 * limits.KB]).split(spill.ROW_END)
                for row in rows:
                    described, *keys = row.split(spill.KEY_END)
                    start, _, problem = described.partition(spill.SEPARATOR)
                    yield int(start), problem.decode(), keys


def _digest(key: bytes) -> bytes:
    return hashlib.blake2b(key, digest_size=12).digest()
