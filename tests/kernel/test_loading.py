"""Only a library that was built from the C beside the Python is used."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bytesaw import kernel
from scripts import build_kernel

COMPILER = build_kernel.find_compiler()
ASK = "from bytesaw import kernel; print(kernel.library() is not None); print(kernel.status())"

pytestmark = pytest.mark.skipif(not COMPILER, reason="needs a C compiler")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    library = tmp_path_factory.mktemp("kernel") / "kernel.lib"
    build_kernel.build(library, COMPILER)
    return library


@pytest.fixture
def copy(built, tmp_path):
    """The kernel's folder in a copy of the package, with a fresh library."""
    package = Path(kernel.__file__).parents[1]
    shutil.copytree(package, tmp_path / "bytesaw", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(built, tmp_path / "bytesaw/kernel")
    return tmp_path / "bytesaw/kernel"


def ask(copy, **more):
    environment = os.environ | {"BYTESAW_PURE_PYTHON": "0", "BYTESAW_KERNEL": ""} | more
    done = subprocess.run([sys.executable, "-c", ASK], cwd=copy.parents[1], env=environment, capture_output=True)
    return done.stdout.decode().splitlines()


def test_a_fresh_library_is_used_wherever_the_package_is_copied(copy):
    assert ask(copy) == ["True", "C kernel"]
    assert ask(copy, BYTESAW_PURE_PYTHON="1") == ["False", "pure Python"]


@pytest.mark.parametrize("name", ["rows.c", "x12.h", "new.c"])
def test_a_library_from_other_sources_is_not_used(copy, built, name):
    with (copy / name).open("a") as file:
        file.write("/* changed */\n")
    for used, status in ask(copy), ask(copy, BYTESAW_KERNEL=str(built)):
        assert used == "False"
        assert status.startswith("pure Python: ") and "kernel.lib is out of date; run `make kernel`" in status


def test_a_library_that_does_not_name_its_sources_is_not_used(copy):
    subprocess.run([*COMPILER, "-shared", "-fPIC", *copy.glob("*.c"), "-o", copy / "kernel.lib"], check=True)
    used, status = ask(copy)
    assert (used, "out of date" in status) == ("False", True)


def test_a_broken_library_is_explained_and_a_missing_one_is_ordinary(copy):
    (copy / "kernel.lib").write_text("not a library")
    used, status = ask(copy)
    assert (used, "cannot be loaded" in status) == ("False", True)
    (copy / "kernel.lib").unlink()
    assert ask(copy) == ["False", "pure Python"]
