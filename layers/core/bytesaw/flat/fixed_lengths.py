"""Where records end when all have one length and no line end. It is used as `Boundaries` is."""

from collections.abc import Iterator

from bytesaw.flat.blanks import ENDINGS
from bytesaw.flat.boundaries import Block
from bytesaw.reader import Reader


class FixedLengths:
    def __init__(self, length: int, recoded: bool) -> None:
        """`recoded` says that the source was turned into UTF-8, so that `length` counts characters."""
        self._length, self._recoded = length, recoded

    def read(self, source: Reader, start: int, size: int, end: int) -> Block:
        """The fewest records from `start` that come to `size`, or all those before `end`."""
        size = -(-size // self._length) * self._length
        if not self._recoded:
            return Block(start, source.read(start, min(start + size, end)))
        text = source.read(start, min(start + 4 * size, end)).decode(errors="ignore")
        return Block(start, text[:size].encode())

    def split(self, data: bytes) -> list[bytes]:
        length = self._length
        if self._recoded and not data.isascii():
            text = data.decode()
            return [text[at : at + length].encode() for at in range(0, len(text), length)]
        return [data[at : at + length] for at in range(0, len(data), length)]

    def count(self, data: bytes) -> int:
        return -(-len(data.decode() if self._recoded else data) // self._length)

    def short_last(self, source: Reader, block: Block, encoding: str, padding: str) -> Block | None:
        """The last record, if it is cut short. Padding, a line end or Ctrl-Z after a whole one is no record."""
        last = self.split(block.data)[-1] if block.data else b""
        start = block.end - len(last)
        before = source.read(max(start - 2, 0), start)
        line_end = len(before) - len(before.rstrip(b"\r\n"))  # the length may count one, which the last record lacks
        is_short = len(last.decode() if self._recoded else last) + line_end < self._length
        return Block(start, last) if is_short and last.decode(encoding, "replace").strip(ENDINGS + padding) else None

    def records(self, block: Block, position: int = 0) -> Iterator[Block]:
        start = block.start + position
        for record in self.split(block.data[position:]):
            yield Block(start, record)
            start += len(record)
