"""Reads the stores that 4c02ea3 wrote, and moves a local one to a test's folder. It imports nothing of bytesaw."""

import hashlib
import json
import os
import re
import tarfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

WRITTEN_IN = "file:///tmp/bytesaw-released"
PIECE_EVENTS = ("fragment.processed.v2", "transaction.processed.v2", "piece.processed.v1")


@cache
def _archive():
    """The name of an empty folder ends in a slash."""
    with tarfile.open(Path(__file__).with_name("stores.tar.xz")) as archive:
        return {
            member.name + "/" * member.isdir(): archive.extractfile(member).read() if member.isfile() else b""
            for member in archive
        }


def _under(prefix):
    return {name.removeprefix(prefix): data for name, data in _archive().items() if name.startswith(prefix)}


def listed(runner):
    """(case, moment) for each store that `local` or `stack` wrote."""
    paths = (name.split("/") for name in _archive())
    return sorted({(parts[0], parts[2]) for parts in paths if parts[1] == runner})


def _digest(*parts):
    """4c02ea3's formula for ids and keys. Stores depend on it, so never change it to make a test pass."""
    return hashlib.sha256(json.dumps(parts, separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()


def _run_id(run, url):
    source, task = run["source"], run["task"]
    identity = (url, source["size"], source["version"], source["sequencer"])
    return _digest(identity, task["job"], task["options"], task["encoding"])[:20]


def _as_uuid_start(run_id):
    return f"{run_id[:8]}-{run_id[8:12]}-{run_id[12:16]}-{run_id[16:]}"


def announced(events, keys=True):
    """What each distinct event says of its pieces, by the URL of the first."""
    found = {}
    for event in events:
        if event["detail-type"] in PIECE_EVENTS:
            detail = event["detail"]
            artifacts = [(each["url"], each["sizeBytes"], each["artifactType"]) for each in detail["artifacts"]]
            # Only the keys of test interchanges may differ from 4c02ea3's.
            key = detail["idempotencyKey"] if keys and detail.get("mode") != "test" else None
            said = (event["detail-type"], artifacts, key, detail.get("fragmentIndex"), detail.get("recordCount"))
            assert found.setdefault(artifacts[0][0], said) == said
    return found


@dataclass
class Released:
    """One store, and the result of the same run when nothing stopped it."""

    case: dict
    inputs: dict
    store: dict
    pieces: dict
    events: list

    @property
    def source(self):
        return self.inputs[self.case["source"]]

    @property
    def execution_id(self):
        return self.events[-1]["detail"]["fileExecutionId"]

    @property
    def fails(self):
        return self.events[-1]["detail-type"] == "file.failed.v2"

    def assert_announced_by(self, events, keys=True):
        assert announced(events, keys) == announced(self.events, keys) != {}
        [outcome] = {
            json.dumps([event["detail-type"], event["detail"]["totals"]["pieces"]["announced"]])
            for event in events
            if "totals" in event["detail"]
        }
        recorded = self.events[-1]
        assert json.loads(outcome) == [recorded["detail-type"], recorded["detail"]["totals"]["pieces"]["announced"]]


def load(name, runner, moment):
    case = json.loads(_archive()[f"{name}/case.json"])
    finished = _under(f"{name}/{runner}/finished/")
    pieces = {key: data for key, data in finished.items() if not key.startswith(".bytesaw/")}
    return Released(case, _under(f"{name}/in/"), _under(f"{name}/{runner}/{moment}/"), pieces, case[runner]["events"])


def restore(name, moment, folder, sftp_port=None):
    """Writes folder/in and folder/out as 4c02ea3 would have left them, had it run in `folder`.

    A run's id derives from its source's URL, so both change. No receipt or piece holds either, so checksums stand.
    """
    released = load(name, "local", moment)
    [run] = [json.loads(data) for key, data in released.store.items() if key.endswith("/run.json")]
    old_id, url = run["id"], run["source"]["url"]
    assert _run_id(run, url) == old_id
    new_id = _run_id(run, url.replace(WRITTEN_IN, folder.as_uri()))

    def moved(data):
        for old, new in (
            (WRITTEN_IN, folder.as_uri()),
            (old_id, new_id),
            (_as_uuid_start(old_id), _as_uuid_start(new_id)),
        ):
            data = data.replace(old.encode(), new.encode())
        return re.sub(rb"(?<=@127\.0\.0\.1:)\d+", b"%d" % sftp_port, data) if sftp_port else data

    modified = int(run["source"]["version"])
    for file, data in released.inputs.items():
        os.utime(_write(folder / "in" / file, data), ns=(modified, modified))
    for key, data in released.store.items():
        path = folder / "out" / key.replace(old_id, new_id)
        if key.endswith("/"):
            path.mkdir(parents=True, exist_ok=True)
        else:
            assert moved(data) == data or (key.startswith(".bytesaw/") and not re.search("/(receipts|staged)/", key))
            _write(path, moved(data))
    for plan in folder.glob("out/.bytesaw/scratch/*/plan.json"):
        if (copy := plan.with_name("source")).exists():  # a compressed source's plain copy, pinned by its time
            modified = int(json.loads(plan.read_bytes())["source"]["version"])
            os.utime(copy, ns=(modified, modified))

    released.events = json.loads(moved(json.dumps(released.events).encode()))
    for detail in (event["detail"] for event in released.events if event["detail-type"] == "piece.processed.v1"):
        piece = detail["artifacts"][0]["url"].removeprefix(f"{folder.as_uri()}/out/")
        assert detail["idempotencyKey"] == _digest(old_id, piece)[:32]
        detail["idempotencyKey"] = _digest(new_id, piece)[:32]
    return released


def _write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path
