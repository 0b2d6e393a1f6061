"""Which pieces a fault holds back. A hold is a half-open run of units."""

from bisect import bisect_right
from collections.abc import Callable, Iterable

from bytesaw.findings import Units
from bytesaw.stored import Piece, Receipt


def merged(holds: Iterable[Units]) -> list[Units]:
    result: list[Units] = []
    for first, end in sorted(holds):
        if result and first <= result[-1][1]:
            result[-1] = (result[-1][0], max(result[-1][1], end))
        else:
            result.append((first, end))
    return result


def shared(receipt: Receipt) -> list[Units]:
    """The receipt's holds that may touch another receipt's pieces: all but those well inside its own units."""
    if not receipt.findings.holds:
        return []
    units = [each.unit for each in receipt.shares or receipt.pieces] or [0]
    lowest, highest = min(units), max(units)
    return [(first, end) for first, end in merged(receipt.findings.holds) if first <= lowest or end > highest]


def held_in(receipt: Receipt, shared_holds: list[Units]) -> Callable[[int], bool]:
    """Whether a unit of this receipt is held back."""
    return inside(receipt.findings.holds + shared_holds)


def inside(holds: Iterable[Units]) -> Callable[[int], bool]:
    # A unit is inside a hold when an odd number of edges lie at or before it.
    edges = [edge for hold in merged(holds) for edge in hold]
    return (lambda unit: bisect_right(edges, unit) % 2 == 1) if edges else _never


def _never(unit: int) -> bool:
    return False


def announced(receipt: Receipt, shared_holds: list[Units]) -> list[Piece]:
    if not receipt.findings.holds and not shared_holds:
        return receipt.pieces
    is_held = held_in(receipt, shared_holds)
    return [piece for piece in receipt.pieces if not is_held(piece.unit)]
