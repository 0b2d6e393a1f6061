"""Deliver a sealed run's pieces and acknowledgments, and announce each. Only what a ledger lacks is sent.

One caller holds all of a run's connections, which is what keeps them under the cap.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property
from itertools import islice, tee
from typing import TYPE_CHECKING

from msgspec import Struct, field
from msgspec.structs import replace

from bytesaw import ids, jobs, limits
from bytesaw.delivery.destination import NoLogin, Target
from bytesaw.delivery.ledger import Page, batches
from bytesaw.errors import DamagedRecord, Unreachable
from bytesaw.events import Event, EventType, Json, Send, artifact, now
from bytesaw.findings import Fault, Findings
from bytesaw.pipeline import layout, runs
from bytesaw.pipeline.delivery_state import (
    DONE_PAGE,
    Recipient,
    clear_owed,
    is_settled,
    name_of_page,
    page_or_empty,
    recipients,
    with_owed_destination,
)
from bytesaw.pipeline.newer_runs import NewerRuns
from bytesaw.pipeline.series import Series
from bytesaw.stored import Delivery, Destination, Owed, Piece, Placement, Run, decode, encode
from bytesaw.stores.base import Store

if TYPE_CHECKING:
    from bytesaw.delivery.sender import Sender

LoginFailures = dict[Destination, str]  # why logging in failed
OWED_NAMES = 20


class _Checkpoint(Struct):
    finished: list[Delivery] = []  # one for each recipient so far
    current: Delivery = field(default_factory=Delivery)
    version: int = 1


def deliver(
    store: Store,
    run: Run,
    send: Send,
    out_of_time: Callable[[], bool] = lambda: False,
    progress: Callable[[int, int], None] = lambda done, total: None,
    unreachable: LoginFailures | None = None,
) -> Delivery | None:
    """None means that time ran out and a checkpoint was written: call again.

    Runs that share `unreachable` try a failing login once between them, since each try is slow or may lock the account.
    """
    key = layout.delivery_checkpoint(run.id, run.attempt)
    checkpoint = runs.find_sound(store, key, _Checkpoint) or _Checkpoint()
    unreachable = {} if unreachable is None else unreachable
    for number, recipient in enumerate(recipients(store, run)[len(checkpoint.finished) :]):
        with ExitStack() as resources:
            deliverer = _Deliverer(recipient, checkpoint.current, resources, out_of_time, unreachable)
            if (number and out_of_time()) or not deliverer.send_pieces(send, progress):
                store.write(key, encode(checkpoint))
                return None
            deliverer.conclude()
        checkpoint = _Checkpoint([*checkpoint.finished, checkpoint.current])
    report = _total(checkpoint.finished)
    if runs.load_outcome(store, run) is None:
        store.write(layout.delivery(run.id, run.attempt), encode(report))
    if (
        run.placement is Placement.STAGED
        and not report.findings.fault_count
        and with_owed_destination(store, run) == run
    ):
        clear_owed(store, run.id)
    return report


def file_count(recipient: Recipient) -> int:
    if not recipient.takes_pieces:
        return sum(1 for _ in recipient.files())
    task, totals = recipient.run.task, recipient.manifest.totals
    job = jobs.get(task.job)
    roles = job.delivered_roles(decode(task.options, job.options))
    return totals.pieces.announced + totals.transactions.announced * (len(roles) > 1)


def _total(reports: list[Delivery]) -> Delivery:
    faults = [fault for report in reports for fault in report.findings.faults][: limits.LISTED_FAULTS]
    return Delivery(
        pages=sum(report.pages for report in reports),
        files=sum(report.files for report in reports),
        delivered=sum(report.delivered for report in reports),
        sent=sum(report.sent for report in reports),
        stopped=next((report.stopped for report in reports if report.stopped), None),
        findings=Findings(faults=faults, fault_count=sum(report.findings.fault_count for report in reports)),
    )


def _login_of(destination: Destination, target: Target) -> Destination:
    """The destination without what has no bearing on logging in."""
    return replace(destination, url=target.account.url("/"), done_file=None, direct=False, overwrite=False)


class _Deliverer:
    """Carries a delivery on from where `report` says that it has got to, and keeps `report` up to date."""

    def __init__(
        self,
        recipient: Recipient,
        report: Delivery,
        resources: ExitStack,
        out_of_time: Callable[[], bool],
        unreachable: LoginFailures,
    ) -> None:
        store, run = recipient.store, recipient.run
        self.store, self.run, self.report, self.recipient = store, run, report, recipient
        self.destination, self.manifest = recipient.destination, recipient.manifest
        self.target, self.ledger = recipient.target, recipient.ledger
        self.job = jobs.get(run.task.job)
        self._options = decode(run.task.options, self.job.options)
        # Each acknowledgment stands alone, so an earlier one is never stale.
        self._numbered = self.job.numbered and recipient.takes_pieces
        self._resources, self._out_of_time = resources, out_of_time
        self._overwrite = run.task.overwrite or self.destination.overwrite
        self._newer = NewerRuns(store, run, recipient.id)
        self._unreachable, self._login = unreachable, _login_of(self.destination, self.target)
        # Each run lists here what it sends to this folder, so that a later one can tell its leftovers.
        self._series = Series(store, run, self.target.id)

    def send_pieces(self, send: Send, progress: Callable[[int, int], None]) -> bool:
        report = self.report
        for number, (batch, addresses) in enumerate(islice(self._batches(), report.pages, None)):
            if number and self._out_of_time():
                return False
            page, problems = self._send(name_of_page(report.pages), batch)
            arrived = [piece for piece in batch if page.has(piece)]
            if len(arrived) + len(problems) < len(batch) and not report.stopped:
                return False
            send(self._event(piece, page, addresses[piece]) for piece in arrived)
            self._fail(*problems)
            report.pages += 1
            report.files += len(batch)
            report.delivered += len(arrived)
            if len(arrived) < len(batch):
                owed = (each.name for each in batch if not page.has(each))
                report.owed_names += islice(owed, OWED_NAMES - len(report.owed_names))
            progress(report.files, self._file_count)
        return True

    @cached_property
    def _file_count(self) -> int:
        return file_count(self.recipient)

    def conclude(self) -> None:
        report = self.report
        if self._is_whole() and not self.ledger.complete:
            self._remove_stale()
            if self._is_whole():
                self.ledger.mark_complete()
        if self._is_whole() and (done_file := self.recipient.done_file()):
            self._fail(*self._send(DONE_PAGE, [done_file])[1])
        missing = report.files - report.delivered
        if report.stopped:
            self._fail(f"{report.stopped} {missing:,} of {report.files:,} file(s) were not delivered.")
        if not self._is_whole():  # so that the API need not read a large run's whole ledger
            self.store.write(
                layout.still_owed(self.run.id, self.recipient.id), encode(Owed(missing, report.owed_names))
            )

    def _is_whole(self) -> bool:
        report = self.report
        return report.delivered == report.files and not report.stopped and not report.findings.fault_count

    def _pieces(self) -> Iterator[Piece]:
        return (piece for piece, _ in self.recipient.files())

    def _batches(self) -> Iterator[tuple[list[Piece], dict[Piece, Json]]]:
        leading, following = tee(self.recipient.files())
        for batch in batches(piece for piece, _ in leading):
            yield batch, dict(islice(following, len(batch)))

    def _send(self, page_name: str, pieces: list[Piece]) -> tuple[Page, list[str]]:
        try:
            page = page_or_empty(self.ledger, page_name) if self._overwrite else self.ledger.load(page_name)
        except DamagedRecord:
            cause = f"{self.ledger.key(page_name)} is damaged"
            remedy = "Pass --overwrite to send it again."
            return Page(), [f"{cause}, so {piece.name} is not known to be delivered. {remedy}" for piece in pieces]
        before = sum(map(page.has, pieces))
        if is_settled(page, pieces) or self.report.stopped:
            return page, []

        def save() -> None:
            page.saved_at = now()
            self.ledger.save(page_name, page)

        problems = {}
        try:
            problems = self._sender.send(pieces, page_name, page, save)
        except Unreachable as error:
            self._stop(error)
        if page_name != DONE_PAGE:
            self.report.sent += sum(map(page.has, pieces)) - before
        return page, [problems[piece.name] for piece in pieces if piece.name in problems]

    @cached_property
    def _sender(self) -> "Sender":
        """Connects on first need, so that a run with nothing to send needs no server and no secret."""
        from bytesaw.delivery import sender  # slow to import
        from bytesaw.delivery.contents import Contents

        if self._login in self._unreachable:
            raise NoLogin(self._unreachable[self._login])
        contents = Contents(self.store, self._key_of)
        connected = self._resources.enter_context(
            sender.opened(self.run, self.destination, self.target, contents, self._out_of_time, self._newer.has_sent)
        )
        if self._numbered and self._newer.has_sent_any():
            # Numbered pieces are read as a set, so the last ones of this run would pass for part of the newer one.
            for batch in batches(self.recipient.undelivered()):
                connected.check_collected(piece.name for piece in batch if self._newer.has_sent(piece.name))
        name = self.target.done_file
        if name and name not in page_or_empty(self.ledger, DONE_PAGE).states:
            connected.clear_done_file(name)
        if self._numbered and not self._series.has_joined():
            self._series.join(self._pieces())
        return connected

    def _key_of(self, piece: Piece) -> str:
        if self._has_kept and self.store.size(kept := layout.kept_piece(self.run.id, piece.name)) is not None:
            return kept
        return self.run.piece_key(piece.name)

    @cached_property
    def _has_kept(self) -> bool:
        return self.run.placement is Placement.STAGED and any(self.store.keys(layout.kept(self.run.id)))

    def _remove_stale(self) -> None:
        """A shorter run that replaces a longer one must not leave the longer one's last pieces behind it."""
        if not self._overwrite or not self._numbered or self.manifest.is_partial:
            return
        earlier = [run_id for run_id in self._series.other_runs() if run_id not in self._newer.run_ids]
        stale = self._series.stale(earlier, self._pieces())
        try:
            for batch in batches(piece for piece in stale if not self._newer.has_sent(piece.name)):
                self._fail(*self._sender.retire(batch))
            if not self.report.findings.fault_count:
                for run_id in earlier:
                    self._series.drop(run_id)
        except Unreachable as error:
            self._stop(error)

    def _stop(self, error: Unreachable) -> None:
        self.report.stopped = str(error)
        if isinstance(error, NoLogin):
            self._unreachable[self._login] = str(error)

    def _fail(self, *messages: str) -> None:
        for message in messages:
            self.report.findings.fault(Fault("DELIVERY_FAILURE", message), holds=None)

    @cached_property
    def _media_types(self) -> dict[str, str]:
        return {"piece": self.job.piece_media_type(self._options), "acknowledgment": self.job.media_type}

    def _event(self, piece: Piece, page: Page, address: Json) -> Event:
        url = self.store.url(self.run.piece_key(piece.name))
        account = self.target.account
        media_type = self._media_types.get(piece.role, "application/json")
        detail = {
            "fileExecutionId": ids.execution_id(self.run.id),
            "processedAt": page.saved_at,
            **address,
            "artifacts": [artifact(media_type, "output", piece.role, url, piece.size)],
            "connection": {
                "connectionType": account.scheme.upper(),
                "connectionId": self.destination.id or account.host,
            },
            "delivery": {
                "status": "DELIVERED",
                "message": "Delivered.",
                "artifactId": piece.name,
                "url": self.target.url(piece.name),
            },
            "idempotencyKey": ids.idempotency_key(self.run.id, "delivered", self.target.id, piece.name),
        }
        return Event(self.run.task.event_source, EventType.FILE_DELIVERED, detail, (url,))
