"""Rejected items and rows. Their files hold the source's data, so they are checked and served as pieces are."""

import re
from collections.abc import Iterator
from itertools import count

import orjson
from msgspec import to_builtins

from bytesaw import ids, sources
from bytesaw.api import documents, executions, paging, receipts, results
from bytesaw.api.documents import Download
from bytesaw.api.links import PREFIX
from bytesaw.api.paging import Candidate
from bytesaw.api.problems import bad_request, not_found
from bytesaw.api.request import Request
from bytesaw.events import Json, artifact
from bytesaw.jobs.base import Sealed
from bytesaw.jobs.partition import rejected_rows
from bytesaw.pipeline import layout, runs
from bytesaw.stored import Manifest, Piece, RejectedRow, RejectedRows, Run, Source

_ROLES = {"fragment": "rejected", "partition": "other"}
_SOUND = "it is sound, but another row of its key is bad"
_SHOWN_CHARACTERS = 4000
_SHOWN_ERRORS = 20
_BYTES_PER_COST = 250  # of a line. It keeps a page well within a function's largest response.
_CHECKED_BYTES_PER_COST = 10_000


def items(request: Request, execution_id: str) -> Json:
    manifest = executions.manifest_of(request, execution_id)
    at, index, offset = map(int, paging.token(request.query, "r", *[paging.NUMBER] * 3) or (0, 0, 0))
    is_x12 = manifest and manifest.run.task.job == "fragment"
    return paging.page(_items(request, manifest, (at, index, offset)) if manifest and is_x12 else (), request.query)


