"""The scan of an X12 source: what stands around its transactions, and where each one begins and ends."""

from msgspec import Raw, Struct, field

from bytesaw import limits
from bytesaw.jobs.base import Context, Scanner
from bytesaw.jobs.fragment import census, isa
from bytesaw.jobs.fragment.cutter import Cutter
from bytesaw.jobs.fragment.envelopes import GROUP, INTERCHANGE, TRANSACTION, Envelopes, Nesting
from bytesaw.jobs.fragment.following import Follower, OpenTransaction
from bytesaw.jobs.fragment.framing import Batch, Framer, Stray, Unframed
from bytesaw.jobs.fragment.gathering import Gatherer, OpenRange
from bytesaw.jobs.fragment.isa import Delimiters, Header
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Fragment, Loose, Span, Transaction
from bytesaw.jobs.fragment.table import ENVELOPE
from bytesaw.jobs.fragment.treatments import Treatments
from bytesaw.jobs.fragment.walker import Place
from bytesaw.jobs.fragment.x12_output import checks, numbers
from bytesaw.jobs.fragment.x12_output.text import Refusal
from bytesaw.records import Range, decode, encode

_BETWEEN_GROUPS = frozenset({"TA1", "ISB", "ISE"})


class _State(Struct):
    offset: int = 0
    delimiters: Delimiters | None = None
    nesting: Nesting = field(default_factory=Nesting)
    open: OpenTransaction | None = None
    loose: Loose | None = None
    skipping: bool = False  # through a transaction that is outside any group
    seen_isa: bool = False
    transactions: int = 0
    unused: set[str] = set()  # options that the command line gave, and that no transaction has had a use for
    headers: list[tuple[int, int]] = []  # where the open ISA and GS are
    needs: dict[str, numbers.Need] = {}  # of control numbers, by pair of partners
    range: OpenRange = field(default_factory=OpenRange)


