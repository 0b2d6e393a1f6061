"""Pieces as JSON in Stedi's shape: a file for each fragment, and transaction.json for the rest."""

from collections.abc import Callable, Iterator
from functools import partial

from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment import naming
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Loose
from bytesaw.jobs.fragment.reporting import HeldBack, Reporter
from bytesaw.jobs.fragment.writers.base import BundleSlice, Folder, Writer
from bytesaw.jobs.output import Output
from bytesaw.x12.grammar.no_guide import NoGuideTable
from bytesaw.x12.grammar.punctuation import tokens_in
from bytesaw.x12.grammar.spans import Fragment, Span
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.grammar.walker import WalkerState
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.translation.frames import Frames
from bytesaw.x12.translation.translator import JsonBuilder, Translator, Undecodable

Build = Callable[[JsonBuilder], Iterator[bytes]]


class JsonWriter(Writer):
    media_type = "application/json"
    delivered_roles = ("piece", "transaction")

    def __init__(self, context: Context[Options], output: Output) -> None:
        super().__init__(context, output)
        self._translator = self.translator = Translator(context.text)

    def fragment(self, folder: Folder, fragment: Fragment, is_whole: bool) -> None:
        build = partial(JsonBuilder.fragment, fragment=fragment)
        self._in_folder(folder, f"fragment-{fragment.index:06}.json", build, index=fragment.index)

    def frame(self, folder: Folder) -> None:
        build = partial(JsonBuilder.frame, spans=folder.scanned.extent.frame, detail=folder.detail)
        self._in_folder(folder, "transaction.json", build, role="transaction")

    def bundle(self, sliced: BundleSlice) -> None:
        frames, tokens = Frames(sliced.table.outline, sliced.detail), iter(tokens_in(sliced.walked.text))
        write, warnings, walked = self.output.write, sliced.warnings, sliced.walked
        names = naming.folders(self.context, sliced.first, sliced.first.number + sliced.start, sliced.controls)
        for place, (row, folder) in enumerate(zip(walked.rows, names, strict=True)):
            unit, before, after = sliced.first.unit + sliced.start + place, next(tokens), b""
            if row.body:
                text, after, count = frames.fragment_start + next(tokens), next(tokens), warnings.get((place, True), 0)
                write(f"{folder}/fragment-000000.json", text, unit=unit, records=row.body_segments, warnings=count)
            text, records = frames.document(before, after), row.segments - row.body_segments
            count = warnings.get((place, False), 0)
            write(f"{folder}/transaction.json", text, unit=unit, records=records, warnings=count, role="transaction")
            write(f"{folder}/input.edi", walked.data[row.start : row.end], unit=unit, role="input")

    def loose(self, loose: Loose, name: str, report: Reporter) -> None:
        build = partial(JsonBuilder.frame, spans=[Span(loose.start, loose.end, 1, WalkerState())], detail=None)
        self._build(name, build, NoGuideTable(None), loose.delimiters, report, role="other")

    def _in_folder(self, folder: Folder, name: str, build: Build, **details: object) -> None:
        delimiters = folder.scanned.transaction.delimiters
        self._build(f"{folder.name}/{name}", build, folder.table, delimiters, folder.report, **details)

    def _build(
        self, name: str, build: Build, table: Table, delimiters: Delimiters, report: Reporter, **details: object
    ) -> None:
        builder = JsonBuilder(self._translator, table, delimiters, report.warn, report.warn_many)
        self.write(report, name, built(builder, build, self.context.encoding), records=builder.records, **details)


def built(builder: JsonBuilder, build: Build, encoding: str) -> Iterator[bytes]:
    """The document's chunks. By the time that this returns, its warnings are reported and its segments counted."""
    try:
        return build(builder)
    except Undecodable as error:
        advice = "Name the file's encoding with --encoding, such as cp1252 or latin-1."
        raise HeldBack(f"this is not {encoding} text. {advice}", error.byte) from None


WRITER = JsonWriter
