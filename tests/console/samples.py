"""The files that the console's tests look at."""

from tests.support import bytesaw, interchange, inventory, transaction

MARKUP = "<img src=x onerror=alert(1)>"
PARTNER = "<img src=x>"
LONG_NUMBER = "123456789012345.678901"


def fill_store(folder):
    dest = folder / "out"

    def run(job, name, text, *options, status=0):
        (folder / name).write_text(text)
        ran = bytesaw(job, folder / name, dest, "--workers", 1, *options)
        assert ran.status == status, ran.err

    exact = transaction(
        "846", ["BIA*00*SI*R1*20240101", f"LIN*1*SK*{MARKUP}", f"QTY*33*{LONG_NUMBER}", "CTT*1"], "0666"
    )
    run("fragment", f"{MARKUP}.edi", interchange(exact).replace("S" + " " * 14, PARTNER.ljust(15)))
    run("partition", "orders.csv", f"order,note\n{MARKUP},first\nA2,second\n", "--by", "order")
    run("fragment", "many.edi", interchange(*(inventory(1, f"{n:04}") for n in range(101, 131)), control=2))
    odd = transaction("846", ["BIA*00*SI*R1*20240101", "ZZZ*1", "LIN*1*SK*A", "CTT*1"], "0007")
    run("fragment", "damaged.edi", interchange(odd, inventory(1, "0008")).replace("SE*6*0008", "SE*9*0008"), status=1)
    order = transaction("850", ["BEG*00*SA*PO1**20240101", "PO1*1*2*EA", "CTT*1"], "0042")
    run("fragment", "order.edi", interchange(order, control=3))
    run("fragment", "long.edi", interchange(inventory(200, "0002")))
    run("fragment", "stock.edi", interchange(inventory(125)), "--batch-size", 1)
    return dest
