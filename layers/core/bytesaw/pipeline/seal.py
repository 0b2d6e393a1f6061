"""The seal: check that the receipts account for the whole source, then write the manifest.

An event cannot be recalled, so nothing is announced or delivered before this.
"""

from msgspec.structs import replace

from bytesaw import __version__, checksum
from bytesaw.events import now
from bytesaw.pipeline import feed, holds, layout, runs
from bytesaw.records import (
    Entry,
    Findings,
    Manifest,
    Plan,
    Receipt,
    Run,
    Tally,
    Totals,
    Units,
    decode,
    encode,
)
from bytesaw.storage.base import Store


class Unbalanced(Exception):
    """The receipts do not account for the source. This is a defect in bytesaw, or a damaged store."""


def seal(store: Store, run_id: str) -> Manifest:
    manifest = runs.find(store, layout.manifest(run_id), Manifest)
    if manifest is None:
        run = runs.load_run(store, run_id)
        plan = runs.load_plan(store, run_id)
        manifest = _add_up(store, run, plan, [])
        if manifest.findings.holds:
            # A late fault holds back pieces of earlier receipts, which the first pass counted.
            manifest = _add_up(store, run, plan, manifest.findings.holds)
        if not store.create(layout.manifest(run_id), encode(manifest)):
            manifest = runs.load_manifest(store, run_id)
    if manifest.run.prefix is not None:
        store.write(layout.items(run_id, "publish"), encode(_to_publish(manifest)))
        feed.append(store, manifest)
    return manifest


def _to_publish(manifest: Manifest) -> list[int]:
    """The work items with pieces to announce or, if held back, to delete. Each costs a child execution."""
    items = [entry.item for entry in manifest.receipts if entry.files or manifest.findings.holds]
    return items or [0]  # so that the Map never depends on how an empty list is read


def _add_up(store: Store, run: Run, plan: Plan, known_holds: list[Units]) -> Manifest:
    findings = Findings()
    entries = []
    position = written = pieces = transactions = size = 0
    for data in store.read_many(layout.receipt(run.id, item) for item in range(plan.ranges + plan.buckets)):
        receipt = decode(data, Receipt)
        if receipt.start != position:
            raise Unbalanced(f"Range {receipt.item} starts at byte {receipt.start:,}, not {position:,}.")
        position = receipt.end
        findings.add(receipt.findings)
        findings.holds += holds.shared(receipt)
        kept = holds.announced(receipt, known_holds)
        entries.append(Entry(receipt.item, checksum.crc32(data), len(kept), pieces, transactions))
        written += sum(piece.records for piece in kept)
        size += sum(piece.size for piece in kept)
        pieces += sum(piece.role == "piece" for piece in kept)
        transactions += sum(piece.role == "transaction" for piece in kept)
    if position != plan.source.size:
        raise Unbalanced(f"The ranges end at byte {position:,} of {plan.source.size:,}.")

    counts = findings.counts
    rest = counts.read - written - counts.filtered
    held = Totals(Tally(transactions, counts.transactions - transactions), Tally(pieces, counts.pieces - pieces))
    if not findings.holds and not findings.fault_count and (rest != counts.rejected or held.pieces.held_back):
        raise Unbalanced(f"{written:,} records in {pieces:,} pieces do not account for {counts}.")
    findings.counts = replace(counts, written=written, rejected=rest)
    findings.holds = holds.merged(findings.holds)
    return Manifest(
        bytesaw=__version__,
        run=run,
        sealed_at=now(),
        findings=findings,
        totals=held,
        output_bytes=size,
        receipts=entries,
    )
