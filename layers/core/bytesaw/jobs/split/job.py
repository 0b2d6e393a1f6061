from collections.abc import Iterable

from msgspec import Raw

from bytesaw.document import Document, ReadFile
from bytesaw.jobs.base import Context, Guess, Scanner, Survey, piece_name, run_fields
from bytesaw.jobs.flat_files import FlatFileJob
from bytesaw.jobs.output import Output
from bytesaw.jobs.split import describe, pieces, survey
from bytesaw.jobs.split.options import Options
from bytesaw.jobs.split.plan import RangeDetail
from bytesaw.jobs.split.scanner import SplitScanner
from bytesaw.jobs.stretches import survey_of
from bytesaw.reader import Reader
from bytesaw.stored import Manifest, Range, decode


class SplitJob(FlatFileJob[Options]):
    options = Options
    decodes = False

    def configure(self, route: Document, settings: Document, read: ReadFile) -> Options:
        return route.convert(Options)

    def name_template(self, options: Options) -> str:
        return options.name

    def following_name(self, options: Options, manifest: Manifest) -> str | None:
        return piece_name(options.name, run_fields(manifest.run), number=manifest.totals.pieces.announced + 1)

    def scanner(self, context: Context[Options], checkpoint: Raw | None) -> Scanner:
        return SplitScanner(context, checkpoint)

    def can_survey(self, options: Options) -> bool:
        return survey.can_survey(options)

    def survey(self, context: Context[Options], start: int, end: int) -> Survey:
        return survey_of(survey.survey(context, start, end))

    def completed(self, context: Context[Options], range_: Range) -> Range:
        return survey.completed(context, range_)

    def process(self, context: Context[Options], range_: Range, output: Output) -> None:
        pieces.process(context, decode(range_.detail, RangeDetail), output)

    def guess(self, source: Reader, encoding: str) -> Guess[Options] | None:
        return describe.guess(source, encoding)

    def describe(self, context: Context[Options], ranges: Iterable[Range]) -> Iterable[str]:
        return describe.describe(context)


JOB = SplitJob()
