import subprocess

from tests.delivery.conftest import home, partner  # noqa: F401
from tests.pipeline.test_resume import BYTESAW
from tests.support import files


def test_one_run_started_twice_delivers_each_piece_once(tmp_path, partner):  # noqa: F811
    (tmp_path / "in.txt").write_text("".join(f"{number}\n" for number in range(30)))
    command = [BYTESAW, "split", tmp_path / "in.txt", "1", tmp_path / "out", "--deliver", partner.url()]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    outputs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0]
    assert sorted("30 of them earlier" in output for output in outputs) == [False, True]
    assert sorted(files(tmp_path / "server").values()) == sorted(files(tmp_path / "out").values())
