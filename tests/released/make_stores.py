"""Writes stores.tar.xz with the code in a checkout of commit 4c02ea3: python make_stores.py CHECKOUT

Every import of bytesaw, tests or scripts here is from that checkout, so the names are those of that commit.
"""

import gzip
import hashlib
import io
import json
import os
import re
import shutil
import socket
import sys
import tarfile
from contextlib import chdir, contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from unittest import mock

ARCHIVE = Path(__file__).resolve().with_name("stores.tar.xz")
FOLDER = Path("/tmp/bytesaw-released")  # local stores hold their source's URL, so it must say nothing of a machine
MODIFIED = 1_700_000_000 * 10**9
RANGE_SIZE = 300

GUIDE = """\
version: 1
transaction_set: 846
releases: [004010]
fragment_on: LIN
heading:
  - {segment: ST, required: true}
  - {segment: BIA, required: true}
detail:
  - loop: LIN
    name: Stock
    max: many
    contains:
      - {segment: LIN}
      - {segment: ZWT}
summary:
  - {segment: CTT}
  - {segment: SE, required: true}
segments:
  ZWT:
    name: Shipping Weight
    elements:
      01: N2 Weight
"""

LAYOUT = """\
version: 1
rows: lines
columns:
  - {name: order, column: Order_ID, lift: true}
  - {name: sku}
  - {name: price, type: number}
"""

# A run is killed just after it first writes a key that matches.
SCANNING = {"scanning": r"ranges/000001\.json"}
CHECKPOINT = {"checkpoint": r"checkpoint\.json"}
PROCESSING = {"processing": r"receipts/000001\.json"}
MERGING = {"merging": r"receipts/{first_bucket:06}\.json"}
SEALED = {"sealed": r"manifest\.json"}
PLACING = {"placing": r"^(?!\.bytesaw/)"}


def cases():
    from bytesaw import samples
    from tests.support import interchange, inventory

    def x12(text, usage="P"):
        return re.sub(r"\*[PT]\*(.~\s*GS\*)", rf"*{usage}*\1", text).encode()

    def case(job, name, data, arguments, route, *, files=None, settings=None, local=None, stack=None):
        return {
            "command": [job, f"in/{name}", *arguments.split(), "--range-size", str(RANGE_SIZE)],
            "settings": {"routes": [{"match": "*", "job": job, "range_size": RANGE_SIZE, **route}], **(settings or {})},
            "source": name,
            "files": {name: data, **(files or {})},
            "local": local or {},
            "stack": stack or {},
        }

    stock = interchange(inventory(40), inventory(3, "0002"), inventory(25, "0003"))
    claims = b"".join(samples.claims(6000)).decode()
    rows = "".join(f'{n % 7:03},"S{n}, é\n{n}",{n}.50\n' for n in range(60))
    orders = f"Order_ID,sku,price\n{rows}".encode()
    records = "".join(f"HDR{n}\n" * (n % 9 == 0) + f"DTL{n:020}\n" for n in range(60)).encode()
    local = SCANNING | PROCESSING | SEALED | PLACING
    stack = CHECKPOINT | PROCESSING | SEALED
    by_five = partial(case, "fragment", "stock.edi")
    five = {"batch_size": 5}
    return {
        "json": by_five(x12(stock), "out --batch-size 5", five, local=local, stack=stack),
        "test-usage": by_five(x12(stock, "T"), "out --batch-size 5", five),
        "x12": by_five(x12(stock), "out --batch-size 5 --to x12", five | {"to": "x12"}, local=local, stack=stack),
        "claims": case(
            *("fragment", "claims.edi", x12(claims), "out --batch-size 2", {"batch_size": 2}),
            local=PROCESSING,
            stack=CHECKPOINT,
        ),
        "guide": by_five(
            x12(stock.replace("QTY*33*", "ZWT*")),
            "out --batch-size 5 --guide in/guide.yaml",
            five | {"guide": "own"},
            files={"guide.yaml": GUIDE.encode()},
            settings={"guides": [{"id": "own", "file": "guide.yaml"}]},
            local=PROCESSING,
            stack=CHECKPOINT,
        ),
        "fault": by_five(
            x12(stock.replace("SE*10*0002", "SE*11*0002")),
            "out --batch-size 5",
            five,
            local=PROCESSING | SEALED,
            stack=SEALED,
        ),
        "partition": case(
            *("partition", "orders.csv", orders, "out --by Order_ID", {"by": "Order_ID"}),
            local=local | MERGING,
            stack=stack | MERGING,
        ),
        "rejects": case(
            *("partition", "orders.csv", orders + b"999,S60,free\n"),
            "out --by order --layout in/layout.yaml --rejects bad.csv",
            {"by": "order", "layout": "layout.yaml", "rejects": "bad.csv"},
            files={"layout.yaml": LAYOUT.encode()},
            local=PROCESSING | MERGING,
            stack=MERGING,
        ),
        "split": case(
            *("split", "records.txt", records, "8 out -pDTL", {"records": 8, "preserve": ["DTL"]}),
            local=local,
            stack=stack,
        ),
        "gzip": case(
            *("split", "records.txt.gz", gzip.compress(records, mtime=0), "8 out", {"records": 8}),
            local=PROCESSING,
            stack=CHECKPOINT,
        ),
    }


