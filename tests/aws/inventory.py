"""Small 846 files, and what a run's events say about them."""

from collections import Counter


def inventory(*transactions, miscount=None):
    """One transaction for each number of items. The one at index `miscount` has a wrong SE01."""
    segments = [
        "ISA*00*          *00*          *ZZ*SENDERID       *ZZ*ACME           *220924*2001*U*00401*000000076*0*P*>",
        "GS*IB*SENDERID*ACME*20220924*2001*76*X*004010",
    ]
    for index, items in enumerate(transactions):
        body = [f"ST*846*{index + 1:04}", "BIA*00*DD*37*20220912*1230"]
        for item in range(items):
            body += [f"LIN*{item + 1}*SK*PRIVATE{index}X{item}", "SDQ*EA*92*WHSE*9"]
        segments += [*body, f"SE*{len(body) + 1 + (index == miscount)}*{index + 1:04}"]
    return "".join(f"{s}~\n" for s in [*segments, f"GE*{len(transactions)}*76", "IEA*1*000000076"]).encode()


def kinds(events):
    """Counts such as {"fragment.processed": 3}."""
    return Counter(event["detail-type"].rpartition(".")[0] for event in events)


def error_of(events):
    """The first message of a run that announced nothing but its failure."""
    assert kinds(events) == {"file.failed": 1}
    return events[0]["detail"]["errors"][0]["message"]
