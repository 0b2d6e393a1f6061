"""The package works when it is installed away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.build_kernel import find_compiler
from tests.support import DATA, files

ROOT = Path(__file__).parents[1]
UV = shutil.which("uv", path=ROOT / ".tools/uv/bin") or shutil.which("uv")

pytestmark = pytest.mark.skipif(not UV, reason="needs uv, which `make test` installs")


def run(*command, cwd):
    return subprocess.run([str(part) for part in command], cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize(("origin", "compiles"), [("wheel", True), ("wheel", False), ("git", True)])
def test_an_installed_copy_runs_with_the_kernel_if_there_is_a_compiler(origin, compiles, tmp_path, monkeypatch):
    for name in ("BYTESAW_PURE_PYTHON", "BYTESAW_KERNEL"):
        monkeypatch.delenv(name, raising=False)
    if not compiles:
        monkeypatch.setenv("CC", os.fspath(tmp_path / "no-compiler"))
    elif not find_compiler():
        pytest.skip("needs a C compiler")
    if origin == "wheel":
        run(UV, "build", "--python", sys.executable, "--out-dir", tmp_path, cwd=ROOT)  # by way of the sdist
        [package] = tmp_path.glob("*-py3-none-*.whl")
        assert package.name.endswith("-any.whl") != compiles
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    run(UV, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    run(UV, "pip", "install", "--python", "env", package, cwd=tmp_path)
    bytesaw = tmp_path / "env/bin/bytesaw"
    assert ("(C kernel)" if compiles else "(pure Python)") in run(bytesaw, "--version", cwd=tmp_path)
    run(bytesaw, "fragment", DATA / "inventory.edi", "out", cwd=tmp_path)
    assert b"M3199W" in files(tmp_path / "out")["inventory.edi.pieces/000001-846-319101/fragment-000000.json"]
    monkeypatch.setenv("BYTESAW_PURE_PYTHON", "1")
    assert "(pure Python)" in run(bytesaw, "--version", cwd=tmp_path)
