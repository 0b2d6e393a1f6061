"""The seal: check that the receipts account for the whole source, then write the manifest.

An event cannot be recalled, so nothing is announced or delivered before this.
"""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from bytesaw import __version__, checksum, jobs, names
from bytesaw.errors import LostWork
from bytesaw.events import now
from bytesaw.findings import EVERYTHING, Fault, Reason, Units
from bytesaw.jobs.base import Ending, Identity, Verdicts
from bytesaw.pipeline import duplicates, feed, holds, layout, runs
from bytesaw.pipeline.balance import Balance
from bytesaw.pipeline.duplicates import Again
from bytesaw.pipeline.name_set import NameSet
from bytesaw.pipeline.steps import amending, processing
from bytesaw.sources import local_file
from bytesaw.stored import Duplicate, Entry, Manifest, Placement, Plan, Receipt, Run, decode, decode_stored, encode
from bytesaw.stores.base import Store

_AGAIN = {
    Again.REUSED: (
        "REUSED_CONTROL_NUMBER",
        "An interchange has an ISA13 that other content has gone out under."
        " If it is a corrected resend, items that went out then go out again",
    ),
    Again.CHANGED: (
        "CHANGED_RESEND",
        "An interchange has come again, with a transaction that has changed since it went out."
        " Items that went out then go out again",
    ),
    Again.OTHER_SETTINGS: (
        "SENT_UNDER_OTHER_SETTINGS",
        "A transaction has gone out before under other settings, such as another --name. It goes out again",
    ),
}


def seal(store: Store, run_id: str) -> Manifest:
    run, manifest = runs.load_run(store, run_id), runs.find(store, layout.manifest(run_id), Manifest)
    if manifest is None:
        if local_file.is_local(run.source):
            local_file.check_unchanged(run.source)  # it may have grown since it was last read
        manifest = _manifest(store, run, runs.load_plan(store, run_id))
        store.sync()  # the manifest vouches for the pieces and receipts
        if not store.create(layout.manifest(run_id), encode(manifest)):
            manifest = runs.load_manifest(store, run_id)
    elif _answers_are_stale(store, run, manifest):
        manifest = _manifest(store, run, runs.load_plan(store, run_id))
        store.sync()
        store.write(layout.manifest(run_id), encode(manifest))
    elif _claims_have_lapsed(store, run, manifest):
        manifest = _claimed_again(store, run, manifest)
    if manifest.run.placement is Placement.IN_PLACE:
        store.write(layout.map_input(run_id, "publish"), encode(_to_publish(manifest)))
        feed.append(store, manifest)
    return manifest


def _to_publish(manifest: Manifest) -> list[int]:
    """The ranges with pieces to announce or, if held back, to delete. Each costs a child execution."""
    withholds = bool(manifest.withheld)
    range_numbers = [entry.range_number for entry in manifest.receipts if entry.files or withholds]
    return range_numbers or [0]  # so that the Map never depends on how an empty list is read


def _manifest(store: Store, run: Run, plan: Plan) -> Manifest:
    count = plan.ranges + plan.buckets
    balance, entries = _add_up(store, run, count, [], [])
    if clash := _shared_name(store, run, count):
        balance.findings.holds.append(EVERYTHING)
    if shared_holds := holds.merged(balance.findings.holds):
        # A late fault holds back pieces of earlier receipts, which the first pass counted.
        balance, entries = _add_up(store, run, count, shared_holds, [])
    if balance.problem:
        raise LostWork(balance.problem)
    if balance.position != plan.source.size:
        raise LostWork(f"The ranges end at byte {balance.position:,} of {plan.source.size:,}.")

    checked = duplicates.Checked([], [])
    if balance.pieces or balance.transactions or balance.has_shares:
        checked = _claim(store, run, plan.digest, _verdicts(store, run, count, shared_holds))
    if concludes := runs.concludes(run):
        held = _held(store, run, plan.digest, count, shared_holds)
        sent = duplicates.gone_out(store, run, held) if run.task.holds_duplicates else []
        processing.conclude(store, run, plan, Ending(partial(_verdicts, store, run, count, shared_holds), sent))
    withheld = shared_holds + [(each.first, each.end) for each in checked.duplicates]
    is_amended = balance.has_shares and amending.amend(store, run, _verdicts(store, run, count, withheld))
    if concludes or checked.duplicates or is_amended:
        balance, entries = _add_up(store, run, count + concludes, shared_holds, checked.duplicates)

    findings, totals = balance.findings, balance.totals
    findings.counts, findings.holds = balance.counts, shared_holds
    for again, byte in checked.again:
        findings.warn(*_AGAIN[again], byte)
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
        duplicates=checked.duplicates,
        digest=plan.digest,
        claims_units=True,
    )