class X12Scanner(Scanner):
    def __init__(self, context: Context[Options], checkpoint: Raw | None) -> None:
        options = context.options
        self._context = context
        self._treatments = Treatments(options, context.run.task.encoding)
        self._state = state = decode(checkpoint, _State) if checkpoint else _State(unused=self._treatments.demands())
        self._framer = Framer(context.source, state.offset, context.source.size, state.delimiters, context.block_size)
        self._findings = state.range.findings
        self._envelopes = Envelopes(state.nesting, self._findings, context.encoding, options.lenient, options.strict)
        self._gatherer = Gatherer(context, state.range)
        self._follower = Follower(context, self._framer, self._gatherer)

    @property
    def offset(self) -> int:
        return self._framer.offset

    def checkpoint(self) -> Raw:
        self._state.offset, self._state.delimiters = self._framer.offset, self._framer.delimiters
        return Raw(encode(self._state))

    def step(self) -> list[Range]:
        try:
            found = None if self._framer.done else self._framer.next()
        except Unframed as error:
            if self._state.seen_isa:
                self._envelopes.fault(f"{error}. The rest of the file was not read.", error.byte)
            self._finish(error.byte, "reading stops")
        else:
            if isinstance(found, Batch):
                self._batch(found)
            elif isinstance(found, Header):
                self._header(found)
            elif isinstance(found, Stray):
                self._stray(found)
            if self._framer.done:
                self._finish(self._framer.offset, "the file ends")
        return self._gatherer.take()

    def _header(self, header: Header) -> None:
        self._abandon(INTERCHANGE, header.start, "ISA comes")
        self._state.seen_isa = True
        self._findings.count(read=1, filtered=1)
        self._envelopes.open_interchange(header.row)
        self._state.headers = [(header.start, header.end)]
        if not header.is_padded:
            self._envelopes.warn("ISA_WIDTH", "ISA's elements do not have their fixed widths", header.start)

    def _stray(self, stray: Stray) -> None:
        if self._framer.done and not self._state.seen_isa:
            return  # the end of the scan says what is wrong with the whole file
        if stray.looks_like_x12 or self._envelopes.depth:
            message = "there are segments here with no sound ISA before them. Ask the sender for a whole file."
            self._envelopes.fault(message, stray.start, hold=True)
        else:
            self._envelopes.warn("STRAY_TEXT", "Text outside any interchange was passed over", stray.start)

    def _batch(self, batch: Batch) -> None:
        if batch.warning:
            self._envelopes.warn("BINARY_LENGTH", batch.warning, batch.start_of(0))
        index = 0
        while index < len(batch.segments):
            if self._state.open:
                index = self._inside(self._state.open, batch, index)
            else:
                index += self._outside(batch, index)
        if self._state.open:  # in whole blocks, which come with no copy
            self._follower.sum(self._state.open, self._framer.offset // limits.MB * limits.MB)

    def _inside(self, current: OpenTransaction, batch: Batch, first: int) -> int:
        """Gives the next segment's index."""
        index, ending = self._follower.follow(current, self._treatments.table(current.transaction), batch, first)
        if ending == "SE":
            self._trailer(current, batch.row(index), batch.start_of(index), batch.end_of(index))
            return index + 1
        if ending:
            self._abandon(TRANSACTION, batch.start_of(index), f"{ending} comes")
        return index

    def _outside(self, batch: Batch, index: int) -> int:
        """Take a segment that is in no transaction. Gives 0 for an ST, which is walked with the rest."""
        state, envelopes = self._state, self._envelopes
        row, start = batch.row(index), batch.start_of(index)
        if row[0] not in ENVELOPE:
            self._findings.count(read=1, rejected=state.skipping)
            if not state.skipping:
                self._keep_loose(batch, index)
            return 1
        was_skipping = state.skipping
        self._close_loose(start)
        if row[0] == "ST" and envelopes.depth > GROUP:
            self._begin_transaction(batch, row, start)
            return 0
        self._findings.count(read=1, filtered=1)
        if row[0] == "GS":
            envelopes.abandon(GROUP, start, "GS comes")
            envelopes.open_group(row)
            state.headers = [state.headers[0], (start, batch.end_of(index))]
        elif row[0] == "IEA":
            envelopes.abandon(GROUP, start, "IEA comes")
            envelopes.close(row, start)
        elif row[0] == "GE" and envelopes.depth > GROUP:
            envelopes.close(row, start)
        elif row[0] == "ST":
            envelopes.fault("ST comes with no GS before it. Ask the sender for a whole file.", start)
            self._findings.count(transactions=1)
            state.skipping = True
        elif not (was_skipping and row[0] == "SE"):
            envelopes.fault(f"{row[0]} closes nothing. Ask the sender for a whole file.", start)
        return 1

    def _keep_loose(self, batch: Batch, index: int) -> None:
        state, start = self._state, batch.start_of(index)
        if batch.row(index)[0] not in _BETWEEN_GROUPS:
            self._envelopes.warn("LOOSE_SEGMENT", "A segment is outside any transaction", start)
        state.loose = state.loose or Loose(self._envelopes.new_unit(), batch.delimiters, start, start)
        state.loose.end = batch.end_of(index)
        state.loose.segments += 1

    def _close_loose(self, offset: int) -> None:
        state = self._state
        state.skipping = False
        if state.loose:
            self._gatherer.add_loose(state.loose, offset)
            state.loose = None

    def _begin_transaction(self, batch: Batch, row: list[str], start: int) -> None:
        state, envelopes = self._state, self._envelopes
        envelope = state.nesting.envelope
        assert envelope is not None
        set_id, control, convention = (envelopes.value(row, position)[:80] for position in (1, 2, 3))
        # ST03 overrides GS08 where it names an implementation guide.
        release = convention if convention.startswith("00") else envelope.release or envelope.version
        treatment = self._treatments.choose(envelope, set_id, release)
        if state.unused:
            state.unused -= self._treatments.demands_met(treatment)
        envelopes.open_inner(control)
        state.transactions += 1
        self._findings.count(transactions=1)
        transaction = Transaction(
            envelopes.new_unit(),
            state.transactions,
            set_id,
            control,
            release,
            envelope,
            batch.delimiters,
            treatment,
            start,
        )
        state.open = OpenTransaction(transaction, Cutter(treatment.batch_size, Span(start, start, 1, Place())), start)

    def _trailer(self, current: OpenTransaction, row: list[str], start: int, end: int) -> None:
        self._state.nesting.levels[-1].count = segments = current.segments
        last = current.cutter.finish(end, segments)
        transaction, span = current.transaction, current.cutter.oversized
        if span and transaction.treatment.loop:
            message = census.too_large(self._context.source, span, self._treatments.table(transaction), transaction)
            self._envelopes.fault(message, span.start, "FAILED_TO_TRANSLATE", hold=True)
        if self._context.options.to == "x12":
            transaction.headers, transaction.trailer, transaction.segments = self._state.headers, start, segments
            last = self._last_x12_piece(current, last)
        self._end_transaction(current, last, end, self._envelopes.close(row, start))

    def _last_x12_piece(self, current: OpenTransaction, last: Fragment | None) -> Fragment | None:
        """A transaction with nothing to cut on is one piece. One that is cut has to allow it."""
        transaction, cutter = current.transaction, current.cutter
        if cutter.index == 0:
            cutter.index = 1
            return Fragment(0, [], [])
        if cutter.index > 1 and not cutter.oversized:
            try:
                checks.check_shell(self._context.source, transaction, cutter.shell)
                transaction.shell = cutter.shell
            except Refusal as refusal:
                self._envelopes.fault(checks.advice(refusal), transaction.start, "FAILED_TO_TRANSLATE", hold=True)
        return last

    def _end_transaction(self, current: OpenTransaction, last: Fragment | None, end: int, sound: bool) -> None:
        state, transaction = self._state, current.transaction
        state.open = None
        self._follower.sum(current, end)
        self._findings.count(read=current.segments)
        transaction.end, transaction.sound, transaction.fragment_count = end, sound, current.cutter.index
        if sound and self._context.options.to == "x12":
            transaction.number_offset = numbers.add(state.needs, transaction)
        if last:
            self._gatherer.add_fragment(transaction.unit, last, None)
        self._gatherer.add_transaction(transaction, current.cutter.shell, current.segments)

    def _abandon(self, depth: int, offset: int, cause: str) -> None:
        self._envelopes.abandon(depth, offset, cause)
        if current := self._state.open:
            self._end_transaction(current, current.cutter.finish(offset, current.segments), offset, sound=False)
        self._close_loose(offset)

    def _finish(self, offset: int, cause: str) -> None:
        state, source = self._state, self._context.source
        self._abandon(INTERCHANGE, offset, cause)
        if not state.seen_isa:
            self._envelopes.fault(isa.diagnose(source.read(0, isa.LONGEST)), 0)
        elif not (state.nesting.units or state.range.earlier_faults or self._findings.fault_count):
            self._envelopes.fault("the file has envelopes, but no transaction.", 0, "NO_TRANSACTION_SETS")
        if state.transactions:
            self._treatments.refuse_unmet(state.unused)
        if self._context.options.to == "x12":
            numbers.reserve(self._context, state.needs)
        self._gatherer.close(source.size)
        self.done = True
