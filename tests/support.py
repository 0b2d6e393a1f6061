"""Runs the real command line in this process, and reads back what it wrote."""

import json
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit
from urllib.request import url2pathname

from click.testing import CliRunner

from bytesaw import limits
from bytesaw.cli import cli
from bytesaw.jobs.fragment.join import join
from bytesaw.pipeline import runs, steps

DATA = Path(__file__).parent / "data"
CASES = DATA / "cases"

ISA = "ISA*00*          *00*          *ZZ*S              *ZZ*R              *240101*1200*^*00501*{:09}*0*T*:"


def path_of(url):
    return Path(url2pathname(urlsplit(url).path))


def load(path):
    return json.loads(Path(path).read_bytes(), parse_float=Decimal)


def files(folder):
    """Every visible file under a folder, by relative name."""
    paths = [path for path in Path(folder).rglob("*") if path.is_file()]
    names = {path.relative_to(folder).as_posix(): path for path in paths}
    return {name: path.read_bytes() for name, path in sorted(names.items()) if not name.startswith(".bytesaw/")}


@dataclass
class Ran:
    status: int
    out: str
    err: str
    dest: Path | None = None
    events: list | None = None

    def details(self, kind):
        return [event["detail"] for event in self.events if event["detail-type"].startswith(kind + ".")]

    @property
    def outcome(self):
        return self.events[-1]

    @property
    def files(self):
        return files(self.dest)

    @property
    def manifest(self):
        return load(path_of(self.outcome["detail"]["manifestUrl"]))

    @property
    def warnings(self):
        return {message: warning["count"] for message, warning in self.manifest["findings"]["warnings"].items()}

    def fragments(self, transaction_id=None):
        details = [d for d in self.details("fragment") if transaction_id in (None, d["transactionId"])]
        return [load(path_of(detail["artifacts"][0]["url"])) for detail in details]

    def shells(self):
        return [load(path_of(detail["artifacts"][1]["url"])) for detail in self.details("transaction")]

    def joined(self):
        """The whole translation of each transaction."""
        ids = [detail["transactionId"] for detail in self.details("transaction")]
        return [join(shell, self.fragments(each)) for each, shell in zip(ids, self.shells(), strict=True)]


def bytesaw(*arguments):
    result = CliRunner().invoke(cli, [str(argument) for argument in arguments], catch_exceptions=False)
    return Ran(result.exit_code, result.stdout, result.stderr)


def run_job(job, source, dest, *options, records=None):
    """Run a job with one worker, unless the options say otherwise, and collect its events."""
    log = Path(dest).with_name(Path(dest).name + ".events")
    log.unlink(missing_ok=True)
    places = [source, dest] if records is None else [source, records, dest]
    ran = bytesaw(job, *places, "--events", log, "--workers", 1, *options)
    ran.dest = Path(dest)
    ran.events = [json.loads(line) for line in log.read_bytes().splitlines()] if log.exists() else []
    return ran


@contextmanager
def in_small_steps(block, checkpoints, window=None):
    """Gives a new folder. Runs read `block` bytes at a time and, with `checkpoints`, resume after every scan step.

    With a `window`, they survey the source in windows of that size, or of the range size if that is less.
    """
    real_context, real_scan = runs.context, steps.scan

    def scan(store, run_id, progress, may_survey):
        return real_scan(store, run_id, lambda: checkpoints, may_survey=bool(window))

    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(runs, "context", lambda *a: replace(real_context(*a), block_size=block)),
        mock.patch.object(steps, "scan", scan),
        mock.patch.object(limits, "WINDOW_BYTES", window or limits.WINDOW_BYTES),
    ):
        yield folder


def transaction(set_id, body, control="0001"):
    """Segments from ST to SE. `body` is a list, or text with spaces or line breaks after each `~`."""
    segments = [part.strip() for part in body.split("~") if part.strip()] if isinstance(body, str) else body
    return [f"ST*{set_id}*{control}", *segments, f"SE*{len(segments) + 2}*{control}"]


def interchange(*transactions, release="004010", control=1):
    segments = [segment for each in transactions for segment in each]
    group = [f"GS*IB*S*R*20240101*1200*{control}*X*{release}", *segments, f"GE*{len(transactions)}*{control}"]
    return "~".join([ISA.format(control), *group, f"IEA*1*{control:09}", ""])


def inventory(items, control="0001"):
    body = [segment for n in range(1, items + 1) for segment in (f"LIN*{n}*SK*A{n}", f"QTY*33*{n}")]
    return transaction("846", ["BIA*00*SI*R1*20240101", *body, f"CTT*{items}"], control)
