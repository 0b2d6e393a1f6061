"""The scan of an X12 source: it reads in order, and follows what stands around the transactions.

`bounds` opens and closes each transaction, and `transactions` follows it in between.
"""

from msgspec import Raw

from bytesaw import limits
from bytesaw.errors import LostWork
from bytesaw.findings import Broken
from bytesaw.jobs.base import Context, Scanner
from bytesaw.jobs.fragment import writers
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Loose, Rescan, Transaction
from bytesaw.jobs.fragment.scan.bounds import TransactionBounds
from bytesaw.jobs.fragment.scan.bundles import BundleFinder
from bytesaw.jobs.fragment.scan.filling import Filling
from bytesaw.jobs.fragment.scan.jumps import Jump, Stretch
from bytesaw.jobs.fragment.scan.noting import NoteTaker
from bytesaw.jobs.fragment.scan.ranges import OpenRange, RangeBuilder
from bytesaw.jobs.fragment.scan.state import ScanState
from bytesaw.jobs.fragment.scan.transactions import OpenTransaction, TransactionScanner
from bytesaw.jobs.fragment.setups import Setups
from bytesaw.stored import Range, decode, encode
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.syntax import bare, isa
from bytesaw.x12.syntax.envelopes import ENVELOPE, GROUP, IDENTIFIER_CHARACTERS, INTERCHANGE, TRANSACTION, Envelopes
from bytesaw.x12.syntax.framing import Block, Framer, Stray, Unframed
from bytesaw.x12.syntax.isa import Header

_BETWEEN_GROUPS = frozenset({"TA1", "ISB", "ISE"})


