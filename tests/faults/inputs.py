"""A route and a source for each job. Every record holds MARKER."""

import gzip
import io
import zipfile

from tests.aws.inventory import inventory
from tests.support import interchange, transaction

MARKER = "PRIVATE"
CSV = ("id,note\n" + "".join(f'{n % 5},"{MARKER}\n{n}"\n' for n in range(50))).encode()
LINES = "".join(f"DTL{MARKER}{n}\n" for n in range(60)).encode()


def route(job, more=""):
    own = {"fragment": "batch_size: 5", "partition": "by: id", "split": "records: 12"}[job]
    return f"routes: [{{match: '*', job: {job}, range_size: 300, {own}{more and ', ' + more}}}]"


def zipped(*members):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, data in members:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def shipment(orders):
    """An 856 in which every other order has no items."""
    body = ["BSN*00*1*20240101*0930", "HL*1**S"]
    for n in range(1, orders + 1):
        body += [f"HL*{2 * n}*1*O", f"PRF*{MARKER}{n}"]
        body += [f"HL*{2 * n + 1}*{2 * n}*I", f"LIN**SK*{MARKER}{n}"] * (n % 2)
    return interchange(transaction("856", body)).replace("*T*:", "*P*:").encode()


CASES = {
    "fragment": (route("fragment"), inventory(12, 3)),
    "partition": (route("partition"), CSV),
    "split": (route("split"), LINES),
    "partly failed": (route("fragment"), inventory(6, 7, miscount=1)),
    # Orders with no items wait in scratch, until the seal puts them in their transaction's line.
    "lines": (route("fragment", "to: jsonl"), shipment(12)),
    # The seal takes the second transaction out of two pieces, which other transactions share.
    "amended lines": (route("fragment", "to: jsonl"), inventory(3, 9, 4, miscount=1)),
    "compressed": (route("partition"), gzip.compress(CSV, mtime=0)),
}
