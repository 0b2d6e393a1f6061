"""A route and a source for each job. Every record holds MARKER."""

import gzip
import io
import zipfile

from tests.aws.inventory import inventory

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


CASES = {
    "fragment": (route("fragment"), inventory(12, 3)),
    "partition": (route("partition"), CSV),
    "split": (route("split"), LINES),
    "partly failed": (route("fragment"), inventory(6, 7, miscount=1)),
    "compressed": (route("partition"), gzip.compress(CSV, mtime=0)),
}
