"""Made-up inventory reports and orders."""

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


def orders(count: int, seed: int = 1) -> Iterator[bytes]:
    """850s of one to eight lines."""
    chance = random.Random(seed)
    return interchange("PO", "004010", ([_order(number, chance)] for number in range(count)), "850")


def _order(number: int, chance: random.Random) -> list[str]:
    lines = chance.randint(1, 8)
    order = [f"BEG*00*SA*P{number:07}**20260115", "DTM*002*20260201", f"N1*ST*Store*92*{chance.randrange(900):04}"]
    for line in range(1, lines + 1):
        price = f"{chance.randint(1, 400)}.{chance.randrange(100):02}"
        order.append(f"PO1*{line}*{chance.randint(1, 48)}*EA*{price}**UP*{chance.randrange(10**12):012}")
        if chance.random() < 0.3:
            order.append(f"PID*F****{chance.choice(_MATERIALS)} {chance.choice(_GOODS)}")
    return [*order, f"CTT*{lines}"]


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
