"""The package works when it is installed away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from scripts.build_kernel import find_compiler
from tests.support import CASES, DATA, files

ROOT = Path(__file__).parents[1]
PACKAGE = "layers/core/bytesaw"
UV = shutil.which("uv", path=ROOT / ".tools/uv/bin") or shutil.which("uv")

pytestmark = pytest.mark.skipif(not UV, reason="needs uv, which `make test` installs")


def run(*command, cwd):
    return subprocess.run([str(part) for part in command], cwd=cwd, check=True, capture_output=True, text=True).stdout


def interpreter(version):
    """Its real path, because uv cannot use a pyenv shim for a version that is not selected."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    command = [UV, "python", "find", "--system", "--no-project", "--no-python-downloads", version]
    found = subprocess.run(command, capture_output=True, text=True).stdout.strip()
    return found or next(pyenv.glob(f"versions/{version}.*/bin/python"), None) or pytest.skip(f"needs Python {version}")


def build_wheel(folder):
    run(UV, "build", "--python", sys.executable, "--out-dir", folder, cwd=ROOT)  # by way of the sdist
    [package] = folder.glob("*-py3-none-*.whl")
    return package


def install(package, python, folder):
    run(UV, "venv", "--python", python, "env", cwd=folder)
    run(UV, "pip", "install", "--python", "env", package, cwd=folder)
    return lambda *arguments: run(folder / "env/bin/bytesaw", *arguments, cwd=folder)


def check_every_job(bytesaw, folder):
    bytesaw("fragment", DATA / "inventory.edi", "stock")
    assert b"M3199W" in files(folder / "stock")["inventory.edi.pieces/000001-846-319101/fragment-000000.json"]

    bytesaw("fragment", CASES / "16.edi", "claims")  # its guide comes from pyx12's maps
    assert any(b"claim_information_CLM" in piece for piece in files(folder / "claims").values())

    (folder / "orders.csv").write_text("Order_ID,SKU\nA,1\nB,2\nA,3\n")
    bytesaw("partition", "orders.csv", "orders", "--by", "Order_ID")
    orders = {name: [row["SKU"] for row in json.loads(piece)] for name, piece in files(folder / "orders").items()}
    assert orders == {"A.json": ["1", "3"], "B.json": ["2"]}

    (folder / "in.txt").write_bytes(b"HDR\nDTL1\nDTL2\nDTL3\n")
    bytesaw("split", "in.txt", 2, "details", "-pDTL")
    assert files(folder / "details") == {"in.txt_1": b"DTL1\nDTL2\n", "in.txt_2": b"DTL3\n"}


@pytest.fixture(autouse=True)
def default_kernel(monkeypatch):
    for name in ("BYTESAW_PURE_PYTHON", "BYTESAW_KERNEL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("wheel"))


@pytest.fixture
def git_url():
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize(("origin", "version"), [("wheel", "3.11"), ("wheel", "3.13"), ("git_url", "3.11")])
def test_an_installed_copy_runs_every_job(origin, version, request, tmp_path, monkeypatch):
    python = interpreter(version)
    bytesaw = install(request.getfixturevalue(origin), python, tmp_path)
    assert ("(C kernel)" if find_compiler() else "(pure Python)") in bytesaw("--version")
    check_every_job(bytesaw, tmp_path)

    installed = tmp_path / f"env/lib/python{version}/site-packages/bytesaw"
    assert files(installed / "console").keys() == files(ROOT / PACKAGE / "console").keys()
    assert (installed / "api/schemas.yaml").exists()

    monkeypatch.setenv("BYTESAW_PURE_PYTHON", "1")
    assert "(pure Python)" in bytesaw("--version")


def test_a_wheel_with_the_kernel_names_its_platform(wheel):
    assert wheel.name.endswith("-any.whl") != bool(find_compiler())


def test_with_no_compiler_the_wheel_is_pure_python_and_runs_every_job(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", os.fspath(tmp_path / "no-compiler"))
    package = build_wheel(tmp_path)
    assert package.name.endswith("-any.whl")
    bytesaw = install(package, sys.executable, tmp_path)
    assert "(pure Python)" in bytesaw("--version")
    check_every_job(bytesaw, tmp_path)


@pytest.mark.parametrize("name", ["asyncssh", "aws-lambda-powertools", "pyx12"])
def test_a_library_whose_internals_are_used_is_capped_at_the_tested_minor_version(name):
    required = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    [allowed] = [each.specifier for each in required if each.name == name]
    tested = Version(metadata.version(name))
    assert tested in allowed
    assert f"{tested.major}.{tested.minor + 1}" not in allowed


def test_with_an_old_python3_the_layers_build_finds_a_newer_one_or_says_what_it_needs(tmp_path, monkeypatch):
    for name, path in {
        "python3": interpreter("3.10"),
        "make": shutil.which("make"),
        "sed": shutil.which("sed"),
    }.items():
        (tmp_path / name).symlink_to(path)
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("PYTHON", "MAKEFLAGS"):
        monkeypatch.delenv(name, raising=False)
    command = ["make", "--dry-run", "--always-make", "-f", ROOT / "layers/core/Makefile", "build-CoreLayer"]

    refused = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode
    assert "needs Python 3.11 or later" in refused.stderr

    (tmp_path / "python3.11").symlink_to(interpreter("3.11"))
    assert f'"{tmp_path}/python3.11" scripts/build_kernel.py' in run(*command, cwd=tmp_path)