def read_folder(folder):
    """The name of an empty folder ends in a slash."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file():
            found[name] = path.read_bytes()
        elif not any(path.iterdir()):
            found[name + "/"] = b""
    return found


class Moments:
    """Copies a store at each moment, which gives what a kill at that moment leaves."""

    def __init__(self, patterns, read_store):
        self.patterns, self.read_store, self.stores = patterns, read_store, {}
        self.first_bucket = -1

    def written(self, key):
        if key.endswith("/plan.json"):
            self.first_bucket = json.loads(self.read_store()[key])["ranges"]
        for moment, pattern in self.patterns.items():
            if moment not in self.stores and re.search(pattern.format(first_bucket=self.first_bucket), key):
                self.stores[moment] = self.read_store()

    def finished(self):
        assert self.stores.keys() == self.patterns.keys(), f"Never reached: {self.patterns.keys() - self.stores.keys()}"
        return self.stores | {"finished": self.read_store()}


@contextmanager
def after_each_write(tell):
    from bytesaw.storage.folder import FolderStore

    def watched(name, key_at):
        real = getattr(FolderStore, name)

        def method(store, *arguments):
            result = real(store, *arguments)
            tell(arguments[key_at])
            return result

        return mock.patch.object(FolderStore, name, method)

    with watched("write", 0), watched("create", 0), watched("move", 1):
        yield


def with_small_buckets():
    """So that a small file has several to merge."""
    return mock.patch("bytesaw.jobs.partition.scanner._BUCKET_LINES", 40)


def run_locally(case, tell, *options):
    from tests.support import bytesaw

    shutil.rmtree(FOLDER / "out", ignore_errors=True)
    for name, data in case["files"].items():
        (FOLDER / "in" / name).write_bytes(data)
        os.utime(FOLDER / "in" / name, ns=(MODIFIED, MODIFIED))
    with chdir(FOLDER), after_each_write(tell), with_small_buckets():
        ran = bytesaw(*case["command"], "--workers", 1, "--events", "events", *options)
    assert ran.status != 2, ran.err
    return ran.status, [json.loads(line) for line in (FOLDER / "events").read_bytes().splitlines()]


def local_stores(case):
    read_store = partial(read_folder, FOLDER / "out")
    moments = Moments(case["local"], read_store)
    status, events = run_locally(case, moments.written)
    stores = moments.finished()

    def press_ctrl_c(key):
        if re.search(PROCESSING["processing"], key):
            raise KeyboardInterrupt

    if "placing" in stores:
        assert run_locally(case, press_ctrl_c)[0] != 0
        stores["stopped"] = read_store()
        with socket.socket() as refusing:  # bound, and never listening
            refusing.bind(("127.0.0.1", 0))
            url = f"sftp://edi@127.0.0.1:{refusing.getsockname()[1]}/in"
            assert run_locally(case, lambda key: None, "--deliver", url, "--done-file", "done")[0] == 1
        stores["owed"] = read_store()
    return stores, {"status": status, "events": events}


def stack_stores(case):
    from bytesaw.aws import bus, states
    from bytesaw.pipeline import runs
    from bytesaw.storage import s3
    from tests.faults.world import OUTPUT, SETTINGS, World

    def new_world(trouble, milliseconds):
        world = World(json.dumps(case["settings"]))
        world.objects |= {(SETTINGS, name): data for name, data in case["files"].items() if name != case["source"]}
        world.trouble, world.milliseconds = trouble, milliseconds
        s3.client = bus.client = states.client = lambda: world
        return world

    def read_store():
        return {key: bytes(data) for (bucket, key), data in dict(world.objects).items() if bucket == OUTPUT}

    def watch(when, key):
        # The first checkpoints are before any range, and have little in them.
        early = key.endswith("checkpoint.json") and not any("ranges/000001" in name for name in read_store())
        if when == "after" and not early:
            moments.written(key)

    def refuse_a_receipt(when, key):
        if when == "before" and re.search(PROCESSING["processing"], key):
            raise OSError("The service is down.")

    source = case["source"], case["files"][case["source"]]
    moments = Moments({name: each for name, each in case["stack"].items() if name not in CHECKPOINT}, read_store)
    world = new_world(watch, 900_000)
    with with_small_buckets():
        notification = world.drop(*source)
    assert not world.raised, world.raised
    stores, events = moments.finished(), world.events
    if "checkpoint" in case["stack"]:
        moments = Moments(CHECKPOINT, read_store)
        world = new_world(watch, 0)  # with no time left, the scan saves a checkpoint after each block
        with mock.patch.object(runs, "Context", partial(runs.Context, block_size=256)):
            world.drop(*source)
        stores["checkpoint"] = moments.finished()["checkpoint"]
    if "processing" in stores:
        world = new_world(refuse_a_receipt, 900_000)
        world.drop(*source)
        assert world.outcome["detail-type"] == "file.failed.v2"
        stores["failed"] = read_store()
    return stores, {"notification": notification, "events": events}


def contents():
    from bytesaw.delivery import pool
    from scripts import seed
    from tests.faults import world

    os.environ.update(seed.VARIABLES)
    pool.PAUSES = (0, 0)
    world.etag = lambda data: hashlib.md5(data).hexdigest()  # as S3's is

    for name, case in cases().items():
        described = {field: case[field] for field in ("command", "settings", "source")}
        for runner, make in (("local", local_stores), ("stack", stack_stores)):
            stores, described[runner] = make(case)
            for moment, store in stores.items():
                yield from ((f"{name}/{runner}/{moment}/{key}", data) for key, data in store.items())
        yield from ((f"{name}/in/{file}", data) for file, data in case["files"].items())
        yield f"{name}/case.json", json.dumps(described, indent=1).encode()


def main(checkout):
    sys.path[:0] = [str(checkout / "layers" / "core"), str(checkout)]
    sys.dont_write_bytecode = True
    import bytesaw
    import tests.conftest  # noqa: F401 (it sets fake credentials)

    assert Path(bytesaw.__file__).is_relative_to(checkout), f"{checkout} is not a checkout of bytesaw."
    os.environ.pop("SSH_AUTH_SOCK", None)
    os.environ.update(HOME=str(FOLDER), BYTESAW_SFTP_PASSWORD="unused")
    FOLDER.mkdir()
    try:
        (FOLDER / "in").mkdir()
        with redirect_stdout(io.StringIO()):  # the handlers' logs
            found = dict(contents())
    finally:
        shutil.rmtree(FOLDER)
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        for name, data in found.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            if name.endswith("/"):
                member.type, member.mode = tarfile.DIRTYPE, 0o755
            archive.addfile(member, io.BytesIO(data))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
