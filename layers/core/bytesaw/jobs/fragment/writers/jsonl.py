"""Pieces as JSON Lines for a bulk loader: a line for each item and for each transaction, across transactions.

Every line starts with its transaction's number, so the seal can take out one that turns out to be held back. An
ancestor that no item carries goes in its transaction's line, under `others`. If the transaction spans pieces, those
wait in scratch and the seal puts them in.
"""

from collections.abc import Iterator
from functools import partial
from itertools import chain, count, repeat

import orjson
from xxhash import xxh3_64_intdigest, xxh3_128_hexdigest

from bytesaw.jobs.base import Amendment, Context, Verdicts
from bytesaw.jobs.fragment import naming
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Part, Transaction, transactions_of
from bytesaw.jobs.fragment.writers.base import Folder, Planner, Writer
from bytesaw.jobs.fragment.writers.json import Build, built
from bytesaw.jobs.output import GrowingPiece, Output
from bytesaw.stored import Share
from bytesaw.stores.base import Store
from bytesaw.x12.grammar.spans import Fragment
from bytesaw.x12.syntax.envelopes import Party
from bytesaw.x12.translation import lines
from bytesaw.x12.translation.translator import JsonBuilder, Translator

_START = b'{"transaction":{"number":'
_NO_OTHERS = b'"others":[]}'
_NO_GUIDE = "segments"  # the folder for the sets that have none


class LinesPlanner(Planner):
    fills_pieces = True


