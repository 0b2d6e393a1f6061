"""Made-up claims, enrollments and remittances. Amounts are in cents until they are written."""

from collections.abc import Iterable, Iterator
from itertools import count
from random import Random

from bytesaw.samples.envelopes import interchange

Block = list[str]

_SURNAMES = ("LI", "OKAFOR", "GARCIA", "NGUYEN", "O'BRIEN", "KOWALSKI", "PATEL", "MONTGOMERY-HALE", "BERG", "ADAMS")
_NAMES = ("ANA", "BEN", "CHRISTOPHER", "DANA", "ELENA", "JO", "MALIK", "PRIYA", "ROSALIND", "WEI")
_STREETS = ("ELM ST", "LAKEVIEW AVE", "OLD MILL ROAD", "5TH ST*APT 12", "NORTH RIVERSIDE PARKWAY")
_TOWNS = ("DAYTON*OH*45402", "COLUMBUS*OH*432151234", "FORT WAYNE*IN*46802", "ERIE*PA*16501")
_DIAGNOSES = ("J069", "I10", "E119", "M5450", "Z0000", "R519", "K219", "F411")
_PROCEDURES = ("99213", "99214:25", "85025", "36415", "80053", "93000", "71046:26", "97110:GP:59")
_CLAIMS_UNDER_A_HEADER = 500
_CLAIMS_HEADING = [
    "BHT*0019*00*B20260115*20260115*0930*CH",
    "NM1*41*2*LAKESIDE BILLING*****46*LB4821",
    "PER*IC*CLAIMS DESK*TE*9375550100",
    "NM1*40*2*EXAMPLE HEALTH PLAN*****46*60054",
    "HL*1**20*1",
    "PRV*BI*PXC*207Q00000X",
    "NM1*85*2*LAKESIDE CLINIC*****XX*1234567893",
    "N3*100 HARBOR DR",
    "N4*DAYTON*OH*454021234",
    "REF*EI*310000001",
]


def claims(size: int, seed: int = 1) -> Iterator[bytes]:
    """One 837P of about `size` bytes, all under one billing provider."""
    blocks = _up_to(size, _CLAIMS_HEADING, _subscribers(Random(seed)))
    return interchange("HC", "005010X222A1", [blocks], "837", "CLINIC", "PLAN")


def single_claims(number: int, seed: int = 1) -> Iterator[bytes]:
    """837Ps of one claim each."""
    chance = Random(seed)
    transactions = ([_CLAIMS_HEADING, next(_subscribers(chance, (1,)))] for _ in range(number))
    return interchange("HC", "005010X222A1", transactions, "837", "CLINIC", "PLAN")


def enrollment(size: int, seed: int = 1) -> Iterator[bytes]:
    """One 834 of about `size` bytes, in which dependents follow their subscriber."""
    heading = [
        "BGN*00*E20260115*20260115*0930****4",
        "REF*38*GROUP4821",
        "DTP*007*D8*20260101",
        "N1*P5*EXAMPLE MANUFACTURING*FI*310000002",
        "N1*IN*EXAMPLE HEALTH PLAN*FI*310000003",
    ]
    chance = Random(seed)
    blocks = _up_to(size, heading, (_family(number, chance) for number in count(1)))
    return interchange("BE", "005010X220A1", [blocks], "834", "EMPLOYER", "PLAN")


def remittance(size: int, seed: int = 1) -> Iterator[bytes]:
    """One 835 of about `size` bytes, in which every line, every claim and the payment balance."""
    return interchange("HP", "005010X221A1", [_remittance(size, seed)], "835", "PLAN", "CLINIC")


def _up_to(size: int, heading: Block, blocks: Iterable[Block]) -> Iterator[Block]:
    yield heading
    for block in blocks:
        yield block
        size -= _length(block)
        if size <= 0:
            return


def _subscribers(chance: Random, claim_counts: tuple[int, ...] = (1, 1, 1, 2, 3)) -> Iterator[Block]:
    levels, numbers = count(2), count(1)
    while True:
        level, surname, address = next(levels), chance.choice(_SURNAMES), _address(chance)
        is_patient = chance.random() < 0.75
        block = [
            f"HL*{level}*1*22*{int(not is_patient)}",
            f"SBR*P*{'18' * is_patient}*G{chance.randrange(10**4)}******CI",
            f"NM1*IL*1*{surname}*{_given_names(chance)}***MI*W{chance.randrange(10**9):09}",
            *([*address, _birth(chance, 1945, 2005)] if is_patient else []),
            "NM1*PR*2*EXAMPLE HEALTH PLAN*****PI*60054",
        ]
        if not is_patient:
            block += [f"HL*{next(levels)}*{level}*23*0", "PAT*19", f"NM1*QC*1*{surname}*{chance.choice(_NAMES)}"]
            block += [*address, _birth(chance, 2006, 2025)]
        for _ in range(chance.choice(claim_counts)):
            block += _claim(next(numbers), chance)
        yield block


