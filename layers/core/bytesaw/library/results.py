"""What the functions give back, and the exception that carries it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from bytesaw import stores
from bytesaw.batch import Handled, Status
from bytesaw.errors import Error
from bytesaw.findings import Counts, Fault, WarningCount, and_more
from bytesaw.pipeline import runs
from bytesaw.pipeline.local.runner import why_failed
from bytesaw.stores.folder import FolderStore


@dataclass(frozen=True)
class Piece:
    name: str  # within DEST
    url: str
    path: Path | None  # None on S3
    size: int
    records: int  # segments of an X12 or JSON piece, and otherwise lines or rows
    key: str | tuple[str, ...] | None  # of a partition


@dataclass(frozen=True)
class RunResult:
    """What became of one source."""

    source: str
    status: str  # "done", "already done", "still changing" or "failed"
    id: str | None = None
    counts: Counts = field(default_factory=Counts)
    warnings: tuple[WarningCount, ...] = ()
    faults: tuple[Fault, ...] = ()  # the first of them
    fault_count: int = 0
    _dest: str | None = field(default=None, repr=False)  # None if no piece was put in place

    @classmethod
    def of(cls, file: Handled, dest: str | None) -> Self:
        if error := file.error:
            fault = Fault("FAILED_TO_TRANSLATE", why_failed(error))
            return cls(file.name, file.status.value, faults=(fault,), fault_count=1)
        if file.result is None:
            return cls(file.name, file.status.value)
        outcome, manifest = file.result.outcome, file.result.manifest
        return cls(
            file.name,
            file.status.value,
            file.result.run.id,
            manifest.findings.counts if manifest else Counts(),
            tuple(manifest.findings.warnings.values()) if manifest else (),
            tuple(outcome.faults),
            outcome.fault_count,
            dest if manifest else None,
        )

    @property
    def pieces(self) -> Iterator[Piece]:
        """Those that went out, read from DEST's records each time."""
        if self._dest is None or self.id is None:
            return
        store = stores.open_store(self._dest)
        for sealed in runs.load_sealed(store, runs.load_manifest(store, self.id)):
            for piece in sealed.pieces:
                if piece.role == "piece":
                    path = store.root / sealed.key(piece) if isinstance(store, FolderStore) else None
                    yield Piece(
                        piece.name, sealed.url(piece), path, piece.size, piece.items or piece.records, piece.key
                    )


@dataclass(frozen=True)
class Result:
    """What became of every source, in order."""

    runs: tuple[RunResult, ...]

    @property
    def counts(self) -> Counts:
        return sum((run.counts for run in self.runs), Counts())

    @property
    def pieces(self) -> Iterator[Piece]:
        return (piece for run in self.runs for piece in run.pieces)

    @property
    def warnings(self) -> list[WarningCount]:
        return [warning for run in self.runs for warning in run.warnings]

    @property
    def faults(self) -> list[Fault]:
        return [fault for run in self.runs for fault in run.faults]

    @property
    def failed(self) -> bool:
        return any(run.status == Status.FAILED.value for run in self.runs)


class RunFailed(Error):
    """A source had a fault. What was sound has gone out, and `result` tells of both."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        first = next(run for run in self.result.runs if run.faults)
        more = and_more(sum(run.fault_count for run in self.result.runs))
        return f"{first.source}: {first.faults[0].message}{more}"
