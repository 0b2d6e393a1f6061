"""Deliver a sealed run's announced pieces to SFTP, and announce each. Only what the ledger lacks is sent.

One caller holds all of a run's connections, which is what keeps them under the cap.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property
from itertools import count, islice, tee
from typing import TYPE_CHECKING

from bytesaw import ids, jobs
from bytesaw.delivery.destination import Target
from bytesaw.delivery.ledger import Ledger, Page, batches
from bytesaw.errors import Unreachable
from bytesaw.events import Event, Json, Send, artifact, now
from bytesaw.jobs.base import run_fields
from bytesaw.pipeline import claims, layout, place, runs
from bytesaw.records import Delivery, Fault, Piece, Run, decode, encode
from bytesaw.storage.base import Store

if TYPE_CHECKING:
    from bytesaw.delivery.courier import Courier

_DONE_PAGE = "done"


def deliver(
    store: Store,
    run: Run,
    send: Send,
    out_of_time: Callable[[], bool] = lambda: False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Delivery | None:
    """None means that time ran out and a checkpoint was written: call again."""
    checkpoint = layout.delivery_checkpoint(run.id, run.attempt)
    with ExitStack() as resources:
        call = _Call(store, run, runs.find(store, checkpoint, Delivery) or Delivery(), resources, out_of_time)
        if not call.send_pieces(send, progress):
            store.write(checkpoint, encode(call.report))
            return None
        call.conclude()
    if runs.load_outcome(store, run) is None:
        store.write(layout.delivery(run.id, run.attempt), encode(call.report))
    return call.report


def target_of(run: Run) -> Target:
    assert run.task.deliver is not None
    return Target.of(run.task.deliver, run_fields(run))


def ledger_of(store: Store, run: Run) -> Ledger:
    return Ledger(store, layout.ledger(run.id, target_of(run).id))


def is_owed(store: Store, run: Run) -> bool:
    """Whether the run's destination lacks anything."""
    if run.task.deliver is None:
        return False
    ledger, done_file = ledger_of(store, run), _done_file(store, run)
    return not ledger.complete or (done_file is not None and not ledger.load(_DONE_PAGE).has(done_file))


def _done_file(store: Store, run: Run) -> Piece | None:
    """A run with faults may lack pieces that it should have had, so it is never called done."""
    name = target_of(run).done_file
    if name is None or runs.load_manifest(store, run.id).findings.fault_count:
        return None
    return Piece(name, 0, 0, role="other")