class X12Scanner(Scanner):
    def __init__(self, context: Context[Options], checkpoint: Raw | None, rescan: Rescan | None = None) -> None:
        options = context.options
        self._context, self._rescan = context, rescan
        self._setups = Setups(options, context.run.task.encoding)
        self._state = state = decode(checkpoint, ScanState) if checkpoint else ScanState(unused=self._setups.demands())
        self._framer = Framer(context.source, state.offset, context.source.size, state.delimiters, context.block_size)
        self._findings = state.range.findings
        self._ranges = self._range_builder(state.range)
        on_close = self._ranges.add_note if options.acknowledges else None
        self._envelopes = Envelopes(
            state.nesting, self._findings, context.encoding, options.lenient, options.strict, on_close
        )
        self._planner = writers.get(options.to).planner(context, state.planner)
        if self._planner.fills_pieces and not checkpoint:
            state.range.filling = Filling.first(options.items_in_a_piece, context.source.size)
        self._transactions = TransactionScanner(context, self._framer, self._ranges, self._planner)
        self._notes = NoteTaker(context, self._envelopes, self._ranges)
        self._bounds = TransactionBounds(
            context, state, self._setups, self._planner, self._envelopes, self._ranges, self._notes, self._transactions
        )
        self._bundle_finder = BundleFinder(context) if self._planner.takes_bundles else None
        self._jumps = (jump for summary in context.summaries(state.offset) for jump in decode(summary, list[Jump]))
        self._next_jump = next(self._jumps, None)

    def _range_builder(self, state: OpenRange) -> RangeBuilder:
        return RangeBuilder(self._context, state, self._tally, self._rescan)

    def _tally(self) -> tuple[int, int, int]:
        state = self._state
        return state.nesting.units, state.nesting.transactions, state.open.cutter.index if state.open else 0

    @property
    def offset(self) -> int:
        return self._framer.offset

    def checkpoint(self) -> Raw:
        self._state.offset, self._state.delimiters = self._framer.offset, self._framer.delimiters
        self._state.planner = self._planner.checkpoint()
        return Raw(encode(self._state))

    def step(self) -> list[Range]:
        state = self._state
        if state.search or (
            self._context.options.release and not self.offset and not state.seen_isa and self._is_bare()
        ):
            self._find_delimiters()
            return self._ranges.take()
        if self._jumped():
            return self._ranges.take()
        try:
            found = None if self._framer.done else self._framer.next()
        except Unframed as error:
            if self._state.seen_isa:
                self._envelopes.fault(f"{error}. The rest of the file was not read.", error.byte)
            self._finish(error.byte, "reading stops")
        else:
            if isinstance(found, Block):
                self._segments_of(found)
            elif isinstance(found, Header):
                self._header(found)
            elif isinstance(found, Stray):
                self._stray(found)
            if self._framer.done:
                self._finish(self._framer.offset, "the file ends")
        return self._ranges.take()

    def _jumped(self) -> bool:
        """Take the jump that starts here, if it fits. Otherwise see that the scan stops where the next one starts."""
        while (jump := self._next_jump) and jump.start <= self.offset:
            if jump.start == self.offset and self._fits(jump):
                self._jump(jump)
                return True
            self._next_jump = next(self._jumps, None)
        self._framer.pause = jump.start if jump else None
        return False

    def _fits(self, jump: Jump) -> bool:
        state = self._state
        if jump.delimiters != self._framer.delimiters:
            return False
        if isinstance(jump, Stretch):
            return state.open is not None and jump.fits(state.open)
        return jump.depth == self._envelopes.depth and not (state.open or state.loose or state.skipping or state.unused)

    def _jump(self, jump: Jump) -> None:
        state = self._state
        state.range.rescan_from = state.range.rescan_from or bytes(self.checkpoint())
        self._framer.jump(jump.end)
        if isinstance(jump, Stretch):
            assert state.open is not None
            self._transactions.sum(state.open, jump.start)
            state.range.pieces += jump.apply(state.open)
        else:
            jump.apply(state.nesting)
            state.range.pieces += jump.pieces
            self._after_trailer(jump.end)

    def _after_trailer(self, end: int) -> None:
        """A survey does something else here, and in `_range_builder` and `_next_transaction`."""
        self._ranges.close_if_full(end)

    def _is_bare(self) -> bool:
        return bare.opens(self._context.source)

    def _find_delimiters(self) -> None:
        """A source with no envelope is read once for its delimiters, before the scan proper."""
        state, context = self._state, self._context
        release = context.options.release or ""
        state.seen_isa = True
        try:
            search = state.search = state.search or bare.begin(context.source, release)
            if search.step(context.source, context.block_size, self._setups.divisible):
                return
        except bare.Unclear as error:
            self._envelopes.fault(str(error), error.byte)
            self._finish(error.byte, "reading stops")
        else:
            self._framer.offset, self._framer.delimiters = search.start, search.delimiters
            self._envelopes.imply(release, group=not search.has_groups)
            state.headers = [(0, 0), (0, 0)]
        state.search = None

    def _header(self, header: Header) -> None:
        self._abandon(INTERCHANGE, header.start, "ISA comes")
        self._state.seen_isa = True
        self._envelopes.open_interchange(header.row)
        self._notes.interchange(header)
        self._findings.count(read=1, filtered=1)
        self._state.headers = [(header.start, header.end)]
        if not header.is_padded:
            self._envelopes.warn(Finding(Kind.ISA_WIDTH, header.start))

    def _stray(self, stray: Stray) -> None:
        if self._framer.done and not self._state.seen_isa:
            return  # the end of the scan says what is wrong with the whole file
        if stray.looks_like_x12 or self._envelopes.depth:
            message = "there are segments here with no sound ISA before them. Ask the sender for a whole file."
            self._envelopes.fault(message, stray.start, hold=True)
        else:
            self._envelopes.warn(Finding(Kind.STRAY_TEXT, stray.start))

    def _segments_of(self, block: Block) -> None:
        if block.wrong_length:
            self._envelopes.warn(Finding(Kind.BINARY_LENGTH, block.start_of(0), segment=block.row(0)[0]))
        index = 0
        while index < len(block.segments):
            if self._state.open:
                index = self._inside(self._state.open, block, index)
            else:
                index += self._outside(block, index)
        if self._state.open:  # in whole blocks, which come with no copy
            self._transactions.sum(self._state.open, self._framer.offset // limits.MB * limits.MB)

    def _inside(self, current: OpenTransaction, block: Block, first: int) -> int:
        """Gives the next segment's index."""
        index, ending = self._transactions.follow(current, self._setups.table(current.transaction), block, first)
        if ending == "SE":
            self._bounds.close(current, block.row(index), block.start_of(index), block.end_of(index))
            self._after_trailer(block.end_of(index))
            return index + 1
        if ending:
            self._abandon(TRANSACTION, block.start_of(index), f"{ending} comes")
        return index

    def _outside(self, block: Block, index: int) -> int:
        """Take a segment that is in no transaction, or a bundle, and give how many segments that was."""
        state, envelopes = self._state, self._envelopes
        row, start = block.row(index), block.start_of(index)
        if row[0] not in ENVELOPE:
            self._findings.count(read=1, rejected=state.skipping)
            if not state.skipping:
                self._keep_loose(block, index)
            return 1
        was_skipping = state.skipping
        self._close_loose(start)
        if row[0] == "ST" and envelopes.depth > GROUP:
            transaction = self._next_transaction(block, row, start)
            if not (segments := self._take_bundle(transaction, block, row)):
                self._bounds.open(transaction, row)  # its ST is walked with the rest
            return segments
        if row[0] == "ST":
            self._skip_ungrouped(row, start, block.end_of(index))
            return 1
        self._findings.count(read=1, filtered=1)
        if row[0] == "GS":
            envelopes.abandon(GROUP, start, "GS comes")
            envelopes.open_group(row)
            self._notes.group(row, start)
            state.headers = [state.headers[0], (start, block.end_of(index))]
        elif row[0] == "IEA" and envelopes.is_stated(INTERCHANGE):
            envelopes.abandon(GROUP, start, "IEA comes")
            envelopes.close(row, start)
            self._after_trailer(block.end_of(index))
        elif row[0] == "GE" and envelopes.is_stated(GROUP):
            envelopes.close(row, start)
            self._after_trailer(block.end_of(index))
        elif not (was_skipping and row[0] == "SE"):
            envelopes.fault(f"{row[0]} closes nothing. Ask the sender for a whole file.", start)
        return 1

    def _skip_ungrouped(self, row: list[str], start: int, end: int) -> None:
        self._ranges.close_if_full(start)
        fault = self._envelopes.fault("ST comes with no GS before it. Ask the sender for a whole file.", start)
        set_id, control = (self._envelopes.value(row, position)[:IDENTIFIER_CHARACTERS] for position in (1, 2))
        self._ranges.add_ungrouped(Broken(None, None, set_id, control, start, end, fault))
        self._findings.count(read=1, filtered=1, transactions=1)
        self._state.skipping = True

    def _keep_loose(self, block: Block, index: int) -> None:
        state, start = self._state, block.start_of(index)
        if block.row(index)[0] not in _BETWEEN_GROUPS:
            self._envelopes.warn(Finding(Kind.LOOSE_SEGMENT, start))
        if state.loose is None:
            unit, envelope = self._envelopes.new_unit(), self._envelopes.nesting.envelope
            state.loose = Loose(unit, block.delimiters, start, start, envelope=envelope)
        state.loose.end = block.end_of(index)
        state.loose.segments += 1

    def _close_loose(self, offset: int) -> None:
        state = self._state
        state.skipping = False
        if state.loose:
            self._ranges.add_loose(state.loose, offset)
            state.loose = None

    def _next_transaction(self, block: Block, row: list[str], start: int) -> Transaction:
        state, envelopes = self._state, self._envelopes
        envelope = state.nesting.envelope
        assert envelope is not None
        set_id, control, convention = (envelopes.value(row, position)[:IDENTIFIER_CHARACTERS] for position in (1, 2, 3))
        # ST03 overrides GS08 where it names an implementation guide.
        release = convention if convention.startswith("00") else envelope.release or envelope.version
        setup = self._setups.choose(envelope, set_id, release)
        if state.unused:
            state.unused -= self._setups.demands_met(setup)
        unit, number = state.nesting.units, state.nesting.transactions + 1
        return Transaction(unit, number, set_id, control, release, envelope, block.delimiters, setup, start)

    def _take_bundle(self, first: Transaction, block: Block, row: list[str]) -> int:
        """Gives how many segments it has, or 0 if none begins here."""
        if self._bundle_finder is None or first.setup.guide_id is None:
            return 0
        table, limit = self._setups.table(first), self._framer.pause or self._context.source.size
        if not (found := self._bundle_finder.find(first, row, table, limit, self._ranges.batch_size(first.setup))):
            return 0
        segments, end = self._bounds.add_bundle(first, row, found)
        if end > block.end:
            self._framer.jump(end)
        self._after_trailer(end)
        return segments

    def _abandon(self, depth: int, offset: int, cause: str) -> None:
        self._envelopes.abandon(depth, offset, cause)
        if current := self._state.open:
            self._bounds.abandon(current, offset)
        self._close_loose(offset)

    def _finish(self, offset: int, cause: str) -> None:
        state, source = self._state, self._context.source
        self._abandon(INTERCHANGE, offset, cause)
        if not state.seen_isa:
            self._envelopes.fault(
                bare.NEEDS_RELEASE if self._is_bare() else isa.diagnose(source.read(0, isa.LONGEST)), 0
            )
        elif not (state.nesting.units or state.range.earlier_faults or self._findings.fault_count):
            self._envelopes.fault("the file has envelopes, but no transaction.", 0, "NO_TRANSACTION_SETS")
        if state.nesting.transactions:
            self._setups.refuse_unmet(state.unused)
        self._planner.finish()
        self._ranges.close(source.size, is_last=True)
        self.done = True


def rescanned(context: Context[Options], rescan: Rescan) -> Range:
    """The range that the scan would have given, had it made no jump."""
    scanner = X12Scanner(context, Raw(rescan.checkpoint), rescan)
    while not scanner.done:
        if ranges := scanner.step():
            return ranges[0]
    raise LostWork("A range does not end where the scan said.")
