"""What the surveys of flat files share. A stretch is whole records, summed up by the scan's own code.

Where records end depends only on where the first starts. So if the scan arrives at a stretch's start, the stretch is
true. One that came of a wrong guess is never arrived at.
"""

from collections.abc import Iterator
from typing import Generic, TypeVar

from msgspec import Raw, Struct

from bytesaw.jobs.base import Survey
from bytesaw.stored import decode

GUESSES = 4  # in one window. A wrong one may read as far as the longest record.


class Stretch(Struct, frozen=True, array_like=True):
    start: int
    end: int


S = TypeVar("S", bound=Stretch)


def survey_of(stretches: Iterator[S]) -> Survey:
    found = list(stretches)
    return Survey(found, [(stretch.start, stretch.end) for stretch in found])


class Ahead(Generic[S]):
    """The stretches that the scan has not yet passed."""

    def __init__(self, summaries: Iterator[Raw], kind: type[list[S]]) -> None:
        self._rest = (stretch for summary in summaries for stretch in decode(summary, kind))
        self._next: S | None = None

    def first_from(self, offset: int) -> S | None:
        if not self._next or self._next.start < offset:
            self._next = next((stretch for stretch in self._rest if stretch.start >= offset), None)
        return self._next
