"""Where each row of the rejects file came from, and why it is there.

The list is kept with the run's records, a page to an object, so that the rejects file itself can be mended and run.
"""

from bytesaw.jobs.base import Context
from bytesaw.jobs.partition.options import Options
from bytesaw.stored import RejectedRow, RejectedRows, encode

PAGE_ROWS = 2_000  # part of the stored format: only a full page can have another after it
_KEY_CHARACTERS = 200


def page_key(job_folder: str, number: int) -> str:
    return f"{job_folder}rejected-rows/{number:06}.json"


class Listing:
    def __init__(self, context: Context[Options], counted_in: str) -> None:
        self._context, self._counted_in = context, counted_in
        self._rows: list[RejectedRow] = []
        self._pages = 0

    def add(self, line: int, byte: int, key: tuple[str, ...] | None, problem: str | None) -> None:
        self._rows.append(RejectedRow(line, byte, "_".join(key)[:_KEY_CHARACTERS] if key else None, problem))
        if len(self._rows) == PAGE_ROWS:
            self.write_page()

    def write_page(self) -> None:
        """Call it at the end too. The last page is the one that is not full, even if that leaves it empty."""
        page = RejectedRows(self._counted_in, self._rows)
        self._context.store.write(page_key(self._context.job_folder, self._pages), encode(page))
        self._rows, self._pages = [], self._pages + 1
