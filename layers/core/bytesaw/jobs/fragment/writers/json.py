"""Pieces as JSON in Stedi's shape: a file for each fragment, and transaction.json for the rest."""

from collections.abc import Callable, Iterator
from functools import partial

from bytesaw.jobs.base import Context, Output
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Loose
from bytesaw.jobs.fragment.writers.base import Folder, Writer
from bytesaw.x12.grammar.no_guide import NoGuideTable
from bytesaw.x12.grammar.spans import Fragment, Span
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.grammar.walker import WalkerState
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.translation.translator import JsonBuilder, Translator, Undecodable

Build = Callable[[JsonBuilder], Iterator[bytes]]


class _Strict(Exception):
    """A warning, under --strict."""

    def __init__(self, message: str, byte: int) -> None:
        self.message, self.byte = message, byte


class JsonWriter(Writer):
    media_type = "application/json"
    delivered_roles = ("piece", "transaction")

    def __init__(self, context: Context[Options], output: Output) -> None:
        super().__init__(context, output)
        self._translator = Translator(context.text)

    def fragments(self, folder: Folder, fragments: list[Fragment]) -> None:
        for fragment in fragments:
            build = partial(JsonBuilder.fragment, fragment=fragment)
            self._in_folder(folder, f"fragment-{fragment.index:06}.json", build, index=fragment.index)

    def frame(self, folder: Folder) -> None:
        build = partial(JsonBuilder.frame, spans=folder.scanned.extent.frame, detail=folder.detail)
        self._in_folder(folder, "transaction.json", build, role="transaction")

    def loose(self, loose: Loose, name: str) -> None:
        build = partial(JsonBuilder.frame, spans=[Span(loose.start, loose.end, 1, WalkerState())], detail=None)
        self._write(name, build, NoGuideTable(None), loose.delimiters, loose.unit, None, role="other")

    def _in_folder(self, folder: Folder, name: str, build: Build, **details: object) -> None:
        of = folder.scanned.transaction
        self._write(f"{folder.name}/{name}", build, folder.table, of.delimiters, of.unit, of.control, **details)

    def _write(
        self,
        name: str,
        build: Build,
        table: Table,
        delimiters: Delimiters,
        unit: int,
        control: str | None,
        **details: object,
    ) -> None:
        warn = _refuse if self.context.options.strict else self.output.findings.warn
        builder = JsonBuilder(self._translator, table, delimiters, warn)
        try:
            self.output.write(name, build(builder), records=builder.records, unit=unit, **details)
        except _Strict as error:
            self.hold_back(unit, control, error.byte, f"{error.message}. --strict makes this a fault.")
        except Undecodable as error:
            advice = "Name the file's encoding with --encoding, such as cp1252 or latin-1."
            self.hold_back(unit, control, error.byte, f"this is not {self.context.encoding} text. {advice}")


def _refuse(code: str, message: str, byte: int) -> None:
    raise _Strict(message, byte)


WRITER = JsonWriter
