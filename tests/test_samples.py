import pytest

import bytesaw
from bytesaw import samples


@pytest.mark.parametrize("sample", [samples.orders, samples.single_claims])
def test_the_small_transactions_are_as_many_as_asked_for_and_valid(tmp_path, sample):
    source = tmp_path / "small.edi"
    source.write_bytes(b"".join(sample(12, seed=5)))
    [run] = bytesaw.fragment(source, tmp_path / "out", validate=True).runs
    assert (run.status, run.warnings) == ("done", ())
    assert len(list((tmp_path / "out").rglob("transaction.json"))) == 12
