"""What a run could not deliver is kept and sent later, and never at a newer run's cost."""

import json
import os
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from bytesaw import settings, sources, stores
from bytesaw.pipeline import runs, steps
from bytesaw.pipeline.local import owed
from tests.delivery.servers import PASSWORD
from tests.support import bytesaw, interchange, inventory

MONDAY, TUESDAY = "a\nb\nc\n", "tuesday\n"
LOGIN = "env:BYTESAW_SFTP_PASSWORD"
MONDAYS = {"in.txt_1": b"a\n", "in.txt_2": b"b\n", "in.txt_3": b"c\n"}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def refused(split, monkeypatch):
    """A run whose login fails."""

    def run(*arguments):
        monkeypatch.setenv("BYTESAW_SFTP_PASSWORD", "wrong")
        ran = split(*arguments)
        monkeypatch.setenv("BYTESAW_SFTP_PASSWORD", PASSWORD)
        assert ran.status == 1
        return ran

    return run


def owing(out):
    return [run.id for run in owed.owing_runs(stores.open_store(str(out)))]


def stored(out):
    return {path.read_bytes() for path in out.rglob("*") if path.is_file()}


def test_monday_goes_before_tuesday(partner, split, refused, out):
    options = ["--deliver", partner.url(), "--done-file", "done", "--overwrite"]
    partner.takes = "renamed"
    refused(MONDAY, *options)
    assert bytesaw("verify", out).status == 1
    assert split(TUESDAY, *options).status == 0
    assert dict(partner.arrivals[:3]) == MONDAYS
    assert partner.arrivals[3:] == [("done", b""), ("in.txt_1", b"tuesday\n"), ("done", b"")]
    assert bytesaw("verify", out).status == 0


@pytest.mark.parametrize("links", [True, False])
def test_overwrite_keeps_what_is_owed_until_it_is_delivered(partner, refused, out, tmp_path, monkeypatch, links):
    def no_link(*paths, **options):
        raise PermissionError

    if not links:
        monkeypatch.setattr(os, "link", no_link)
    (tmp_path / "in.txt").touch(0o600)
    options = ["--deliver", partner.url("/in/{run}"), "--overwrite"]
    refused(MONDAY, *options)
    refused(TUESDAY, *options)
    monday, tuesday = owing(out)
    assert [path.stat().st_mode & 0o777 for path in out.glob(".bytesaw/runs/*/kept/pieces/*")] == [0o600] * 3

    ran = bytesaw("deliver", out, "--events", tmp_path / "late.jsonl")
    assert ran.status == 0 and "Nothing is owed" in ran.out
    assert (partner.files(f"in/{monday}"), partner.files(f"in/{tuesday}")) == (MONDAYS, {"in.txt_1": b"tuesday\n"})
    events = [json.loads(line) for line in (tmp_path / "late.jsonl").read_text().splitlines()]
    kinds = [event["detail-type"].split(".")[1] for event in events]
    assert kinds == [*["delivered"] * 3, "processed", "delivered", "processed"]
    assert b"b\n" not in stored(out)
    assert bytesaw("verify", out).status == 0


def test_what_a_store_with_no_marks_owes_is_found_once(partner, split, refused, out, monkeypatch):
    split("other\n", "--name", "other-{number}")
    refused(MONDAY, "--deliver", partner.url())
    shutil.rmtree(out / ".bytesaw" / "owed")
    assert len(owing(out)) == 1 and not (out / ".bytesaw" / "owed").exists()
    assert (bytesaw("deliver", out).status, partner.files()) == (0, MONDAYS)
    monkeypatch.setattr(runs, "load_run", None)
    assert bytesaw("deliver", out).status == 0


def test_a_repeat_with_no_destination_does_not_drop_what_is_owed(partner, split, refused, out):
    refused(MONDAY, "--deliver", partner.url())
    split(None)
    assert (bytesaw("deliver", out).status, partner.files()) == (0, MONDAYS)


def test_a_login_that_fails_is_tried_once_for_all_runs(partner, refused, out, monkeypatch):
    for text in (MONDAY, TUESDAY, "wednesday\n"):
        refused(text, "--deliver", partner.url("/in/{run}"), "--overwrite")
    monkeypatch.setenv("BYTESAW_SFTP_PASSWORD", "wrong")
    partner.refusals = 0
    ran = bytesaw("deliver", out)
    assert (ran.status, partner.refusals) == (1, 1) and "3 run(s) still owe" in ran.out


def test_a_run_can_be_given_up_or_sent_elsewhere(partner, refused, out):
    for text in (MONDAY, TUESDAY):
        refused(text, "--deliver", partner.url("/mistyped"), "--overwrite")
    monday, tuesday = owing(out)
    assert bytesaw("deliver", out, "--forget", "../..").status == 2
    assert bytesaw("deliver", out, "--forget", tuesday).status == 1
    assert (owing(out), partner.logins) == ([monday], 0)
    assert bytesaw("deliver", out, "--redirect", monday, partner.url()).status == 0
    assert partner.files("") == {f"in/{name}": data for name, data in MONDAYS.items()}
    shutil.rmtree(out / ".bytesaw" / "owed")
    assert bytesaw("verify", out).status == 0


