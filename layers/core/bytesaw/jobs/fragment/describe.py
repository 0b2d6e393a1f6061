"""What `bytesaw inspect` says of an X12 source."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from bytesaw import limits, signatures
from bytesaw.jobs.base import Context, Guess
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import UNKNOWN, RangeDetail, Transaction
from bytesaw.jobs.fragment.setups import Setups
from bytesaw.reader import Reader
from bytesaw.stored import Range, decode
from bytesaw.x12.grammar.loop_counts import count_loops
from bytesaw.x12.grammar.spans import Span
from bytesaw.x12.grammar.walker import WalkerState
from bytesaw.x12.guides.outline import Node
from bytesaw.x12.syntax import bare, isa
from bytesaw.x12.syntax.envelopes import Party

_SHOWN = 20
_GUESSED_RELEASE = "004010"


def guess(source: Reader) -> Guess[Options] | None:
    start = source.read(0, limits.STRAY_TEXT_BYTES)
    has_isa = isa.find(start.decode("latin-1"), 0, at_end=True)
    if not has_isa and bare.opens(source):
        stated = bare.stated_release(source)
        release, kind = (
            stated or _GUESSED_RELEASE,
            "X12 with no envelope" + ("" if stated else " (the release is a guess)"),
        )
        return Guess(kind, Options(release=release), ["--release", release], {"release": release}, certainty=3)
    # X12 that is damaged, or in an encoding that was not named, is still X12. The scan says what is wrong.
    damaged = signatures.opens_with(start, b"ISA*", b"ST*", b"GS*") or signatures.opens_in_ebcdic(start, "ISA")
    if damaged or has_isa:
        return Guess("X12", Options(), [], {}, certainty=3)
    return None


def describe(context: Context[Options], ranges: Iterable[Range]) -> Iterator[str]:
    setups = Setups(context.options, context.run.task.encoding)
    partners: Counter[str] = Counter()
    sets: Counter[str] = Counter()
    loops: defaultdict[str, Counter[Node]] = defaultdict(Counter)
    for transaction in _transactions(ranges):
        envelope, guide = transaction.envelope, transaction.setup.guide_id
        partners[f"{_party(envelope.sender)} to {_party(envelope.receiver)}"] += 1
        kind = f"{transaction.set}, release {transaction.release}, " + (f"guide {guide}" if guide else "no guide")
        sets[kind] += 1
        if guide:
            span = Span(transaction.start, transaction.end, 1, WalkerState())
            table = setups.table(transaction)
            loops[kind] += count_loops(context.source, span, table, transaction.delimiters, context.source.size)
    for pair, count in partners.most_common(_SHOWN):
        yield f"Partners: {pair}: {count:,} transaction(s)"
    for kind, count in sets.most_common(_SHOWN):
        yield f"Set {kind}: {count:,} transaction(s)"
        for loop, iterations in sorted(loops[kind].items(), key=lambda found: found[0].index):
            mark = "  <- fragments are cut on this" if loop.is_item else ""
            yield f"  {iterations:>13,}  {'  ' * (loop.depth - 1)}{loop.key}{mark}"
    if more := max(len(partners) - _SHOWN, 0) + max(len(sets) - _SHOWN, 0):
        yield f"And {more:,} more pair(s) of partners or set(s)."


def _transactions(ranges: Iterable[Range]) -> Iterator[Transaction]:
    for range_ in ranges:
        for part in decode(range_.detail, RangeDetail).each_part():
            if part.scanned and part.bundle:
                yield from part.bundle.transactions(part.scanned.transaction)
            elif part.scanned and part.has_frame:
                yield part.scanned.transaction


def _party(party: Party) -> str:
    return f"{party.qualifier}/{party.id}" if party.id else UNKNOWN
