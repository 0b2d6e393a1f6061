"""What the emulator cannot show: the validators, the layer for Lambda, and the buckets' settings."""

import shutil
import subprocess
import sys

import pytest
from cfnlint.decode import cfn_yaml

from bytesaw import kernel
from bytesaw.pipeline import layout
from scripts import emulator

pytestmark = pytest.mark.stack

RESOURCES = cfn_yaml.load(emulator.ROOT / "template.yaml")["Resources"]


@pytest.mark.parametrize("template", ["template.yaml", "examples/consumer/template.yaml"])
def test_the_template_passes_the_linter(template, tmp_path):
    assert "is a valid SAM Template" in emulator.sam(tmp_path, "validate", "--lint", "-t", template)


def test_the_definition_is_valid_asl():
    validator = emulator.TOOLS / "asl" / "node_modules" / ".bin" / "asl-validator"
    if not validator.exists():
        pytest.skip("asl-validator is not installed: `make tools` needs npm for it")
    subprocess.run([validator, "--json-path", emulator.ROOT / "statemachine" / "pipeline.asl.json"], check=True)


def test_sam_build_makes_a_layer_for_lambdas_python_under_a_path_with_spaces(tmp_path):
    project = tmp_path / "my  own projects"
    for name in ("functions", "layers", "requirements", "scripts", "statemachine"):
        shutil.copytree(emulator.ROOT / name, project / name)
    for name in ("Makefile", "template.yaml"):
        shutil.copy2(emulator.ROOT / name, project)
    (project / ".tools").symlink_to(emulator.TOOLS)
    emulator.sam(tmp_path, "build", "--template", project / "template.yaml", "--build-dir", project / "build")
    layer = project / "build" / "CoreLayer" / "python"
    compiled = [path.name for path in layer.rglob("*.so")]
    assert compiled
    assert all(name.endswith((".cpython-313-aarch64-linux-gnu.so", ".abi3.so")) for name in compiled)
    assert (layer / "bytesaw" / "pipeline" / "steps" / "sealing.py").exists()
    assert not (layer / "aws_xray_sdk").exists()
    library = (layer / "bytesaw" / "kernel" / "kernel.lib").read_bytes()
    assert (library[:4], int.from_bytes(library[18:20], "little")) == (b"\x7fELF", 183)  # arm64
    assert b"records_take" in library
    assert library == (emulator.ROOT / ".tools/kernel/lambda.lib").read_bytes()
    assert not kernel.LIBRARY.exists() or library != kernel.LIBRARY.read_bytes()
    assert sum(path.stat().st_size for path in layer.rglob("*")) < 200e6


def test_the_layer_has_everything_that_the_handlers_import(stack):
    """The emulator lends functions its own packages, which would hide a missing one."""
    program = """
import pathlib, runpy, sys
sys.path.insert(0, sys.argv[1])
for handler in pathlib.Path("functions").glob("*/handler.py"):
    runpy.run_path(handler)
from bytesaw import jobs
assert [jobs.get(name) for name in jobs.names()]
"""
    subprocess.run([sys.executable, "-I", "-S", "-c", program, stack.layer], cwd=emulator.ROOT, check=True)


@pytest.mark.parametrize("name", [name for name in RESOURCES if RESOURCES[name]["Type"] == "AWS::S3::Bucket"])
def test_a_bucket_is_private_encrypted_tls_only_and_kept(name):
    bucket, policy = RESOURCES[name], RESOURCES[f"{name}Policy"]
    for resource in (bucket, policy):
        assert resource["DeletionPolicy"] == resource["UpdateReplacePolicy"] == "Retain"
    properties = bucket["Properties"]
    assert list(properties["PublicAccessBlockConfiguration"].values()) == [True] * 4
    assert "BucketEncryption" in properties
    [statement] = policy["Properties"]["PolicyDocument"]["Statement"]
    assert (statement["Effect"], statement["Condition"]) == (
        "Deny",
        {"Bool": {"aws:SecureTransport": "false"}},
    )
    for rule in properties.get("LifecycleConfiguration", {}).get("Rules", []):
        assert "ExpirationInDays" not in rule or rule["Prefix"] == layout.SCRATCH
