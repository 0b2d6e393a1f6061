"""Lists that are read out of a run's receipts, a few receipts to a page."""

from collections.abc import Iterable, Mapping

from bytesaw import limits
from bytesaw.events import Json
from bytesaw.jobs.base import Sealed
from bytesaw.jobs.fragment.acks import answers
from bytesaw.jobs.fragment.plan import Transaction, transactions_of

READ_COST = 20  # in the units of a page's budget


def cost(units: int) -> int:
    """Of reading something. It never takes a whole page's budget, so that every page gets further."""
    return min(READ_COST + units, limits.PAGE_BUDGET // 4)


def transactions(sealed: Sealed) -> list[Transaction]:
    """Those that the range wrote any part of, in order. One with a broken envelope is not among them."""
    if sealed.manifest.run.task.job != "fragment" or answers.are_in(sealed.receipt):
        return []
    return list(transactions_of(sealed.receipt))


def named(transaction: Transaction) -> Json:
    return {"transactionNumber": transaction.number, "set": transaction.set, "controlNumber": transaction.control}


def has_search(query: Mapping[str, str], values: Iterable[object]) -> bool:
    sought = query.get("search", "").strip().casefold()
    return not sought or any(sought in str(value).casefold() for value in values if value is not None)
