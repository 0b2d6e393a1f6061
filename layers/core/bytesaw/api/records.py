"""A piece of a split as text records. It has the source's own bytes, so it is read as the source was."""

from collections.abc import Iterator

from bytesaw import signatures, sources
from bytesaw.api import documents, paging, pieces, results
from bytesaw.api.problems import Problem, bad_request, not_found
from bytesaw.api.request import Request
from bytesaw.events import Json
from bytesaw.flat.dialect import Refused
from bytesaw.flat.records import Framer
from bytesaw.jobs.base import Context
from bytesaw.jobs.split.options import Options
from bytesaw.jobs.split.plan import dialect_of
from bytesaw.pipeline import runs
from bytesaw.stored import Run, Source

_CHARACTERS = 5_000  # of one record
_CHARACTERS_PER_COST = 50  # so that a page of long records fits in a Lambda's answer


def listing(request: Request, execution_id: str, index: str) -> Json:
    run = results.find_run(request.store, execution_id)
    if run.task.job != "split":
        raise not_found("Only the pieces of a split are served as records. Fetch this one's output, which is text.")
    source = pieces.output(request, execution_id, index).source
    byte, number = map(int, paging.token(request.query, "r", paging.NUMBER, paging.NUMBER) or (0, 1))
    if byte > source.size:
        raise bad_request("pageToken is from another piece. Start again without it.")
    context = runs.context(request.store, run, source, _encoding(request, execution_id, run))
    try:
        return paging.page(_records(context, byte, number), request.query)
    except Refused as refusal:
        message = f"The piece cannot be shown as records, so download it. At {refusal.fault.message}"
        raise Problem(422, "UNREADABLE", message) from None


def _encoding(request: Request, execution_id: str, run: Run) -> str:
    """The byte order mark goes with the first record: into the first piece, unless that record was left out."""
    if run.task.encoding not in ("utf-16", "utf-32"):
        return run.task.encoding
    first = pieces.output(request, execution_id, "0").source
    return _marked(first) or _marked(documents.of_source(request.store, run).source) or run.task.encoding


def _marked(source: Source) -> str | None:
    return signatures.marked_encoding(sources.open_source(source).read(0, 4))


def _records(context: Context[Options], byte: int, number: int) -> Iterator[paging.Candidate]:
    dialect, length = dialect_of(context), context.options.record_length
    framer = Framer(context.text, dialect, length)
    while byte < context.source.size:
        for record in framer.block(byte, context.source.size).records:
            text = record[dialect.first if byte == 0 else 0 :][dialect.prefix :].decode(dialect.codec, "replace")
            if not length:
                text = text.removesuffix("\n").removesuffix("\x85").removesuffix("\r")
            shown = text[:_CHARACTERS]
            result = {"number": number, "byte": byte, "text": shown, "omittedCharacters": len(text) - len(shown)}
            yield paging.Candidate(f"r.{byte}.{number}", result, 1 + len(shown) // _CHARACTERS_PER_COST)
            byte, number = byte + len(record), number + 1
