from collections.abc import Iterable

from msgspec import Raw

from bytesaw.document import Document, ReadFile
from bytesaw.jobs.base import Context, Guess, Survey
from bytesaw.jobs.flat_files import FlatFileJob
from bytesaw.jobs.output import Output
from bytesaw.jobs.partition import describe, formats, merge, rows
from bytesaw.jobs.partition.options import Options, configure
from bytesaw.jobs.partition.orders import merge as order_merge
from bytesaw.jobs.partition.orders import plan as order_plan
from bytesaw.jobs.partition.orders import process as order_process
from bytesaw.jobs.partition.orders.scanner import OrderScanner
from bytesaw.jobs.partition.plan import RangeDetail
from bytesaw.jobs.partition.scanner import RowScanner
from bytesaw.jobs.stretches import survey_of
from bytesaw.reader import Reader
from bytesaw.stored import Plan, Range, decode


class PartitionJob(FlatFileJob[Options]):
    options = Options
    numbered = False

    def configure(self, route: Document, settings: Document, read: ReadFile) -> Options:
        return configure(route, read)

    def name_template(self, options: Options) -> str:
        return options.template

    def scanner(self, context: Context[Options], checkpoint: Raw | None) -> OrderScanner | RowScanner:
        return (OrderScanner if _has_record_types(context) else RowScanner)(context, checkpoint)

    def can_survey(self, options: Options) -> bool:
        return True

    def survey(self, context: Context[Options], start: int, end: int) -> Survey:
        return survey_of(self.scanner(context, None).survey(start, end))

    def process(self, context: Context[Options], range_: Range, output: Output) -> None:
        if _has_record_types(context):
            order_process.process(context, decode(range_.detail, order_plan.RangeDetail), range_.end, output)
        else:
            rows.process(context, decode(range_.detail, RangeDetail), range_.end, output)

    def merge(self, context: Context[Options], bucket: int, plan: Plan, output: Output) -> None:
        (order_merge if _has_record_types(context) else merge).merge(context, bucket, plan.ranges, output)

    def piece_media_type(self, options: Options) -> str:
        return formats.MEDIA_TYPES[options.to]

    def guess(self, source: Reader, encoding: str) -> Guess[Options] | None:
        return describe.guess(source, encoding)

    def describe(self, context: Context[Options], ranges: Iterable[Range]) -> Iterable[str]:
        return () if _has_record_types(context) else describe.describe(context)


def _has_record_types(context: Context[Options]) -> bool:
    return bool(context.options.layout and context.options.layout.records)


JOB = PartitionJob()
