import threading

import pytest
from moto import mock_aws

from bytesaw import settings, sources, stores
from bytesaw.pipeline import steps
from bytesaw.pipeline.local import runner
from bytesaw.servers import s3
from bytesaw.stores import lease
from tests.support import bytesaw, interchange, inventory


@pytest.fixture
def dest(job):
    return job("split", "a\nb\nc\n", records=1).dest


@pytest.fixture
def bucket():
    with mock_aws():
        s3.client.cache_clear()
        s3.client().create_bucket(Bucket="out")
        yield stores.open_store("s3://out")
    s3.client.cache_clear()


def test_a_flipped_byte_and_a_deleted_piece_are_named(dest):
    assert bytesaw("verify", dest).status == 0
    (dest / "in.txt_1").write_text("A\n")
    (dest / "in.txt_3").unlink()
    ran = bytesaw("verify", dest)
    assert (ran.status, ran.err) == (1, "in.txt_1: changed: its checksum differs.\nin.txt_3: missing.\n")


@pytest.mark.parametrize(
    ("record", "new", "problem"),
    [
        ("receipts/000000.json", '"read":4', "changed"),
        ("manifest.json", '"read":4', "add up"),
        ("manifest.json", "", "damaged"),
    ],
)
def test_changed_records_are_named(dest, record, new, problem):
    [path] = dest.glob(f".bytesaw/runs/*/{record}")
    path.write_text(path.read_text().replace('"read":3', new))
    ran = bytesaw("verify", dest)
    assert (ran.status, record in ran.err, problem in ran.err) == (1, True, True)


def test_a_dest_with_no_run_does_not_pass(tmp_path):
    assert (bytesaw("verify", tmp_path).status, bytesaw("verify", tmp_path / "none").status) == (1, 2)


def test_a_piece_belongs_to_the_run_that_wrote_it_last(dest, tmp_path):
    (tmp_path / "other").write_text("x\n")
    (dest / "in.txt_2").rename(tmp_path / "aside")
    bytesaw("split", tmp_path / "other", 1, dest, "--name", "in.txt_{number}", "--overwrite")
    (tmp_path / "aside").rename(dest / "in.txt_2")
    assert ((dest / "in.txt_1").read_text(), bytesaw("verify", dest).status) == ("x\n", 0)
    (dest / "in.txt_1").write_text("a\n")
    assert bytesaw("verify", dest).status == 1


def test_a_bucket_with_runs_of_the_stack_and_the_command(bucket, tmp_path):
    (source := tmp_path / "in.edi").write_text(interchange(inventory(2)))
    run = steps.start(bucket, sources.find_source(str(source)), settings.default().task_for(""), own_prefix=True)
    runner.cut(bucket, run, 1, lambda *progress: None)
    assert bytesaw("split", source, 1, "s3://out", "--workers", 1).status == 0
    assert "2 run(s): nothing is missing" in bytesaw("verify", "s3://out").out
    bucket.delete(key := next(bucket.keys(run.prefix)))
    assert bytesaw("verify", "s3://out").err == f"{key}: missing.\n"


def test_a_dead_commands_lease_is_taken_over_and_a_held_one_waited_for(bucket, monkeypatch):
    bucket.write("lock", b"left by a kill")
    order, waiting = [], threading.Event()

    def second():
        with lease.held("s3://out/lock", waiting.set):
            order.append("second")

    monkeypatch.setattr(lease, "SECONDS", 1.0)
    with lease.held("s3://out/lock", lambda: order.append("waited")):
        (thread := threading.Thread(target=second)).start()
        assert waiting.wait(10)
        thread.join(1.5)
        order.append("first")
    thread.join()
    assert order == ["waited", "first", "second"]
