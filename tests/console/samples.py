"""The files that the console's tests look at: one of over 100,000 transactions, and small ones beside it."""

from bytesaw.samples.supply_chain import orders
from tests.api.test_withheld import members
from tests.support import bytesaw, interchange, inventory, transaction

MARKUP = "<img src=x onerror=alert(1)>"
PARTNER = "<img src=x>"
LONG_NUMBER = "123456789012345.678901"

SENT = 100_000
HELD_BACK = range(99_000, 99_120)
LAST = SENT + len(HELD_BACK)

CLAIMS = (
    "BHT*0019*00*1*20240101*1200*CH~HL*1**20*1~NM1*85*2*D~HL*2*1*22*1~SBR*P*18~NM1*IL*1*A~"
    "CLM*1*0~HL*3*2*23*0~PAT*19~NM1*QC*1*B~CLM*2*0~CLM*3*0~CLM*4*0"
)
OWN_GUIDE = """
version: 1
transaction_set: 846
releases: [004010]
fragment_on: LIN
heading: [{segment: ST}, {segment: BIA}]
detail: [{loop: LIN, max: many, contains: [{segment: LIN}, {segment: QTY}]}]
summary: [{segment: CTT}, {segment: SE}]
"""


def large():
    """Orders whose ST02 is their place. Some near the end are miscounted, and the last has an unknown segment."""
    miscounted = {f"*{number}~".encode() for number in HELD_BACK}
    parts = [
        b"SE*99" + part[-7:] if part.startswith(b"SE*") and part[-7:] in miscounted else part for part in orders(LAST)
    ]
    parts[-3] = b"BEG*00*SA*P1**20260115~PO1*1*2*EA~ZZZ*1~CTT*1~"
    parts[-2] = f"SE*6*{LAST}~".encode()
    return b"".join(parts)


def fill_store(folder):
    dest = folder / "out"

    def run(job, name, data, *options, status=0):
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        places = [501, dest] if job == "split" else [dest]
        ran = bytesaw(job, folder / name, *places, "--workers", 1, *options)
        assert ran.status == status, ran.err

    run("fragment", "large.edi", large(), status=1)

    run("partition", "keyed.csv", "order,n\n" + "".join(f"PO{n},{n}\n" for n in range(5_000)), "--by", "order")
    rows = f"order,note\n{MARKUP},first\nA2,second\nA2,one,too many\n"
    run("partition", "orders.csv", rows, "--by", "order", "--rejects", "bad.csv")
    run("partition", "clash.csv", "order,n\nPO1,other\n", "--by", "order", status=1)
    fixed = "".join(f"R{n:04}<b>\x01" for n in range(503))
    run("split", "ebcdic.dat", fixed.encode("cp037"), "--encoding", "cp037", "--record-length", 9)
    run("split", "wide.txt", ("é one\rtwo\r" * 252).encode("utf-16"), "--encoding", "utf-16")

    (folder / "mine.yaml").write_text(OWN_GUIDE)
    stock = interchange(inventory(4, "0005"), inventory(4, "0006"), control=7)
    run("fragment", "stock.txt", stock, "--guide", folder / "mine.yaml")
    run("fragment", "claims.837", interchange(transaction("837", CLAIMS), release="005010X222A1", control=7))
    run("fragment", "members.edi", members(110), status=1)
    run("fragment", "rows.edi", interchange(*(inventory(2, f"000{n}") for n in (1, 2, 3))), "--to", "jsonl")
    production = interchange(*(inventory(1, f"D{n:03}") for n in range(110)), control=4).replace("*T*:", "*P*:")
    for name in ("first.edi", "again.edi"):  # test data is never a duplicate
        run("fragment", name, production, "--ack")
    exact = transaction(
        "846", ["BIA*00*SI*R1*20240101", f"LIN*1*SK*{MARKUP}", f"QTY*33*{LONG_NUMBER}", "CTT*1"], "0666"
    )
    run("fragment", f"{MARKUP}.edi", interchange(exact).replace("S" + " " * 14, PARTNER.ljust(15)))
    run("fragment", "long.edi", interchange(inventory(200, "0002")))
    run("fragment", "stock.edi", interchange(inventory(125)), "--batch-size", 1)
    return dest
