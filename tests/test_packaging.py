"""The package works when it is installed away from the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import DATA, files

ROOT = Path(__file__).parents[1]
UV = shutil.which("uv", path=ROOT / ".tools/uv/bin") or shutil.which("uv")

pytestmark = pytest.mark.skipif(not UV, reason="needs uv, which `make test` installs")


def run(*command, cwd):
    subprocess.run([str(part) for part in command], cwd=cwd, check=True, capture_output=True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs(origin, tmp_path):
    if origin == "wheel":
        run(UV, "build", "--python", sys.executable, "--out-dir", tmp_path, cwd=ROOT)
        [package] = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    run(UV, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    run(UV, "pip", "install", "--python", "env", package, cwd=tmp_path)
    run(tmp_path / "env/bin/bytesaw", "fragment", DATA / "inventory.edi", "out", cwd=tmp_path)
    assert b"M3199W" in files(tmp_path / "out")["inventory.edi.pieces/000001-846-319101/fragment-000000.json"]
