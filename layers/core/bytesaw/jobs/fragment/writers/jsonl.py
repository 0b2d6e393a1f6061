"""Pieces as JSON Lines for a bulk loader: a line for each item and for each transaction, across transactions.

Every line starts with its transaction's number, so the seal can take out one that turns out to be held back. An
ancestor that no item carries goes in its transaction's line, under `others`. If the transaction spans pieces, those
wait in scratch and the seal puts them in.
"""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain, count, repeat

import orjson

from bytesaw.jobs.base import Amendment, Context, Verdicts
from bytesaw.jobs.fragment import naming
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Part, Transaction, transactions_of
from bytesaw.jobs.fragment.writers.base import BundleSlice, Folder, Planner, Writer
from bytesaw.jobs.fragment.writers.json import Build, built
from bytesaw.jobs.output import GrowingPiece, Output
from bytesaw.stored import Share
from bytesaw.stores.base import Store
from bytesaw.x12.grammar.punctuation import Style, tokens_in
from bytesaw.x12.grammar.spans import Fragment
from bytesaw.x12.syntax.envelopes import Envelope, Party
from bytesaw.x12.translation import lines
from bytesaw.x12.translation.frames import Frames
from bytesaw.x12.translation.translator import JsonBuilder, Translator

_START = b'{"transaction":{"number":'
_ITEM_START = b'{"transaction":%b,"index":'
_TRANSACTION = b'{"transaction":%b,"envelope":%b,"itemCount":%d,%b"others":[%b]}\n'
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
        self._translator = self.translator = Translator(context.text, Style.LINES)
        self._open: dict[str, GrowingPiece] = {}
        self._others: list[bytes] = []  # of the present part
        self._folder = ""  # of its pieces
        self.part = Part(-1)

    def begin(self, part: Part) -> None:
        self._spill_others()
        if part.piece != self.part.piece:
            self._finish_pieces()
        self.part, self._folder = part, ""

    def finish(self) -> None:
        self._spill_others()
        self._finish_pieces()

    def fragment(self, folder: Folder, fragment: Fragment, is_whole: bool) -> None:
        top, transaction = folder.table.outline.top, folder.scanned.transaction
        assert top is not None
        apart: list[bytes] = []
        document = self._document(folder, partial(JsonBuilder.fragment, fragment=fragment, apart=apart), ends=False)
        indexes: Iterator[int] = count(fragment.first_item)
        if fragment.rejected:
            indexes = (index for index in indexes if index not in fragment.rejected)
        items, start = lines.ItemLines(top), _ITEM_START % _about(transaction)
        tokens = lines.tokens_of(top, document, apart)
        if top.is_item:
            items.add_items(tokens, start, indexes)
        else:
            items.add(iter(tokens), start, fragment.first_item, indexes, self._others)
        self._add("items", transaction, *items.take())

    def frame(self, folder: Folder) -> None:
        transaction, extent = folder.scanned.transaction, folder.scanned.extent
        areas = self._document(folder, partial(JsonBuilder.frame, spans=extent.frame, detail=None), ends=True)[1:-2]
        others = b""
        if len(self.part.fragments) == transaction.fragment_count:
            others, self._others = b",".join(self._others), []
        fields = _about(transaction), _envelope(transaction), extent.items, areas and areas + b",", others
        self._add("transactions", transaction, _TRANSACTION % fields, 1)

    def bundle(self, sliced: BundleSlice) -> None:
        first, outline, rows = sliced.first, sliced.table.outline, sliced.walked.rows
        frames, items, tokens = Frames(outline), lines.ItemLines(outline.top), iter(tokens_in(sliced.walked.text))
        template, envelope, texts = _about_template(first.set, first.envelope), _envelope(first), []
        for number, control, row in zip(count(first.number + sliced.start), sliced.controls, rows):
            about, before = template % (number, orjson.dumps(control)), next(tokens)
            others: list[bytes] = []
            after = items.add(tokens, _ITEM_START % about, 0, count(), others) if row.body else b""
            areas = frames.members(before, after) + b","
            texts.append(_TRANSACTION % (about, envelope, row.items, areas, b",".join(others)))
        self.output.shares += map(Share, count(first.unit + sliced.start), [row.segments for row in rows], repeat(True))
        # A piece is known by its first unit, and the pieces are listed in the order in which they got a line.
        with_items = next((place for place, row in enumerate(rows) if row.items), 0)
        added = [(with_items, "items", items.take()), (0, "transactions", (b"".join(texts), len(texts)))]
        for place, kind, text in sorted(added):
            self._add(kind, sliced.transaction(place), *text)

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
            self._translator, folder.table, transaction.delimiters, folder.report.warn, folder.report.warn_many
        )
        document = b"".join(built(builder, build, self.context.encoding))
        shares, records = self.output.shares, builder.records
        if shares and shares[-1].unit == transaction.unit:
            records += shares.pop().records
        shares.append(Share(transaction.unit, records, ends))
        return document

    def _add(self, kind: str, transaction: Transaction, text: bytes, line_count: int) -> None:
        if not line_count:
            return
        if not self._folder:
            label = transaction.setup.guide_id or _NO_GUIDE
            self._folder = naming.name(self.context, label, transaction.set, transaction.envelope)
        name = f"{self._folder}/{kind}-{self.part.piece:06}.jsonl"
        if name not in self._open:
            self._open[name] = self.output.begin(name, unit=transaction.unit, index=self.part.piece)
            self.output.findings.count(pieces=1)
        self._open[name].add_lines(text, line_count)

    def _finish_pieces(self) -> None:
        for piece in self._open.values():
            self.output.finish(piece)
        self._open.clear()

    def _spill_others(self) -> None:
        if self._others:
            key = f"{self.context.scratch}others/{self.part.piece}-{self.part.unit}"
            self.output.spill(key, [b",".join(self._others)])
            self._others = []


def _about(transaction: Transaction) -> bytes:
    template = _about_template(transaction.set, transaction.envelope)
    return template % (transaction.number, orjson.dumps(transaction.control))


@lru_cache(maxsize=16)
def _about_template(set_id: str, envelope: Envelope) -> bytes:
    """It lacks the transaction's number and control number."""
    shared = {
        "set": set_id,
        "sender": envelope.sender.id,
        "receiver": envelope.receiver.id,
        "usage": envelope.usage,
        "interchangeControlNumber": envelope.interchange_control,
        "groupControlNumber": envelope.group_control,
    }
    return b'{"number":%%d,%b,"controlNumber":%%b}' % orjson.dumps(shared)[1:-1].replace(b"%", b"%%")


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
