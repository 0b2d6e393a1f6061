"""The seal: check that the receipts account for the whole source, then write the manifest.

An event cannot be recalled, so nothing is announced or delivered before this.
"""

from collections.abc import Iterator

from bytesaw import __version__, checksum, jobs, names
from bytesaw.errors import LostWork
from bytesaw.events import now
from bytesaw.findings import EVERYTHING, Fault, Units
from bytesaw.pipeline import feed, holds, layout, runs
from bytesaw.pipeline.balance import Balance
from bytesaw.pipeline.name_set import NameSet
from bytesaw.sources import local_file
from bytesaw.stored import Entry, Manifest, Placement, Plan, Receipt, Run, decode, decode_stored, encode
from bytesaw.stores.base import Store


def seal(store: Store, run_id: str) -> Manifest:
    manifest = runs.find(store, layout.manifest(run_id), Manifest)
    if manifest is None:
        run = runs.load_run(store, run_id)
        if local_file.is_local(run.source):
            local_file.check_unchanged(run.source)  # it may have grown since it was last read
        manifest = _manifest(store, run, runs.load_plan(store, run_id))
        store.sync()  # the manifest vouches for the pieces and receipts
        if not store.create(layout.manifest(run_id), encode(manifest)):
            manifest = runs.load_manifest(store, run_id)
    if manifest.run.placement is Placement.IN_PLACE:
        store.write(layout.map_input(run_id, "publish"), encode(_to_publish(manifest)))
        feed.append(store, manifest)
    return manifest


def _to_publish(manifest: Manifest) -> list[int]:
    """The ranges with pieces to announce or, if held back, to delete. Each costs a child execution."""
    range_numbers = [entry.range_number for entry in manifest.receipts if entry.files or manifest.findings.holds]
    return range_numbers or [0]  # so that the Map never depends on how an empty list is read


def _manifest(store: Store, run: Run, plan: Plan) -> Manifest:
    balance, entries = _add_up(store, run, plan, [])
    if clash := _shared_name(store, run, plan):
        balance.findings.holds.append(EVERYTHING)
    if shared_holds := holds.merged(balance.findings.holds):
        # A late fault holds back pieces of earlier receipts, which the first pass counted.
        balance, entries = _add_up(store, run, plan, shared_holds)
    if balance.problem:
        raise LostWork(balance.problem)
    if balance.position != plan.source.size:
        raise LostWork(f"The ranges end at byte {balance.position:,} of {plan.source.size:,}.")
    findings, totals = balance.findings, balance.totals
    findings.counts, findings.holds = balance.counts, shared_holds
    findings.sort_warnings()
    if clash:
        findings.fault(clash, holds=None)
    return Manifest(
        bytesaw=__version__,
        run=run,
        sealed_at=now(),
        findings=findings,
        totals=totals,
        output_bytes=balance.size,
        receipts=entries,
    )


def _add_up(store: Store, run: Run, plan: Plan, shared_holds: list[Units]) -> tuple[Balance, list[Entry]]:
    balance, entries = Balance(shared_holds), []
    for receipt, crc32 in _receipts(store, run, plan):
        before = balance.pieces, balance.transactions, *balance.carried_into(receipt)
        entries.append(Entry(receipt.range_number, crc32, len(balance.add(receipt)), *before))
    return balance, entries


def _shared_name(store: Store, run: Run, plan: Plan) -> Fault | None:
    """A job gives each piece a value of its own for the name. Only padding or shortening can make two alike."""
    job = jobs.get(run.task.job)
    template = job.name_template(decode(run.task.options, job.options))
    if not names.reshapes(template):
        return None
    with NameSet() as taken:
        for receipt, _ in _receipts(store, run, plan):
            for piece in receipt.pieces:
                if not taken.add(names.folded(piece.name)):
                    remedy = "Change --name so that it has the whole value, neither padded nor shortened."
                    return Fault("FAILED_TO_TRANSLATE", f"Two pieces would share the name {piece.name}. {remedy}")
    return None


def _receipts(store: Store, run: Run, plan: Plan) -> Iterator[tuple[Receipt, int]]:
    keys = [layout.receipt(run.id, range_number) for range_number in range(plan.ranges + plan.buckets)]
    for key, data in zip(keys, store.read_many(keys), strict=True):
        yield decode_stored(key, data, Receipt), checksum.crc32(data)
