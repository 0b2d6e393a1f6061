import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import bytesaw
from bytesaw.cli.running import job_command
from bytesaw.library import keywords
from tests import support
from tests.support import files, interchange, inventory
from tests.test_docs import ROOT, blocks, samples  # noqa: F401

pytestmark = pytest.mark.usefixtures("samples")


def python(text):
    Path("script.py").write_text(text)
    ran = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=120, check=False)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


@pytest.mark.parametrize(
    ("job", "source", "options", "arguments", "pieces"),
    [
        ("fragment", "inventory.edi", {"batch_size": 5}, ["--batch-size", 5], 4),
        ("partition", "orders.csv", {"by": "Order_ID"}, ["--by", "Order_ID"], 2),
        ("split", "in.txt", {"records": 1, "preserve": "DTL", "max_bytes": 99}, [1, "-pDTL", "--max-bytes", 99], 2),
    ],
)
def test_a_function_makes_the_run_that_its_command_makes(job, source, options, arguments, pieces, capfd):
    with ThreadPoolExecutor() as pool:
        result = pool.submit(getattr(bytesaw, job), Path(source), Path("out"), **options).result()
    assert capfd.readouterr() == ("", "")
    assert len(list(result.pieces)) == result.counts.pieces == pieces
    assert all(piece.path.stat().st_size == piece.size for piece in result.pieces)
    assert support.bytesaw(job, source, *arguments, "other").status == 0
    assert files("other") == files("out")
    (again,) = getattr(bytesaw, job)(source, "other", **options).runs
    assert (again.status, again.id) == ("already done", result.runs[0].id)


@pytest.mark.parametrize("job", ["fragment", "partition", "split"])
def test_every_option_is_a_keyword(job):
    options = {each.name.removeprefix("no_") for each in job_command(job).params} - {"source", "dest"}
    assert options == getattr(keywords, job.title()).__annotations__.keys()


@pytest.mark.parametrize(
    ("job", "options", "message"),
    [
        ("fragment", {"batchsize": 5}, "no keyword `batchsize`. Did you mean `batch_size`"),
        ("fragment", {"batch_size": "5"}, "`batch_size`: expected `int`, got `str`"),
        ("fragment", {"overwrite": "no"}, "`overwrite`: expected `bool`"),
        ("fragment", {"workers": 0}, "`workers`: expected `int` >= 1"),
        ("fragment", {"guide": 846}, "`guide`: expected `str`"),
        ("fragment", {"to": "xml"}, "`to`: invalid value 'xml'"),
        ("partition", {}, "`by` is required"),
        ("split", {"records": 1, "omit": [1]}, "`omit`: expected `str`"),
    ],
)
def test_a_wrong_keyword_is_named_before_anything_is_written(job, options, message):
    with pytest.raises(bytesaw.UsageError, match=message):
        getattr(bytesaw, job)("inventory.edi", "out", **options)
    assert not Path("out").exists()


def test_a_fault_is_raised_with_what_went_out():
    Path("bad.edi").write_text(interchange(inventory(2), inventory(3, "0002")).replace("SE*10*", "SE*11*"))
    with pytest.raises(bytesaw.RunFailed, match=r"bad\.edi: .*SE01") as raised:
        bytesaw.fragment(["bad.edi", "missing.edi", Path("inventory.edi")], "out")
    result = pickle.loads(pickle.dumps(raised.value)).result
    assert [(run.status, len(list(run.pieces))) for run in result.runs] == [("failed", 1), ("failed", 0), ("done", 1)]
    assert len(result.faults) == 2


def test_a_script_with_no_guard_uses_workers_and_keeps_its_process_as_it_was():
    Path("quoted.csv").write_text('k,v\n1,"a\nb"\n')
    script = """
import csv, gc, signal, sys, bytesaw
print([name for name in sys.modules if name.startswith("bytesaw.")])
state = lambda: (gc.get_threshold(), signal.getsignal(signal.SIGINT), csv.field_size_limit())
before = state()
print(bytesaw.fragment("inventory.edi", "a", batch_size=1, range_size=50, workers=2).counts.pieces)
bytesaw.partition("quoted.csv", "b", by="k")
print(state() == before, all(getattr(bytesaw, name).__name__ == name for name in bytesaw.__all__))
"""
    assert python(script) == "[]\n16\nTrue True\n"


def test_the_manuals_examples_run():
    out = python("\n".join(block.text for block in blocks(ROOT / "docs/python.md") if block.language == "python"))
    assert "fragment-000003.json" in out
    assert "orders.csv failed" in out
    assert "SENDERID 15 " in out