def _claim(store: Store, run: Run, digest: str | None, verdicts: Iterator[Verdicts]) -> duplicates.Checked:
    job = jobs.get(run.task.job)
    sound = (
        each for receipt, is_held in verdicts for each in job.identities(run, digest, receipt) if not is_held(each.unit)
    )
    checked = duplicates.check(store, run, sound)
    if run.task.holds_duplicates:
        return checked
    return duplicates.Checked([], [each for each in checked.again if each[0] is not Again.OTHER_SETTINGS])


def _held(store: Store, run: Run, digest: str | None, count: int, shared_holds: list[Units]) -> Iterator[Identity]:
    """The units that a fault holds back, in order, with those that the scan refused and so are in no piece."""
    job = jobs.get(run.task.job)
    for receipt, is_held in _verdicts(store, run, count, shared_holds):
        if receipt.findings.holds or shared_holds:
            held = [each for each in job.identities(run, digest, receipt) if is_held(each.unit)]
            for each in receipt.findings.broken:
                if each.identity and each.unit is not None:
                    held.append(Identity(each.unit, *each.identity, settings=""))
            yield from sorted(held)


def _died_after_the_seal(store: Store, run: Run, manifest: Manifest) -> bool:
    """Whether the attempt that sealed the run died before it announced anything, so that a resend may have gone out."""
    is_later = run.placement is Placement.STAGED or run.attempt > manifest.run.attempt
    return is_later and not duplicates.is_announced(store, run.id) and not runs.load_outcome(store, run)


def _answers_are_stale(store: Store, run: Run, manifest: Manifest) -> bool:
    """Whether something that the run holds back has gone out, which its acknowledgments may not know."""
    if not (runs.concludes(run) and _died_after_the_seal(store, run, manifest)):
        return False
    held = _held(store, run, manifest.digest, len(manifest.receipts), manifest.findings.holds)
    return bool(duplicates.gone_out(store, run, held))


def _claims_have_lapsed(store: Store, run: Run, manifest: Manifest) -> bool:
    return manifest.claims_units and manifest.totals.any_announced and _died_after_the_seal(store, run, manifest)


def _claimed_again(store: Store, run: Run, manifest: Manifest) -> Manifest:
    count, shared_holds = len(manifest.receipts), manifest.findings.holds
    verdicts = _verdicts(store, run, count, manifest.withheld)
    if not (more := _claim(store, run, manifest.digest, verdicts).duplicates):
        return manifest
    every = sorted(manifest.duplicates + more, key=lambda each: each.first)
    amending.amend(store, run, _verdicts(store, run, count, replace(manifest, duplicates=every).withheld))
    balance, entries = _add_up(store, run, count, shared_holds, every)
    findings = replace(balance.findings, counts=balance.counts, holds=shared_holds, warnings=manifest.findings.warnings)
    manifest = replace(
        manifest,
        findings=findings,
        totals=balance.totals,
        output_bytes=balance.size,
        receipts=entries,
        duplicates=every,
    )
    store.write(layout.manifest(run.id), encode(manifest))
    return manifest


def _add_up(
    store: Store, run: Run, count: int, shared_holds: list[Units], again: list[Duplicate]
) -> tuple[Balance, list[Entry]]:
    balance, entries = Balance(shared_holds, again), []
    for receipt, crc32 in _receipts(store, run, count):
        before = balance.pieces, balance.transactions, *balance.carried_into(receipt)
        entries.append(Entry(receipt.range_number, crc32, len(balance.add(receipt)), *before, _for_others(receipt)))
    return balance, entries


def _for_others(receipt: Receipt) -> tuple[Reason, ...]:
    """At most one for each level of envelope, and one for a unit that goes on."""
    if not receipt.findings.reasons:
        return ()
    own = [each.unit for each in receipt.expected or ()]
    first, end = (min(own), max(own) + 1) if own else (0, 0)
    return tuple(each for each in receipt.findings.reasons if each.first < first or each.end > end)


def _verdicts(store: Store, run: Run, count: int, shared_holds: list[Units]) -> Iterator[Verdicts]:
    return (Verdicts(receipt, holds.held_in(receipt, shared_holds)) for receipt, _ in _receipts(store, run, count))


def _shared_name(store: Store, run: Run, count: int) -> Fault | None:
    """A job gives each piece a value of its own for the name. Only padding or shortening can make two alike."""
    job = jobs.get(run.task.job)
    template = job.name_template(decode(run.task.options, job.options))
    if not names.reshapes(template):
        return None
    with NameSet() as taken:
        for receipt, _ in _receipts(store, run, count):
            for piece in receipt.pieces:
                if not taken.add(names.folded(piece.name)):
                    remedy = "Change --name so that it has the whole value, neither padded nor shortened."
                    return Fault("FAILED_TO_TRANSLATE", f"Two pieces would share the name {piece.name}. {remedy}")
    return None


def _receipts(store: Store, run: Run, count: int) -> Iterator[tuple[Receipt, int]]:
    keys = [layout.receipt(run.id, range_number) for range_number in range(count)]
    for key, data in zip(keys, store.read_many(keys), strict=True):
        yield decode_stored(key, data, Receipt), checksum.crc32(data)