def test_a_clash_is_mended_with_overwrite_once_the_source_is_gone(partner, split, out, tmp_path):
    split("theirs\n", "--deliver", partner.url(), dest="other")
    assert split(MONDAY, "--deliver", partner.url()).status == 1
    (tmp_path / "in.txt").unlink()
    assert bytesaw("deliver", out).status == 1
    assert (bytesaw("deliver", out, "--overwrite").status, partner.files()) == (0, MONDAYS)


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"")], ids=["deleted", "emptied"])
def test_a_run_with_damaged_records_is_named_and_blocks_no_other(partner, refused, out, damage):
    for text in (MONDAY, TUESDAY):
        refused(text, "--deliver", partner.url(), "--overwrite")
    monday, _ = owing(out)
    damage(out / ".bytesaw" / "runs" / monday / "manifest.json")
    ran = bytesaw("deliver", out)
    assert (ran.status, partner.files()) == (1, {"in.txt_1": b"tuesday\n"}) and monday in ran.err
    assert bytesaw("deliver", out, "--forget", monday).status == 0


def test_a_folder_with_no_runs_is_a_usage_error(out):
    assert (bytesaw("deliver", out).status, out.exists()) == (2, False)


@pytest.mark.parametrize("done", [[], ["--done-file", "done"], ["--direct"]], ids=str)
def test_a_late_run_waits_until_a_newer_runs_files_are_collected(partner, split, out, tmp_path, monkeypatch, done):
    def day(text, secret):
        (tmp_path / "in.txt").write_text(text)
        route = {"match": "*", "job": "split", "records": 1, "deliver": {"url": partner.url(), "password": secret}}
        (tmp_path / "bytesaw.yaml").write_text(json.dumps({"routes": [route]}))
        bytesaw("run", tmp_path / "in.txt", out, "--config", tmp_path / "bytesaw.yaml", "--overwrite", *done)

    day(MONDAY, "env:OLD_LOGIN")
    day(TUESDAY, LOGIN)
    assert split("wednesday\n", "--overwrite").files == {"in.txt_1": b"wednesday\n"}  # forgets Tuesday's records
    tuesdays = partner.files()
    assert tuesdays["in.txt_1"] == b"tuesday\n"

    monkeypatch.setenv("OLD_LOGIN", PASSWORD)
    ran = bytesaw("deliver", out, "--overwrite")
    assert (ran.status, partner.files()) == (1, tuesdays) and "newer run" in ran.err
    shutil.rmtree(partner.root / "in")
    assert bytesaw("deliver", out).status == 0
    assert MONDAYS.items() <= partner.files().items()


def test_repeating_an_old_runs_command_leaves_a_newer_runs_files(partner, out, tmp_path, monkeypatch):
    def day(name, secret):
        route = {"match": "*", "job": "split", "records": 1, "deliver": {"url": partner.url(), "password": secret}}
        (tmp_path / "bytesaw.yaml").write_text(json.dumps({"routes": [route]}))
        return bytesaw("run", tmp_path / name / "in.txt", out, "--config", tmp_path / "bytesaw.yaml", "--overwrite")

    for name, text, secret in (("monday", "a\n", "env:UNSET_LOGIN"), ("tuesday", "x\ny\n", LOGIN)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "in.txt").write_text(text)
        day(name, secret)
    assert (day("monday", LOGIN).status, partner.files()) == (1, {"in.txt_1": b"x\n", "in.txt_2": b"y\n"})


@pytest.mark.parametrize("job", ["job: split, records: 1", "job: partition, by: k"])
@pytest.mark.parametrize("done", ["null", "done"])
def test_a_retry_in_the_stack_leaves_a_newer_runs_files(partner, tmp_path, out, job, done):
    store = stores.open_store(str(out))
    route = f"routes: [{{match: '*', {job}, deliver: {{url: '{partner.url()}', overwrite: true, done_file: {done}}}}}]"
    task = settings.parse(route.encode(), "settings", None).task_for("in.csv")

    def sealed(text):
        (tmp_path / "in.csv").write_text(text)
        run = steps.start(store, sources.find_source(str(tmp_path / "in.csv")), task, own_prefix=True)
        steps.scan(store, run.id)
        plan = runs.load_plan(store, run.id)
        for item in range(plan.ranges + plan.buckets):
            (steps.process if item < plan.ranges else steps.merge)(store, run.id, item)
        steps.seal(store, run.id)
        return run

    monday, tuesday = sealed("k,v\nA,1\n"), sealed("k,v\nA,2\nB,3\nC,4\n")
    assert not steps.deliver(store, tuesday, list).findings.fault_count
    tuesdays = partner.files()
    late = steps.deliver(store, replace(monday, attempt=2), list)
    assert partner.files() == tuesdays
    assert "newer run" in late.findings.faults[0].message


def test_verify_says_why_a_delivery_is_owed(partner, split, out, monkeypatch):
    monkeypatch.setenv("BYTESAW_SFTP_PASSWORD", "wrong")
    cause = split(MONDAY, "--deliver", partner.url()).outcome["detail"]["errors"][0]["message"]
    assert cause in bytesaw("verify", out).err


def test_overwrite_removes_a_changed_transactions_old_fragments_but_not_a_duplicates(partner, out, tmp_path):
    for count in (3, 2):
        (tmp_path / "in.edi").write_text(interchange(inventory(1), inventory(count, "0002")).replace("*T*:", "*P*:"))
        options = "--batch-size", 1, "--overwrite", "--deliver", partner.url()
        assert bytesaw("fragment", tmp_path / "in.edi", out, *options).status == 0
    fragments = sorted(name[-25:] for name in partner.files() if "fragment" in name)
    assert fragments == ["0001/fragment-000000.json", "0002/fragment-000000.json", "0002/fragment-000001.json"]
