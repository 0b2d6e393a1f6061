"""What a run does to a DEST that already has something in it."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from bytesaw.pipeline import steps
from bytesaw.pipeline.name_set import NameSet
from tests.support import bytesaw, files, interchange, inventory, run_job

FOLDER = "in.edi.pieces/000001-846-0001"


@pytest.fixture
def cut(tmp_path):
    source = tmp_path / "in.edi"

    def run(text=None, *options):
        if text is not None:
            moment = source.stat().st_mtime_ns + 10**9 if source.exists() else 0
            source.write_text(text)
            os.utime(source, ns=(moment, moment))
        return run_job("fragment", source, tmp_path / "out", "--batch-size", 1, *options)

    return run


def everything(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def test_repeating_a_run_changes_nothing_and_gives_the_same_events(cut):
    first = cut(interchange(inventory(3)))
    (first.dest / FOLDER / "fragment-000001.json").unlink()
    before = everything(first.dest)
    again = cut()
    assert (again.status, again.events, everything(first.dest)) == (0, first.events, before)
    assert "already done" in again.out
    assert f"{FOLDER}/fragment-000001.json" in cut(None, "--overwrite").files


def test_other_content_is_replaced_only_on_request_which_removes_what_is_stale(cut, tmp_path):
    before = cut(interchange(inventory(3))).files
    (tmp_path / "out" / FOLDER / "notes.txt").write_text("mine")
    refused = cut(interchange(inventory(2)))
    assert (refused.status, [event["detail-type"] for event in refused.events]) == (1, ["file.failed.v2"])
    assert "--overwrite" in refused.err
    assert refused.files == before | {f"{FOLDER}/notes.txt": b"mine"}

    replaced = cut(None, "--overwrite")
    assert (replaced.status, replaced.outcome["detail"]["attempt"]) == (0, 2)
    assert sorted(name.split("/")[-1] for name in replaced.files) == [
        "fragment-000000.json",
        "fragment-000001.json",
        "input.edi",
        "notes.txt",
        "transaction.json",
    ]


def test_leftovers_of_a_longer_run_never_pass_for_part_of_a_new_one(cut):
    cut(interchange(inventory(1), inventory(1, "0002")))
    assert "left from an earlier run" in cut(interchange(inventory(1))).err


def test_a_name_with_the_run_in_it_keeps_both_days(cut):
    cut(interchange(inventory(3)), "--name", "{run}/{transaction}")
    second = cut(interchange(inventory(2)), "--name", "{run}/{transaction}", "--overwrite")
    assert (second.status, len(second.files)) == (0, 5 + 4)


def test_a_corrected_resend_fills_in_what_was_held_back(cut):
    whole = interchange(inventory(1), inventory(1, "0002"))
    assert len(cut(whole.replace("SE*6*0002", "SE*1*0002")).files) == 3
    resent = cut(whole)
    assert (resent.status, len(resent.files)) == (0, 6)


def test_a_source_that_changes_mid_run_fails_the_run(cut, tmp_path, monkeypatch):
    process = steps.process

    def change_then_process(*arguments):
        (tmp_path / "in.edi").write_text(interchange(inventory(3)).replace("A1", "B1"))
        process(*arguments)

    monkeypatch.setattr(steps, "process", change_then_process)
    ran = cut(interchange(inventory(3)))
    assert (ran.status, ran.outcome["detail-type"], files(ran.dest)) == (1, "file.failed.v2", {})
    assert "changed while it was being read" in ran.err


def test_no_scratch_is_left(cut):
    assert not list((cut(interchange(inventory(3))).dest / ".bytesaw").glob("scratch/*"))


@pytest.mark.parametrize("options", [[], ["--overwrite"]])
def test_another_tools_leftover_stops_a_run_and_is_never_removed(tmp_path, options):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/in.txt_3").write_text("old\n")
    (tmp_path / "in.txt").write_text("a\nb\n")
    ran = run_job("split", tmp_path / "in.txt", tmp_path / "out", *options, records=1)
    assert (ran.status, ran.files) == (1, {"in.txt_3": b"old\n"})
    assert "did not write it" in ran.err


def test_dest_may_be_the_sources_own_folder(tmp_path):
    (tmp_path / "drop").mkdir()
    (tmp_path / "drop/in.edi").write_text(interchange(inventory(1)))
    ran = run_job("fragment", tmp_path / "drop/in.edi", tmp_path / "drop")
    assert (ran.status, len(ran.files)) == (0, 1 + 3)


@pytest.mark.parametrize("obstacle", ["in.edi.pieces", f"{FOLDER}/transaction.json/mine"])
def test_a_file_or_folder_in_the_way_stops_a_run_before_anything_moves(cut, tmp_path, obstacle):
    (tmp_path / "out" / obstacle).parent.mkdir(parents=True)
    (tmp_path / "out" / obstacle).write_text("mine")
    ran = cut(interchange(inventory(2)), "--overwrite")
    assert (ran.status, ran.files, "Move it" in ran.err) == (1, {obstacle: b"mine"}, True)


def test_a_run_with_faults_leaves_no_older_fragments_beside_its_own(cut):
    cut(interchange(inventory(3), inventory(1, "0002")))
    refused = cut(interchange(inventory(2), inventory(1, "0002")).replace("SE*6*0002", "SE*1*0002"))
    assert "--overwrite" in refused.err
    assert "SE01" in refused.err
    ran = cut(None, "--overwrite")
    assert (ran.status, len(ran.files), f"{FOLDER}/fragment-000002.json" in ran.files) == (1, 4 + 3, False)
    assert bytesaw("verify", ran.dest).status == 0


def test_a_clash_is_found_behind_a_folder_that_dest_lacks(cut, tmp_path):
    taken = "in.edi.pieces/000002-846-0002/input.edi"
    (tmp_path / "out" / taken).parent.mkdir(parents=True)
    (tmp_path / "out" / taken).write_text("mine")
    ran = cut(interchange(inventory(1), inventory(1, "0002")))
    assert (ran.status, ran.files, "with other content" in ran.err) == (1, {taken: b"mine"}, True)


def test_a_set_of_names_may_be_closed_by_another_thread():
    names = NameSet(["a"])
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(names.__exit__).exception() is None