def _claim(number: int, chance: Random) -> Block:
    charges, day = _charges(chance), _day(chance)
    first, *others = chance.sample(_DIAGNOSES, chance.randint(1, 4))
    block = [f"CLM*A{number}*{_money(sum(charges))}***11:B:1*Y*A*Y*Y"]
    if chance.random() < 0.2:
        block.append(f"DTP*431*D8*202511{chance.randint(1, 30):02}")
    if chance.random() < 0.15:
        block.append(f"REF*G1*{chance.getrandbits(36):X}")
    if chance.random() < 0.05:
        block.append("NTE*ADD*RECORDS AVAILABLE ON REQUEST")
    block.append("*".join([f"HI*ABK:{first}", *(f"ABF:{code}" for code in others)]))
    if chance.random() < 0.4:
        block += [
            f"NM1*82*1*{chance.choice(_SURNAMES)}*{_given_names(chance)}***XX*1987654328",
            "PRV*PE*PXC*207R00000X",
        ]
    for line, charge in enumerate(charges, 1):
        service = f"SV1*HC:{chance.choice(_PROCEDURES)}*{_money(charge)}*UN*1***{'1:2' if others else '1'}"
        block += [f"LX*{line}", service, f"DTP*472*D8*{day}"]
        if number % 2:
            block.append(f"REF*6R*{number}-{line}")
    return block


def _family(number: int, chance: Random) -> Block:
    surname, relations = chance.choice(_SURNAMES), ("18", "01", "19", "19", "19")[: chance.choice((1, 1, 2, 3, 4, 5))]
    plans = ("HLT", "DEN", "VIS")[: chance.randint(1, 3)]
    start = f"20{chance.randint(24, 25)}{chance.randint(1, 12):02}01"
    block = []
    for relation in relations:
        is_subscriber = relation == "18"
        block += [
            "INS*Y*18*030*XN*A***FT" if is_subscriber else f"INS*N*{relation}*030*XN*A",
            f"REF*0F*S{number:08}",
            "REF*1L*GROUP4821",
            f"DTP*356*D8*{start}",
            f"NM1*IL*1*{surname}*{_given_names(chance)}***34*9{chance.randrange(10**8):08}",
        ]
        if is_subscriber and chance.random() < 0.6:
            block.append(f"PER*IP**HP*93755501{chance.randrange(100):02}")
        if is_subscriber:
            block += _address(chance)
        block.append(_birth(chance, 2006, 2023) if relation == "19" else _birth(chance, 1960, 1985))
        for plan in plans:
            coverage = f"*{'FAM' if len(relations) > 1 else 'EMP'}" if is_subscriber else ""
            block += [f"HD*030**{plan}*{plan}-STANDARD{coverage}", f"DTP*348*D8*{start}"]
    return block


def _remittance(size: int, seed: int) -> Iterator[Block]:
    # The total comes first, so the claims are made twice rather than held.
    paid = sum(cents for cents, _ in _payments(size, Random(seed)))
    withheld = paid // 100
    yield [
        f"BPR*I*{_money(paid - withheld)}*C*CHK************20260115",
        "TRN*1*70012345*1310000003",
        "DTM*405*20260114",
        *("N1*PR*EXAMPLE HEALTH PLAN", "N3*1 PLAZA WAY", "N4*COLUMBUS*OH*43215", "PER*BL*EDI DESK*TE*6145550100"),
        *("N1*PE*LAKESIDE CLINIC*XX*1234567893", "REF*TJ*310000001"),
    ]
    yield from (block for _, block in _payments(size, Random(seed)))
    yield [f"PLB*1234567893*20261231*WO:R20251201*{_money(withheld)}"]


def _payments(size: int, chance: Random) -> Iterator[tuple[int, Block]]:
    for number in count():
        charges, day = _charges(chance), _day(chance)
        lines, paid, owed = [], 0, 0
        for charge in charges:
            allowed = charge * chance.randint(50, 95) // 100
            share = allowed // 5 if chance.random() < 0.5 else 0
            paid, owed = paid + allowed - share, owed + share
            lines += [
                f"SVC*HC:{chance.choice(_PROCEDURES)}*{_money(charge)}*{_money(allowed - share)}**1",
                f"DTM*472*{day}",
                f"CAS*CO*45*{_money(charge - allowed)}",
                *([f"CAS*PR*2*{_money(share)}"] if share else []),
                f"AMT*B6*{_money(allowed)}",
            ]
        header, place = divmod(number, _CLAIMS_UNDER_A_HEADER)
        amounts = f"{_money(sum(charges))}*{_money(paid)}*{_money(owed) if owed else ''}"
        block = [
            *([] if place else [f"LX*{header + 1}"]),
            f"CLP*A{number + 1}*1*{amounts}*12*{chance.randrange(10**13):013}*11*1",
            f"NM1*QC*1*{chance.choice(_SURNAMES)}*{_given_names(chance)}***MI*W{chance.randrange(10**9):09}",
            *lines,
        ]
        yield paid, block
        size -= _length(block)
        if size <= 0:
            return


def _length(block: Block) -> int:
    return sum(map(len, block)) + len(block)


def _given_names(chance: Random) -> str:
    return f"{chance.choice(_NAMES)}*{chance.choice(('', '', 'A', 'M', 'LEE'))}"


def _address(chance: Random) -> Block:
    return [f"N3*{chance.randint(1, 9999)} {chance.choice(_STREETS)}", f"N4*{chance.choice(_TOWNS)}"]


def _birth(chance: Random, earliest: int, latest: int) -> str:
    day = f"{chance.randint(earliest, latest)}{chance.randint(1, 11):02}{chance.randint(1, 28):02}"
    return f"DMG*D8*{day}*{chance.choice('FM')}"


def _day(chance: Random) -> str:
    return f"202512{chance.randint(1, 31):02}"


def _charges(chance: Random) -> list[int]:
    return [chance.randint(60, 1800) * 25 for _ in range(chance.choice((1, 1, 2, 2, 3, 4, 8)))]


def _money(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}".rstrip("0").rstrip(".")
