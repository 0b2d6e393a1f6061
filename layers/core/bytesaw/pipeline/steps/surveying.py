"""The survey: windows of a large source are summed up in parallel, so that the scan has only their seams to read."""

from collections import deque
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, ExitStack
from typing import Literal

from msgspec import DecodeError, Raw, Struct, msgpack

from bytesaw import checksum, jobs, limits
from bytesaw.pipeline import layout, runs
from bytesaw.reader import Reader
from bytesaw.sources import local_file
from bytesaw.stored import Placement, Run, Source, decode, encode
from bytesaw.stores.base import Store

_PAST_A_SEAM = 4 * limits.KB  # a scan looks a little further than it goes


class Windows(Struct, frozen=True):
    source: Source  # the run's, or a plain copy of it
    encoding: str
    size: int
    attempt: int
    version: Literal[1] = 1

    @property
    def count(self) -> int:
        return -(-self.source.size // self.size)


class _Summary(Struct, frozen=True):
    """Stored as MessagePack, after its CRC-32."""

    detail: bytes
    seams: list[tuple[int, bytes]]  # by offset. They come with the summary, which saves the scan a request for each.
    digest: str  # of the blocks that start in the window, where the job needs one
    version: Literal[1] = 1


def open_windows(store: Store, run: Run, source: Source, encoding: str) -> Windows | None:
    """None if the source is better scanned straight through."""
    job = jobs.get(run.task.job)
    size = max(min(run.task.range_size or limits.WINDOW_BYTES, limits.WINDOW_BYTES), source.size // limits.RANGES)
    windows = Windows(source, encoding, size, run.attempt)
    if windows.count <= 2 or not job.can_survey(decode(run.task.options, job.options)):
        return None
    store.write(layout.map_input(run.id, "survey"), encode(list(range(windows.count))))
    store.write(layout.windows(run.id), encode(windows))
    return windows


def unsurveyed(store: Store, run_id: str) -> list[int]:
    if not (windows := runs.find_sound(store, layout.windows(run_id), Windows)):
        return []
    done = set(store.keys(layout.summaries(run_id, windows.attempt)))
    return [number for number in range(windows.count) if layout.summary(run_id, windows.attempt, number) not in done]


def survey(store: Store, run_id: str, window: int) -> None:
    """Does nothing if the windows have gone from scratch, since the scan then opens them again."""
    if windows := runs.find_sound(store, layout.windows(run_id), Windows):
        data = msgpack.encode(_summarize(store, runs.load_run(store, run_id), windows, window))
        store.write(layout.summary(run_id, windows.attempt, window), checksum.crc32(data).to_bytes(4) + data)


def _summarize(store: Store, run: Run, windows: Windows, window: int) -> _Summary:
    job, context = jobs.get(run.task.job), runs.context(store, run, windows.source, windows.encoding)
    start, end = window * windows.size, min((window + 1) * windows.size, windows.source.size)
    with context.source.expecting(start, end):
        found = job.survey(context, start, end)
        seams = [(at, context.source.read(at, to)) for at, to in _seams(found.spared, start, end)]
    digest = ""
    if needs_digest(run, windows.source):
        first, last = (offset + -offset % checksum.DIGEST_BLOCK for offset in (start, end))
        with context.source.expecting(first, last):
            for offset in range(first, min(last, windows.source.size), limits.MB):
                digest = checksum.add_to_digest(
                    digest, offset, context.source.read(offset, min(offset + limits.MB, last))
                )
    return _Summary(encode(found.summary), seams, digest)


def _decode_sound(data: bytes) -> _Summary | None:
    body = memoryview(data)[4:]
    try:
        return msgpack.decode(body, type=_Summary) if checksum.crc32(body).to_bytes(4) == data[:4] else None
    except DecodeError:
        return None


def needs_digest(run: Run, source: Source) -> bool:
    """To claim a whole source as gone out, or to tell a local file from another of its size and time."""
    is_original = source.url == run.source.url
    if is_original and run.source.digest is not None:
        return False
    is_identified_by_it = is_original and run.placement is Placement.STAGED and local_file.is_local(source)
    return is_identified_by_it or jobs.get(run.task.job).is_one_unit


def _seams(spared: list[tuple[int, int]], start: int, end: int) -> list[tuple[int, int]]:
    edges = [start, *(edge for span in spared for edge in span), end]
    seams = [(at, to + _PAST_A_SEAM) for at, to in zip(edges[::2], edges[1::2], strict=True) if at < to]
    return seams if spared and sum(to - at for at, to in seams) <= limits.SEAM_BYTES else []


class Surveyed(Reader):
    """A source with its summaries. What the seams of those that have been taken do not have, it reads."""

    def __init__(self, store: Store, run: Run, windows: Windows, source: Reader) -> None:
        self._store, self._run, self._windows, self._source = store, run, windows, source
        self.size = source.size
        self._seams: deque[tuple[int, bytes]] = deque()
        self._digests: dict[int, str] = {}
        self._reads = ExitStack()

    def summaries(self, offset: int) -> Iterator[Raw]:
        for summary in self._read(range(offset // self._windows.size, self._windows.count)):
            self._seams += summary.seams
            yield Raw(summary.detail)

    def digest(self) -> str:
        with self.reading():
            for _ in self._read([number for number in range(self._windows.count) if number not in self._digests]):
                pass
        return checksum.join_digests(self._digests.values())

    def _read(self, numbers: range | list[int]) -> Iterator[_Summary]:
        """A summary that is damaged or has gone is made again."""
        keys = [layout.summary(self._run.id, self._windows.attempt, number) for number in numbers]
        stored = self._read_ahead(keys)
        for index, number in enumerate(numbers):
            try:
                summary = _decode_sound(next(stored))
            except FileNotFoundError:
                summary, stored = None, self._read_ahead(keys[index + 1 :])
            summary = summary or _summarize(self._store, self._run, self._windows, number)
            self._digests[number] = summary.digest
            yield summary

    def _read_ahead(self, keys: list[str]) -> Iterator[bytes]:
        stored = iter(self._store.read_many(keys))
        if isinstance(stored, Generator):
            self._reads.callback(stored.close)
        return stored

    def reading(self) -> AbstractContextManager[object]:
        """Ends the reads that a scan leaves under way. The garbage collector can deadlock if it has to."""
        return self._reads

    def expecting(self, start: int, end: int) -> AbstractContextManager[None]:
        return self._source.expecting(start, end)

    def chunks(self, start: int, end: int) -> Iterator[bytes]:
        end, seams = min(end, self.size), self._seams
        while seams and seams[0][0] + len(seams[0][1]) < start - limits.SEAM_BYTES:
            seams.popleft()
        for at, data in tuple(seams):
            if at <= start < min(at + len(data), end):
                yield (chunk := data[start - at : end - at])
                start += len(chunk)
        if start < end:
            yield from self._source.chunks(start, end)