class LinesWriter(Writer):
    media_type = "application/x-ndjson"
    delivered_roles = ("piece",)
    planner = LinesPlanner
    keeps_bare_ancestors = False

    def __init__(self, context: Context[Options], output: Output) -> None:
        super().__init__(context, output)
        self._translator = Translator(context.text)
        self._open: dict[str, GrowingPiece] = {}
        self._others: list[bytes] = []  # of the present part
        self._about = b""  # its transaction, as JSON
        self._folder = ""  # of its pieces
        self.part = Part(-1)

    def begin(self, part: Part) -> None:
        self._spill_others()
        if part.piece != self.part.piece:
            self._finish_pieces()
        self.part, self._about, self._folder = part, b"", ""

    def finish(self) -> None:
        self._spill_others()
        self._finish_pieces()

    def fragment(self, folder: Folder, fragment: Fragment, is_whole: bool) -> None:
        top, text = folder.table.outline.top, []
        assert top is not None
        document = self._document(folder, partial(JsonBuilder.fragment, fragment=fragment), ends=False)
        indexes = (index for index in count(fragment.first_item) if index not in fragment.rejected)
        start, following = b'{"transaction":%b,"index":' % self._transaction(folder), fragment.first_item
        for ancestors, opens, items in lines.siblings(top, document):
            seed = xxh3_64_intdigest(ancestors)
            for item, index in zip(items, indexes, strict=False):
                digest = xxh3_128_hexdigest(item, seed).encode()
                line = b'%b%d,"hash":"%b","opens":%d,"ancestors":%b,"item":%b}\n'
                text.append(line % (start, index, digest, opens, ancestors, item))
                opens, following = 0, index + 1
            if not items:
                self._others.append(b'{"index":%d,"opens":%d,"ancestors":%b}' % (following, opens, ancestors))
        if text:
            self._piece("items", folder).add_lines(b"".join(text), len(text))

    def frame(self, folder: Folder) -> None:
        transaction, extent = folder.scanned.transaction, folder.scanned.extent
        areas = self._document(folder, partial(JsonBuilder.frame, spans=extent.frame, detail=None), ends=True)[1:-2]
        others = b""
        if len(self.part.fragments) == transaction.fragment_count:
            others, self._others = b",".join(self._others), []
        line = b'{"transaction":%b,"envelope":%b,"itemCount":%d,%b"others":[%b]}\n'
        fields = self._transaction(folder), _envelope(transaction), extent.items, areas and areas + b",", others
        self._piece("transactions", folder).add_lines(line % fields, 1)

    @staticmethod
    def amendments(store: Store, verdicts: Iterator[Verdicts]) -> Iterator[Amendment]:
        waiting: dict[int, list[str]] = {}  # the keys of each unit's spilled ancestors
        for receipt, is_held in verdicts:
            for spill in receipt.spills:
                if "/others/" in spill.name:
                    waiting.setdefault(int(spill.name.rpartition("-")[2]), []).append(spill.name)
            others = {
                share.unit: waiting.pop(share.unit) for share in receipt.shares if share.ends and share.unit in waiting
            }
            omitted = [share.unit for share in receipt.shares if is_held(share.unit)]
            if receipt.shares and (omitted != receipt.omitted or (others and receipt.amended_in is None)):
                kept = {each.number: each.unit for each in transactions_of(receipt) if not is_held(each.unit)}
                yield Amendment(receipt, omitted, partial(_rewrite, store, kept, others))

    def _document(self, folder: Folder, build: Build, ends: bool) -> bytes:
        transaction = folder.scanned.transaction
        builder = JsonBuilder(
            self._translator, folder.table, transaction.delimiters, folder.report.warn, folder.report.tally
        )
        document = b"".join(built(builder, build, self.context.encoding))
        shares, records = self.output.shares, builder.records
        if shares and shares[-1].unit == transaction.unit:
            records += shares.pop().records
        shares.append(Share(transaction.unit, records, ends))
        return document

    def _transaction(self, folder: Folder) -> bytes:
        transaction = folder.scanned.transaction
        envelope = transaction.envelope
        self._about = self._about or orjson.dumps(
            {
                "number": transaction.number,
                "set": transaction.set,
                "sender": envelope.sender.id,
                "receiver": envelope.receiver.id,
                "usage": envelope.usage,
                "interchangeControlNumber": envelope.interchange_control,
                "groupControlNumber": envelope.group_control,
                "controlNumber": transaction.control,
            }
        )
        return self._about

    def _piece(self, kind: str, folder: Folder) -> GrowingPiece:
        if not self._folder:
            transaction = folder.scanned.transaction
            label = transaction.setup.guide_id or _NO_GUIDE
            self._folder = naming.name(self.context, label, transaction.set, transaction.envelope)
        name = f"{self._folder}/{kind}-{self.part.piece:06}.jsonl"
        if name not in self._open:
            self._open[name] = self.output.begin(name, unit=self.part.unit, index=self.part.piece)
            self.output.findings.count(pieces=1)
        return self._open[name]

    def _finish_pieces(self) -> None:
        for piece in self._open.values():
            self.output.finish(piece)
        self._open.clear()

    def _spill_others(self) -> None:
        if self._others:
            key = f"{self.context.scratch}others/{self.part.piece}-{self.part.unit}"
            self.output.spill(key, [b",".join(self._others)])
            self._others = []


def _envelope(transaction: Transaction) -> bytes:
    envelope = transaction.envelope
    return orjson.dumps(
        {
            "guideId": transaction.setup.guide_id,
            "release": transaction.release,
            "functionalIdentifierCode": envelope.functional_code,
            "date": envelope.date,
            "time": envelope.time,
            "sender": _party(envelope.sender),
            "receiver": _party(envelope.receiver),
        }
    )


def _party(party: Party) -> dict[str, str]:
    return {"qualifier": party.qualifier, "id": party.id, "applicationCode": party.application_code}


def _rewrite(
    store: Store, kept: dict[int, int], others: dict[int, list[str]], old: Iterator[bytes]
) -> Iterator[tuple[int, bytes]]:
    for line in old:
        unit = kept.get(int(line[len(_START) : line.index(b",")]))
        if unit is None:
            continue
        if unit in others and line.endswith(_NO_OTHERS):
            for before, key in zip(chain([line[:-2]], repeat(b",")), others[unit], strict=False):
                yield unit, before + store.read(key)
            line = b"]}"
        yield unit, line + b"\n"


WRITER = LinesWriter
