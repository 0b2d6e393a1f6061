"""Exit status 0 means that every piece is whole, in place and durable."""

import gzip
import os
import shutil
import stat
import subprocess
import sys
import zlib

import pytest

from bytesaw import limits
from bytesaw.jobs.output import Output
from bytesaw.pipeline import steps
from bytesaw.sources import local_file
from bytesaw.stores.folder import FolderStore
from tests.support import bytesaw, files, interchange, inventory, run_job

LINES = "".join(f"row {n}\n" for n in range(12))
ORDERS = "id,v\n" + "".join(f"{n % 4},{n}\n" for n in range(40))
RUNS = {
    "split": (LINES, {"records": 2}, []),
    "partition": (ORDERS, {}, ["--by", "id"]),
    "fragment": (interchange(inventory(4), inventory(2, "0002")), {}, ["--batch-size", 1]),
}


@pytest.fixture
def cut(tmp_path):
    def run(job, *options, dest="out", name="in.txt"):
        text, more, own = RUNS[job]
        if not (tmp_path / name).exists():
            (tmp_path / name).write_text(text)
        return run_job(job, tmp_path / name, tmp_path / dest, *own, "--range-size", 30, *options, **more)

    return run


@pytest.fixture
def stop(monkeypatch):
    """Runs a command that Ctrl-C stops at the nth call of a function."""

    def run(command, owner, name, calls=0, when=lambda *arguments: True):
        real, left = getattr(owner, name), iter(range(calls))

        def stopping(*arguments):
            if when(*arguments) and next(left, None) is None:
                raise KeyboardInterrupt
            return real(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(owner, name, stopping)
            assert command().status == 1

    return run


def empty(folder):
    for path in folder.rglob("*"):
        if path.is_file():
            path.write_bytes(b"")


def zero(folder):
    for path in folder.rglob("*"):
        if path.is_file():
            path.write_bytes(bytes(path.stat().st_size))


@pytest.mark.parametrize("job", RUNS)
@pytest.mark.parametrize("damage", [shutil.rmtree, empty])
@pytest.mark.parametrize("where", [(steps, "process", 1), (steps, "seal", 0), (FolderStore, "move", 2)])
def test_work_that_scratch_lost_is_redone(cut, stop, tmp_path, job, damage, where):
    stop(lambda: cut(job), *where)
    damage(tmp_path / "out/.bytesaw/scratch")
    ran = cut(job)
    assert (ran.status, ran.files) == (0, cut(job, dest="clean").files)


@pytest.mark.parametrize("job", RUNS)
def test_staged_files_of_the_right_size_and_the_wrong_bytes_are_redone(cut, stop, tmp_path, job):
    stop(lambda: cut(job), steps, "merge" if job == "partition" else "seal")
    for folder in tmp_path.glob("out/.bytesaw/scratch/*/" + ("job/spill" if job == "partition" else "staged")):
        zero(folder)
    assert cut(job).files == cut(job, dest="clean").files


@pytest.mark.parametrize("padded", ["7", "007"])
def test_pieces_that_would_share_a_name_are_a_fault(job, padded):
    rows = "".join(f"{key},x\n" for key in [padded, "07", *range(100, 300)])
    for size in (40, 10**6):
        ran = job("partition", "id,v\n" + rows, "--by", "id", "--name", "{key:0>8}.json", "--range-size", size)
        assert (ran.status, ran.files, "share the name 00000007.json" in ran.err) == (1, {}, True)


def test_a_shortened_transaction_name_is_a_fault_only_where_two_meet(fragment):
    ran = fragment(RUNS["fragment"][0], "--name", "{transaction:.3}")
    assert (ran.status, ran.files, len(ran.events)) == (1, {}, 1)
    assert fragment(RUNS["fragment"][0], "--name", "{transaction:.6}").status == 0


def test_a_fault_in_one_transaction_hides_no_loss_in_another(fragment, monkeypatch):
    write = Output.write

    def lossy(self, name, chunks, **details):
        write(self, name, chunks, **details)
        if name.endswith("0001/fragment-000001.json"):
            self.pieces.pop()

    monkeypatch.setattr(Output, "write", lossy)
    ran = fragment(RUNS["fragment"][0].replace("SE*8*0002", "SE*1*0002"), "--batch-size", 1)
    assert (ran.status, ran.files, ran.details("fragment")) == (1, {}, [])
    assert "12 segments for 6 files, but 10 were written in 5" in ran.err


def test_verify_counts_afresh_from_what_the_scan_found(fragment):
    ran = fragment(RUNS["fragment"][0].replace("SE*8*0002", "SE*1*0002"))
    assert bytesaw("verify", ran.dest).status == 0
    [manifest], [receipt] = (list(ran.dest.glob(f".bytesaw/runs/*/{name}")) for name in ("manifest*", "receipts/*"))
    sound, old = manifest.read_text(), receipt.read_bytes()
    manifest.write_text(sound.replace('"filtered":4,"rejected":8', '"filtered":5,"rejected":7'))
    assert "do not add up" in bytesaw("verify", ran.dest).err
    receipt.write_bytes(new := old.replace(b'"expected":[[0,12,3]', b'"expected":[[0,14,4]'))
    manifest.write_text(sound.replace(str(zlib.crc32(old)), str(zlib.crc32(new))))
    assert "14 segments for 4 files" in bytesaw("verify", ran.dest).err


def test_each_record_is_synced_after_what_it_vouches_for_and_before_success(cut, monkeypatch):
    order = []

    def spy(name, real):
        def call(store, *arguments):
            order.append(arguments[0].rpartition("/")[2] if name in ("create", "write") else name)
            return real(store, *arguments)

        return call

    for name in ("sync", "move", "create", "write"):
        monkeypatch.setattr(FolderStore, name, spy(name, getattr(FolderStore, name)))
    assert cut("split").status == 0
    order = [step for step in order if step in ("sync", "move", "manifest.json", "placed", "0001.json")]
    assert order == ["sync", "manifest.json", *["move"] * 6, "sync", "placed", "0001.json", "sync"]


@pytest.mark.parametrize("job", RUNS)
@pytest.mark.parametrize("finished", [True, False])
def test_emptied_records_block_no_file_and_their_run_is_redone(cut, stop, tmp_path, job, finished):
    if finished:
        cut(job)
    else:
        stop(lambda: cut(job), FolderStore, "move", 2)
    empty(tmp_path / "out/.bytesaw")
    other = cut("fragment", "--to", "x12", name="other.edi")
    assert (other.status, finished or "is damaged" in other.err) == (0, True)
    assert bytesaw("verify", tmp_path / "out").status == 1
    ran = cut(job)
    assert (ran.status, ran.files) == (0, cut(job, dest="clean").files | other.files)
    assert bytesaw("verify", tmp_path / "out").status == 0


def test_a_damaged_counter_never_repeats_a_control_number(cut, tmp_path):
    cut("fragment", "--to", "x12", "--first-control-number", 5, name="a.edi")
    empty(tmp_path / "out/.bytesaw/control-numbers")
    ran = cut("fragment", "--to", "x12", "--first-control-number", 5, name="b.edi")
    numbers = [data[90:99] for name, data in ran.files.items() if "fragment-" in name]
    assert (ran.status, len(set(numbers))) == (0, 12)


def test_an_old_piece_that_cannot_be_moved_blocks_no_other_file(cut, stop, monkeypatch):
    stop(lambda: cut("split"), FolderStore, "move", 2)
    move = FolderStore.move

    def refusing(store, key, to, size):
        if to == "in.txt_4":
            raise PermissionError(13, "Permission denied")
        return move(store, key, to, size)

    monkeypatch.setattr(FolderStore, "move", refusing)
    ran = cut("split", name="other.txt")
    assert (ran.status, "in.txt_4 cannot be put in DEST: Permission denied" in ran.err) == (0, True)
    assert cut("split", "--duplicates", "allow").status == 1


def swap(path, text):
    """Other content of the same size and time, as `rsync -t` leaves it."""
    before, draft = path.stat(), path.with_name("draft")
    draft.write_text(text)
    os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns))
    draft.replace(path)


