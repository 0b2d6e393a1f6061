"""Against OpenSSH's own server, logging in with the key in ~/.ssh."""

import contextlib
import subprocess
import sys

import pytest

from scripts import sshd
from tests.support import files, run_job

pytestmark = pytest.mark.skipif(sshd.PROGRAM is None, reason="OpenSSH's sshd is not installed")

# The command line, which dies with no clean-up when it is about to record that files were renamed.
DIES = """
import os
from bytesaw.cli import main
from bytesaw.delivery.ledger import Ledger
save = Ledger.save
Ledger.save = lambda self, name, page: os._exit(9) if "delivered" in page.states.values() else save(self, name, page)
main()
"""


@pytest.fixture
def openssh(tmp_path, monkeypatch):
    with contextlib.ExitStack() as servers:

        def start(options=""):
            server = servers.enter_context(sshd.running(tmp_path / "sshd", options))
            monkeypatch.setenv("HOME", str(server.home))
            return server

        yield start


def test_orders_come_from_the_server_and_go_back_to_it(openssh, tmp_path):
    server = openssh()
    rows = "".join(f"{key},{'x' * 1000}\n" for key in ["a/b", "é", *["large"] * 5000, *range(600)])
    (tmp_path / "orders.csv").write_text("Order_ID,text\n" + rows)
    deliver = ["--deliver", server.url(tmp_path / "remote" / "{source}")]
    ran = run_job("partition", server.url(tmp_path / "orders.csv"), tmp_path / "out", "--by", "Order_ID", *deliver)
    assert (ran.status, len(ran.files)) == (0, 603)
    assert files(tmp_path / "remote" / "orders.csv") == ran.files


@pytest.mark.parametrize("denied", ["", "-P posix-rename", "-P stat,lstat,fstat", "-P fsync"])
def test_the_overwrite_rule_holds(openssh, split, tmp_path, denied):
    deliver = ["--deliver", openssh(denied).url(tmp_path / "remote")]
    assert split("a\n", *deliver, dest="monday").status == 0
    ran = split("b\nc\n", *deliver)
    assert ran.status == 1 and "in.txt_1 is already there" in ran.err
    assert files(tmp_path / "remote") == {"in.txt_1": b"a\n", "in.txt_2": b"c\n"}
    assert split(None, *deliver, "--overwrite").status == 0
    assert files(tmp_path / "remote") == {"in.txt_1": b"b\n", "in.txt_2": b"c\n"}


def test_with_renames_denied_direct_writes_go_through(openssh, split, tmp_path):
    deliver = ["--deliver", openssh("-P rename,posix-rename").url(tmp_path / "remote")]
    assert "--direct" in split("a\n", *deliver).err
    assert split(None, *deliver, "--direct").status == 0
    assert files(tmp_path / "remote") == {"in.txt.done": b"", "in.txt_1": b"a\n"}


def test_a_death_between_the_renames_and_the_ledger_sends_nothing_twice(openssh, split, tmp_path):
    deliver = ["--deliver", openssh().url(tmp_path / "remote")]
    (tmp_path / "in.txt").write_text("x\n" * 520)
    command = [sys.executable, "-c", DIES, "split", tmp_path / "in.txt", "1", tmp_path / "out", *deliver]
    assert subprocess.run(command).returncode == 9
    (tmp_path / "consumed").mkdir()
    for path in list((tmp_path / "remote").glob("in.txt_*")):
        path.rename(tmp_path / "consumed" / path.name)
    ran = split(None, *deliver)
    assert (ran.status, len(ran.details("file.delivered"))) == (0, 520)
    assert sorted([*files(tmp_path / "consumed"), *files(tmp_path / "remote")]) == sorted(ran.files)
    assert len(files(tmp_path / "remote")) == 20


def test_a_folder_that_cannot_be_made_is_named_as_the_cause(openssh, split, tmp_path):
    ran = split("a\n", "--deliver", openssh("-P mkdir").url(tmp_path / "remote"))
    assert ran.status == 1 and "Its folder is missing and could not be made" in ran.err


def test_a_clash_of_done_files_is_mended_as_its_message_says(openssh, split, tmp_path):
    deliver = ["--name", "{run}-{number}", "--deliver", openssh().url(tmp_path / "remote"), "--done-file"]
    assert split("a\n", *deliver, "done", dest="monday").status == 0
    ran = split("b\nc\n", *deliver, "done")
    assert ran.status == 1 and "Put {run} in its name" in ran.err
    assert split(None, *deliver, "{run}.done").status == 0
    assert sorted(files(tmp_path / "remote").values()) == [b"", b"", b"a\n", b"b\n", b"c\n"]
