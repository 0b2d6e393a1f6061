from collections.abc import Iterable, Iterator

from msgspec import Raw

from bytesaw.document import Document, ReadFile
from bytesaw.events import Event
from bytesaw.jobs.base import Context, Guess, Job, Output, Scanner, Sealed
from bytesaw.jobs.fragment import announce, describe, pieces
from bytesaw.jobs.fragment.options import SECTIONS, Options, configure
from bytesaw.jobs.fragment.plan import Work
from bytesaw.jobs.fragment.scanner import X12Scanner
from bytesaw.jobs.fragment.x12_output.pieces import SHARED_TRACE
from bytesaw.records import Manifest, Range, decode
from bytesaw.storage.base import Reader


class FragmentJob(Job[Options]):
    options = Options
    media_type = announce.X12_MEDIA_TYPE
    sections = SECTIONS

    def configure(self, route: Document, settings: Document, read: ReadFile) -> Options:
        return configure(route, settings, read)

    def name_template(self, options: Options) -> str:
        return options.name

    def scanner(self, context: Context[Options], checkpoint: Raw | None) -> Scanner:
        return X12Scanner(context, checkpoint)

    def process(self, context: Context[Options], work: Range, output: Output) -> object:
        return pieces.process(context, decode(work.detail, Work), output)

    def piece_media_type(self, options: Options) -> str:
        return announce.X12_MEDIA_TYPE if options.to == "x12" else "application/json"

    def delivered_roles(self, options: Options) -> tuple[str, ...]:
        return ("piece",) if options.to == "x12" else ("piece", "transaction")

    def events(self, sealed: Sealed) -> Iterator[Event]:
        return announce.events(sealed)

    def summary(self, manifest: Manifest) -> list[str]:
        counts, transactions, fragments = (
            manifest.findings.counts,
            manifest.totals.transactions,
            manifest.totals.pieces,
        )
        lines = [
            f"Read: {counts.read:,} segment(s) in {counts.transactions:,} transaction(s).",
            f"Wrote: {transactions.announced:,} transaction(s) and {fragments.announced:,} fragment(s).",
        ]
        if transactions.held_back:
            lines.append(f"Held back: {transactions.held_back:,} transaction(s).")
        if SHARED_TRACE in manifest.findings.warnings and fragments.announced:
            lines.append(f"{SHARED_TRACE}.")
        return lines

    def guess(self, source: Reader, encoding: str) -> Guess[Options] | None:
        return describe.guess(source)

    def describe(self, context: Context[Options], ranges: Iterable[Range]) -> Iterable[str]:
        return describe.describe(context, ranges)


JOB = FragmentJob()