def test_other_content_of_the_same_size_and_time_is_another_run(cut, tmp_path):
    first = cut("split")
    swap(tmp_path / "in.txt", LINES)
    (tmp_path / "in.txt").chmod(0o640)
    assert cut("split").events == first.events
    swap(tmp_path / "in.txt", LINES.upper())
    assert "with other content" in cut("split").err
    second = cut("split", "--overwrite")
    assert b"".join(second.files.values()) == LINES.upper().encode()
    assert "already done" in cut("split").out


@pytest.mark.parametrize("job", RUNS)
@pytest.mark.parametrize("survey_workers", [1, 99])
def test_a_new_file_gets_its_digest_from_the_scan(cut, tmp_path, monkeypatch, job, survey_workers):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "SURVEY_WORKERS", survey_workers)
        patch.delattr(local_file, "digest")
        first = cut(job, "--workers", 1)
    swap(tmp_path / "in.txt", RUNS[job][0])
    assert (first.status, cut(job).events) == (0, first.events)
    swap(tmp_path / "in.txt", RUNS[job][0].replace("A1", "B1").replace("10\n", "99\n"))
    assert "with other content" in cut(job).err


def test_a_compressed_file_is_told_apart_by_its_own_bytes(cut, tmp_path):
    def arrive(text):
        (tmp_path / "draft").write_bytes(gzip.compress(text.encode(), compresslevel=0, mtime=0))
        os.utime(tmp_path / "draft", (5, 5))
        (tmp_path / "draft").replace(tmp_path / "in.gz")
        return cut("split", name="in.gz")

    assert arrive(LINES).status == 0
    assert "already done" in arrive(LINES).out
    assert "with other content" in arrive(LINES.upper()).err