class _Call:
    def __init__(
        self, store: Store, run: Run, report: Delivery, resources: ExitStack, out_of_time: Callable[[], bool]
    ) -> None:
        assert run.task.deliver is not None
        self.store, self.run, self.report, self.destination = store, run, report, run.task.deliver
        self.manifest = runs.load_manifest(store, run.id)
        self.target, self.ledger = target_of(run), ledger_of(store, run)
        self.job = jobs.get(run.task.job)
        self._roles = self.job.delivered_roles(decode(run.task.options, self.job.options))
        self._resources, self._out_of_time = resources, out_of_time
        # Each run lists here what it sends to this folder, so that a later one can tell its leftovers.
        self._series = layout.series(ids.digest(place.series_id(run), self.target.id)[:20])

    def send_pieces(self, send: Send, progress: Callable[[int, int], None]) -> bool:
        report, totals = self.report, self.manifest.totals
        for number, (batch, addresses) in enumerate(islice(self._batches(), report.pages, None)):
            if number and self._out_of_time():
                return False
            page, problems = self._send(f"{report.pages:06}", batch)
            arrived = [piece for piece in batch if page.has(piece)]
            if len(arrived) + len(problems) < len(batch) and not report.stopped:
                return False
            send(self._event(piece, page, addresses[piece]) for piece in arrived)
            self._fail(*problems)
            report.pages += 1
            report.files += len(batch)
            report.delivered += len(arrived)
            report.taken += sum(page.states[piece.name] == "taken" for piece in arrived)
            progress(report.files, totals.pieces.announced + totals.transactions.announced * (len(self._roles) > 1))
        return True

    def conclude(self) -> None:
        report = self.report
        if report.delivered == report.files and not report.stopped and not self.ledger.complete:
            self._retire_leftovers()
            if not report.findings.fault_count and not report.stopped:
                self.ledger.mark_complete()
        if self.ledger.complete and (done_file := _done_file(self.store, self.run)):
            self._fail(*self._send(_DONE_PAGE, [done_file])[1])
        if report.stopped:
            missing = report.files - report.delivered
            self._fail(f"{report.stopped} {missing:,} of {report.files:,} file(s) were not delivered.")

    def _addressed(self) -> Iterator[tuple[Piece, Json]]:
        """Each file to send, with the field by which the API finds it."""
        indexes = count()
        for sealed in runs.load_sealed(self.store, self.manifest):
            for piece in sealed.pieces:
                if piece.role == "piece":
                    yield piece, {"pieceIndex": next(indexes)}
                elif piece.role in self._roles:
                    yield piece, {"transactionId": ids.transaction_id(self.run.id, sealed.entry.item, piece.unit)}

    def _pieces(self) -> Iterator[Piece]:
        return (piece for piece, _ in self._addressed())

    def _batches(self) -> Iterator[tuple[list[Piece], dict[Piece, Json]]]:
        leading, following = tee(self._addressed())
        for batch in batches(piece for piece, _ in leading):
            yield batch, dict(islice(following, len(batch)))

    def _send(self, page_name: str, pieces: list[Piece]) -> tuple[Page, list[str]]:
        page = self.ledger.load(page_name)
        before = sum(map(page.has, pieces))
        if before == len(pieces) or self.report.stopped:
            return page, []

        def save() -> None:
            page.saved_at = now()
            self.ledger.save(page_name, page)

        problems = {}
        try:
            problems = self._courier.send(pieces, page, save)
        except Unreachable as error:
            self.report.stopped = str(error)
        if page_name != _DONE_PAGE:
            self.report.sent += sum(map(page.has, pieces)) - before
        return page, [problems[piece.name] for piece in pieces if piece.name in problems]

    @cached_property
    def _courier(self) -> "Courier":
        """Hired on first need, so that a run with nothing to send needs no server and no secret."""
        from bytesaw.delivery import courier  # slow to import

        hired = self._resources.enter_context(courier.hired(self.store, self.run, self.target, self._out_of_time))
        name = self.target.done_file
        if name and name not in self.ledger.load(_DONE_PAGE).states:
            hired.clear_done_file(name)
        if self.job.numbered and self.store.size(self._series + self.run.id) is None:
            claims.write_list(self.store, self._series + self.run.id, self._pieces())
        return hired

    def _retire_leftovers(self) -> None:
        """A shorter run that replaces a longer one must not leave the longer one's last pieces behind it."""
        overwrite = self.run.task.overwrite or self.destination.overwrite
        if not overwrite or not self.job.numbered or self.manifest.findings.fault_count:
            return
        earlier = [key for key in self.store.keys(self._series) if key != self._series + self.run.id]
        # Hashes keep a million names small. A collision would only leave a file alone.
        current = {hash(piece.name) for piece in self._pieces()} if earlier else set()
        try:
            for key in earlier:
                listed = claims.read_list(self.store, key)
                for batch in batches(piece for piece in listed if hash(piece.name) not in current):
                    self._fail(*self._courier.retire(batch))
                if not self.report.findings.fault_count:
                    self.store.delete(key)
        except Unreachable as error:
            self.report.stopped = str(error)

    def _fail(self, *messages: str) -> None:
        for message in messages:
            self.report.findings.fault(Fault("DELIVERY_FAILURE", message), holds=None)

    @cached_property
    def _media_type(self) -> str:
        return self.job.piece_media_type(decode(self.run.task.options, self.job.options))

    def _event(self, piece: Piece, page: Page, address: Json) -> Event:
        url = self.store.url((self.run.prefix or "") + piece.name)
        media_type = self._media_type if piece.role == "piece" else "application/json"
        taken = page.states[piece.name] == "taken"
        detail = {
            "fileExecutionId": ids.execution_id(self.run.id),
            "processedAt": page.saved_at,
            **address,
            "artifacts": [artifact(media_type, "output", piece.role, url, piece.size)],
            "connection": {"connectionType": "SFTP", "connectionId": self.destination.id or self.target.account.host},
            "delivery": {
                "status": "DELIVERED",
                "message": "The server took it before it was renamed." if taken else "Delivered.",
                "artifactId": piece.name,
                "url": self.target.url(piece.name),
            },
            "idempotencyKey": ids.idempotency_key(self.run.id, "delivered", self.target.id, piece.name),
        }
        return Event(self.run.task.event_source, "file.delivered.v2", detail, (url,))
