"""A generated flat file with the counts of a real one: 852 MB, of whose 1,628,565 records 816,190 are DTL."""

import random
from collections.abc import Iterator

RECORDS = 1_628_565
DETAILS = 816_190
OTHER_TYPES = "AUD,HDR,LIN,NAM,SUM"


def generate() -> Iterator[bytes]:
    """Records vary in length and come in no pattern, and DTL also occurs inside them."""
    chance = random.Random(1)
    text = bytes(chance.choices(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789          ", k=100_000))
    others = OTHER_TYPES.encode().split(b",")
    details = DETAILS
    for left in range(RECORDS, 0, -1):
        is_detail = chance.randrange(left) < details
        details -= is_detail
        start = chance.randrange(99_000)
        body = text[start : start + chance.randint(412, 612)]
        yield b"%b%07d%b\n" % (b"DTL" if is_detail else chance.choice(others), RECORDS - left, body)