def test_a_source_swapped_during_or_between_attempts_never_mixes(cut, stop, tmp_path, monkeypatch):
    stop(lambda: cut("split"), steps, "process", 1)
    swap(tmp_path / "in.txt", LINES.upper())
    assert b"".join(cut("split").files.values()) == LINES.upper().encode()

    process = steps.process
    monkeypatch.setattr(steps, "process", lambda *a: (process(*a), swap(tmp_path / "in.txt", LINES)))
    ran = cut("split", dest="second")
    assert (ran.status, ran.files, "changed while" in ran.err) == (1, {}, True)


def test_a_row_appended_during_merge_fails_the_run(cut, tmp_path, monkeypatch):
    merge = steps.merge

    def append_then_merge(*arguments):
        with (tmp_path / "in.txt").open("a") as file:
            file.write("9,9\n")
        merge(*arguments)

    monkeypatch.setattr(steps, "merge", append_then_merge)
    ran = cut("partition")
    assert (ran.status, ran.files, "changed while" in ran.err) == (1, {}, True)


@pytest.mark.parametrize("refused", [["--loop", "none"], ["--encoding", "none"]])
def test_a_usage_error_leaves_the_previous_events_file(tmp_path, refused):
    (tmp_path / "in.edi").write_text(RUNS["fragment"][0])
    (log := tmp_path / "events").write_text("yesterday\n")
    assert bytesaw("fragment", tmp_path / "in.edi", tmp_path / "out", "--events", log, *refused).status == 2
    assert (log.read_text(), list(tmp_path.glob("*.partial"))) == ("yesterday\n", [])


@pytest.mark.skipif(sys.platform != "linux", reason="needs sh and /dev/full")
@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "<&- >&- 2>&-"])
def test_a_closed_or_full_standard_error_changes_nothing(cut, tmp_path, redirection):
    (tmp_path / "in.txt").write_text("junk\n" + RUNS["fragment"][0])  # which gives a warning
    line = f'"$0" -m bytesaw fragment in.txt out --batch-size 1 --range-size 30 --workers 2 {redirection}'
    ran = subprocess.run(["sh", "-c", line, sys.executable], cwd=tmp_path, capture_output=True)
    assert (ran.returncode, files(tmp_path / "out")) == (0, cut("fragment", dest="clean").files)
    assert (b"Wrote: 2" in ran.stdout) == (" >&-" not in redirection)


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o400])
def test_nothing_is_written_with_a_wider_mode_than_the_source(tmp_path, mode):
    (source := tmp_path / "in.csv").write_text(ORDERS + "1,2,3\n")
    source.chmod(mode)
    (log := tmp_path / "events").write_text("yesterday\n")
    bytesaw("partition", source, tmp_path / "out", "--by", "id", "--rejects", "bad.csv", "--events", log)
    written = [path for path in (log, *(tmp_path / "out").rglob("*")) if path.is_file() and path.name != "lock"]
    assert tmp_path / "out/bad.csv" in written
    assert {stat.S_IMODE(path.stat().st_mode) for path in written} == {mode}


@pytest.mark.parametrize("job", RUNS)
def test_a_file_that_a_kill_left_half_staged_is_written_again(cut, stop, tmp_path, job):
    stop(lambda: cut(job), steps, "seal")
    shutil.rmtree(next(tmp_path.glob("out/.bytesaw/runs/*/receipts")))
    for path in tmp_path.glob("out/.bytesaw/scratch/*/staged/*/*"):
        path.write_bytes(path.read_bytes() + b"longer than it should be")
    assert cut(job).files == cut(job, dest="clean").files


def test_a_piece_that_is_cut_short_after_the_seal_never_shows_in_dest(cut, tmp_path, monkeypatch):
    seal, move, damage, arrived = steps.seal, FolderStore.move, [empty], []

    def seal_then_damage(*arguments):
        manifest = seal(*arguments)
        while damage:
            damage.pop()(next(tmp_path.glob("out/.bytesaw/scratch/*/staged")))
        return manifest

    def watched(*arguments):
        moved = move(*arguments)
        arrived.extend(files(tmp_path / "out").values())
        return moved

    monkeypatch.setattr(steps, "seal", seal_then_damage)
    monkeypatch.setattr(FolderStore, "move", watched)
    ran = cut("split")
    assert (ran.status, b"".join(ran.files.values()), b"" in arrived) == (0, LINES.encode(), False)
