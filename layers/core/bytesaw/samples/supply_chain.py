"""Made-up inventory reports."""

import random
from collections.abc import Iterator

from bytesaw.samples.envelopes import interchange

_MATERIALS = ("Cotton", "Linen", "Wool", "Bamboo", "Memory Foam", "Oak", "Steel", "Ceramic")
_GOODS = ("Sheet Set", "Pillow", "Throw", "Mattress Topper", "Side Table", "Lamp", "Rug", "Curtain Panel")
_SIZES = ("Twin", "Full", "Queen", "King", '18"', '24" x 36"', "Small", "Large")


def inventory(size: int, seed: int = 1, transactions: int = 1) -> Iterator[bytes]:
    """846 transactions that come to about `size` bytes."""
    chance = random.Random(seed)
    return interchange("IB", "004010", (_inventory(size // transactions, chance) for _ in range(transactions)), "846")


def _inventory(size: int, chance: random.Random) -> Iterator[list[str]]:
    yield ["BIA*00*SI*STOCK-20260115*20260115*0930", "REF*IA*48213", "N1*WH*Main Warehouse*92*W01"]
    items = 0
    while size > 0:
        items += 1
        item = _item(items, chance.getrandbits(80))
        size -= sum(map(len, item)) + len(item)
        yield item
    yield [f"CTT*{items}"]


def _item(number: int, bits: int) -> list[str]:
    upc = f"*UP*{bits % 10**12:012}" if bits & 3 else ""
    item = [f"LIN*{number}*SK*{bits >> (44 + bits % 13):X}{upc}"]
    if bits >> 2 & 3:
        item.append(f"PID*F*08***{_MATERIALS[bits >> 4 & 7]} {_GOODS[bits >> 7 & 7]}, {_SIZES[bits >> 10 & 7]}")
    if bits >> 13 & 1:
        item.append(f"CTP**WHL*{bits >> 14 & 511}.{(bits >> 23) % 100:02}")
    item.append(f"QTY*33*{bits >> 30 & 1023}*EA")
    if not bits >> 40 & 7:
        item.append(f"SCH*{bits >> 43 & 255}*EA***018*202602{(bits >> 51) % 28 + 1:02}")
    return item
