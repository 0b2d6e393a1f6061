"""Bytes that do not fit in memory, set aside in one temporary file that has no name and goes with the process."""

from typing import IO, NamedTuple, Self


class Spilled(NamedTuple):
    start: int
    size: int


class SpillFile:
    """The file is made on first use, so a job that fits in memory never touches the disk."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._size = 0

    def add(self, data: bytes | bytearray | memoryview) -> Spilled:
        if self._file is None:
            import tempfile  # slow to import

            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._file.seek(self._size)
        spilled = Spilled(self._size, self._file.write(data))
        self._size += spilled.size
        return spilled

    def read(self, spilled: Spilled) -> bytes:
        assert self._file is not None
        self._file.seek(spilled.start)
        return self._file.read(spilled.size)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
