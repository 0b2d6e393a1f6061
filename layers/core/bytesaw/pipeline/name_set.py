"""A set of pieces' names that spills to a temporary file, as a run may have millions."""

from collections.abc import Iterable
from typing import Self


class NameSet:
    def __init__(self, names: Iterable[str] = ()) -> None:
        import sqlite3  # slow to import, and most runs need no such set

        # In memory up to 2 MB, then in a file that is already unlinked. A generator that is dropped while it holds the
        # set closes it in whichever thread collects the generator.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE names (name TEXT PRIMARY KEY) WITHOUT ROWID")
        self._database.executemany(_ADD, ((name,) for name in names))

    def add(self, name: str) -> bool:
        """Says whether the name is new."""
        return self._database.execute(_ADD, (name,)).rowcount == 1

    def __contains__(self, name: str) -> bool:
        return self._database.execute("SELECT 1 FROM names WHERE name = ?", (name,)).fetchone() is not None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._database.close()


_ADD = "INSERT OR IGNORE INTO names VALUES (?)"