def _items(request: Request, manifest: Manifest, start: tuple[int, int, int]) -> Iterator[Candidate]:
    for at, sealed in _receipts(request, manifest, start[0]):
        first, offset = start[1:] if at == start[0] else (0, 0)
        yield Candidate(f"r.{at}.{first}.{offset}", None, receipts.cost(len(sealed.receipt.pieces) // 2))
        transactions = {each.unit: each for each in receipts.transactions(sealed)}
        for index, piece in enumerate(_files(sealed)[first:], first):
            transaction, skipped = transactions[piece.unit], offset if index == first else 0
            where = receipts.named(transaction) | {"fragmentIndex": piece.index} | _file(request, sealed, at, index)
            if not sealed.receipt.shares:
                where["transactionId"] = ids.transaction_id(manifest.run.id, transaction.range, transaction.unit)
            if request.query.get("transactionId", "") not in ("", where.get("transactionId")):
                continue
            yield Candidate(f"r.{at}.{index}.{skipped}", None, receipts.cost(piece.size // _CHECKED_BYTES_PER_COST))
            for byte, line in _lines(_download(sealed, piece).source, skipped):
                item = _item(request, line, where)
                yield Candidate(f"r.{at}.{index}.{byte}", item, 1 + len(line) // _BYTES_PER_COST)


def _lines(source: Source, offset: int) -> Iterator[tuple[int, bytes]]:
    rest = b""
    for chunk in sources.open_source(source).chunks(offset, source.size) if offset < source.size else ():
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            yield offset, line
            offset += len(line) + 1


def _item(request: Request, line: bytes, where: Json) -> Json | None:
    try:
        item = orjson.loads(line)
        text, errors = item["x12"], item["errors"]
    except (ValueError, TypeError, KeyError):  # the file has been checked, so the token points into a line
        raise bad_request("pageToken is not one that this list gave. Start again without it.") from None
    reasons = [error[part] for error in errors for part in ("code", "message")]
    if not receipts.has_search(request.query, [item["itemId"], where["controlNumber"], *reasons]):
        return None
    is_cut = len(text) > _SHOWN_CHARACTERS or len(errors) > _SHOWN_ERRORS
    return where | {**item, "x12": text[:_SHOWN_CHARACTERS], "errors": errors[:_SHOWN_ERRORS], "truncated": is_cut}


def rows(request: Request, execution_id: str) -> Json:
    manifest, start = _partitioned(request, execution_id), paging.offset(request.query, "k")
    has_file = manifest and not manifest.is_partial  # a fault or a duplicate withholds the rejects too
    return paging.page(_rows(request, manifest, start) if manifest and has_file else (), request.query)


def _rows(request: Request, manifest: Manifest, start: int) -> Iterator[Candidate]:
    size = rejected_rows.PAGE_ROWS
    for number in count(start // size):
        page = runs.find(
            request.store, rejected_rows.page_key(layout.job_folder(manifest.run.id), number), RejectedRows
        )
        if page is None:
            return
        for index, row in enumerate(page.rows, number * size):
            if index >= start:
                yield Candidate(f"k.{index}", _row(request, row, page.unit))
        if len(page.rows) < size:
            return


def _row(request: Request, row: RejectedRow, unit: str) -> Json | None:
    code, message = ("REJECTED_KEY", _SOUND) if row.problem is None else ("REJECTED_ROW", row.problem)
    if not receipts.has_search(request.query, [row.key, f"{unit} {row.line}", code, message]):
        return None
    return {unit: row.line, "byte": row.byte, "key": row.key, "code": code, "message": message}


def files_of_rows(request: Request, execution_id: str) -> Json:
    manifest, start = _partitioned(request, execution_id), paging.offset(request.query, "j")
    return paging.page(_files_of_rows(request, manifest, start) if manifest else (), request.query)


def _partitioned(request: Request, execution_id: str) -> Manifest | None:
    manifest = executions.manifest_of(request, execution_id)
    return manifest if manifest and manifest.run.task.job == "partition" else None


def _files_of_rows(request: Request, manifest: Manifest, start: int) -> Iterator[Candidate]:
    reasons = [to_builtins(each) for each in manifest.findings.warnings.values() if each.code.startswith("REJECTED_")]
    for at, sealed in _receipts(request, manifest, start):
        found = _file(request, sealed, at, 0) | {"reasons": reasons} if _files(sealed) else None
        yield Candidate(f"j.{at}", found, receipts.cost(len(sealed.receipt.pieces) // 2))


def output(request: Request, execution_id: str, rejects_id: str) -> Download:
    if not (parts := re.fullmatch(f"({paging.NUMBER})-({paging.NUMBER})", rejects_id)):
        raise bad_request("That is not the id of a file of rejects. Use a rejected item's rejectsId.")
    at, index = map(int, parts.groups())
    if (manifest := executions.manifest_of(request, execution_id)) and at < len(manifest.receipts):
        sealed = results.load(request.store, manifest, manifest.receipts[at])
        for piece in _files(sealed)[index : index + 1]:
            return _download(sealed, piece)
    raise not_found("The execution has no such file of rejects.")


def _receipts(request: Request, manifest: Manifest, first: int) -> Iterator[tuple[int, Sealed]]:
    """Only those with more files than their pieces and transactions account for, which the manifest tells."""
    entries, totals = manifest.receipts, manifest.totals
    before = [entry.first_piece + 2 * entry.first_transaction for entry in entries]
    before.append(totals.pieces.announced + 2 * totals.transactions.announced)
    for at in range(first, len(entries)):
        if entries[at].files > before[at + 1] - before[at]:
            yield at, results.load(request.store, manifest, entries[at])


def _files(sealed: Sealed) -> list[Piece]:
    return [piece for piece in sealed.pieces if piece.role == _ROLES.get(sealed.manifest.run.task.job)]


def _file(request: Request, sealed: Sealed, at: int, index: int) -> Json:
    run, piece = sealed.manifest.run, _files(sealed)[index]
    url = f"{request.base_url}{PREFIX}/executions/{ids.execution_id(run.id)}/rejects/{at}-{index}/output"
    artifacts = [artifact(_media_type(run), "output", "rejects", url, piece.size)]
    return {"rejectsId": f"{at}-{index}", "name": piece.name, "artifacts": artifacts}


def _download(sealed: Sealed, piece: Piece) -> Download:
    return documents.of_piece(sealed, piece, _media_type(sealed.manifest.run))


def _media_type(run: Run) -> str:
    return "application/x-ndjson" if run.task.job == "fragment" else runs.source_media_type(run)
