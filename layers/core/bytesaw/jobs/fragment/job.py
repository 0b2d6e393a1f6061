from collections.abc import Callable, Iterable, Iterator

from msgspec import Raw, Struct

from bytesaw import x12
from bytesaw.document import Document, ReadFile
from bytesaw.events import Event
from bytesaw.jobs.base import Amendment, Context, Ending, Guess, Identity, Job, Scanner, Sealed, Survey, Verdicts
from bytesaw.jobs.fragment import describe, events, identities, processing, writers
from bytesaw.jobs.fragment.acks import answers
from bytesaw.jobs.fragment.options import SECTIONS, Options, configure
from bytesaw.jobs.fragment.plan import RangeDetail, Rescan
from bytesaw.jobs.fragment.scan.scanner import X12Scanner, rescanned
from bytesaw.jobs.fragment.scan.survey import can_survey, survey
from bytesaw.jobs.output import Output
from bytesaw.jobs.piece_events import piece_events
from bytesaw.reader import Reader
from bytesaw.stored import Destination, Manifest, Range, Receipt, Run, decode
from bytesaw.stores.base import Store


class _Rescanned(Struct):
    """The part of a `RangeDetail` that is quick to read."""

    rescan: Rescan | None = None


class FragmentJob(Job[Options]):
    options = Options
    media_type = x12.MEDIA_TYPE
    sections = SECTIONS

    def configure(self, route: Document, settings: Document, read: ReadFile) -> Options:
        return configure(route, settings, read)

    def name_template(self, options: Options) -> str:
        return options.name

    def scanner(self, context: Context[Options], checkpoint: Raw | None) -> Scanner:
        return X12Scanner(context, checkpoint)

    def can_survey(self, options: Options) -> bool:
        return can_survey(options)

    def survey(self, context: Context[Options], start: int, end: int) -> Survey:
        jumps = survey(context, start, end)
        return Survey(jumps, [(jump.start, jump.end) for jump in jumps])

    def completed(self, context: Context[Options], work: Range) -> Range:
        rescan = decode(work.detail, _Rescanned).rescan
        return rescanned(context, rescan) if rescan else work

    def process(self, context: Context[Options], work: Range, output: Output) -> object:
        return processing.process(context, decode(work.detail, RangeDetail), output)

    def amendments(self, run: Run, store: Store, verdicts: Iterator[Verdicts]) -> Iterator[Amendment]:
        return _writer(run).amendments(store, verdicts)

    def concludes(self, options: Options) -> bool:
        return options.acknowledges

    def conclude(self, context: Context[Options], ending: Ending, output: Output) -> object:
        return answers.write(context, ending, output)

    def identities(self, run: Run, digest: str | None, receipt: Receipt) -> Iterable[Identity]:
        if answers.are_in(receipt):
            return ()
        return identities.for_duplicates(decode(run.task.options, Options), receipt)

    def piece_media_type(self, options: Options) -> str:
        return writers.get(options.to).media_type

    def delivered_roles(self, options: Options) -> tuple[str, ...]:
        return writers.get(options.to).delivered_roles

    def other_destinations(self, options: Options) -> dict[str, Destination]:
        return options.ack_destinations()

    def with_destinations(self, options: Options, check: Callable[[Destination], Destination]) -> Options:
        return options.with_ack_destinations(check)

    def events(self, sealed: Sealed) -> Iterator[Event]:
        if answers.are_in(sealed.receipt):
            return events.acknowledgments(sealed)
        writer = _writer(sealed.manifest.run)
        return (piece_events if writer.planner.fills_pieces else events.events)(sealed, writer.media_type)

    def summary(self, manifest: Manifest) -> list[str]:
        counts, transactions, fragments = (
            manifest.findings.counts,
            manifest.totals.transactions,
            manifest.totals.pieces,
        )
        written = transactions.announced + transactions.in_lines
        how, what = ("in", "piece(s)") if _writer(manifest.run).planner.fills_pieces else ("and", "fragment(s)")
        lines = [
            f"Read: {counts.read:,} segment(s) in {counts.transactions:,} transaction(s).",
            f"Wrote: {written:,} transaction(s) {how} {fragments.announced:,} {what}.",
        ]
        if manifest.totals.rejected_items:
            lines.append(f"Rejected: {manifest.totals.rejected_items:,} item(s).")
        if transactions.duplicate:
            lines.append(f"Duplicate: {transactions.duplicate:,} transaction(s).")
        if transactions.held_back:
            lines.append(f"Held back: {transactions.held_back:,} transaction(s).")
        if decode(manifest.run.task.options, Options).acknowledges:
            lines.append(f"Acknowledged: {manifest.receipts[-1].files:,} interchange(s).")
        return lines + _writer(manifest.run).summary(manifest)

    def guess(self, source: Reader, encoding: str) -> Guess[Options] | None:
        return describe.guess(source)

    def describe(self, context: Context[Options], ranges: Iterable[Range]) -> Iterable[str]:
        return describe.describe(context, ranges)


def _writer(run: Run) -> type[writers.Writer]:
    return writers.get(decode(run.task.options, Options).to)


JOB = FragmentJob()
