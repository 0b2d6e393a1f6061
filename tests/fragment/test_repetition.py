import re

import pytest

import bytesaw
from bytesaw import limits, samples


def heavy_provider(tmp_path, size):
    """An 837P whose one billing provider takes 20 KB to name."""
    text = b"".join(samples.claims(size)).replace(b"LAKESIDE CLINIC", b"L" * 20_000)
    path = tmp_path / "claims.edi"
    path.write_bytes(text)
    return path


def advice(source, dest, **options):
    [run] = bytesaw.fragment(source, dest, **options).runs
    return [warning for warning in run.warnings if "batch size" in warning.message]


@pytest.mark.parametrize("to", ["json", "x12"])
def test_the_batch_size_that_the_warning_names_ends_it(tmp_path, to):
    source = heavy_provider(tmp_path, 40_000)
    warnings = advice(source, tmp_path / "a", batch_size=1, to=to)
    named = min(int(re.search(r"\d+", warning.message)[0]) for warning in warnings)
    assert named == 100
    assert not advice(source, tmp_path / "b", batch_size=named, to=to)


def test_a_small_file_gets_no_warning(tmp_path):
    assert not advice(heavy_provider(tmp_path, 5_000), tmp_path / "out", batch_size=1)


def test_json_lines_get_no_warning_because_no_batch_size_would_help(tmp_path):
    assert not advice(heavy_provider(tmp_path, 40_000), tmp_path / "out", batch_size=1, to="jsonl")


def test_neither_strict_nor_the_size_of_ranges_changes_the_warning(tmp_path, monkeypatch):
    source = heavy_provider(tmp_path, 40_000)
    expected = advice(source, tmp_path / "a", batch_size=1)
    assert expected
    assert advice(source, tmp_path / "b", batch_size=1, strict=True) == expected
    monkeypatch.setattr(limits, "MIN_RANGE_BYTES", 3_000)
    monkeypatch.setattr(limits, "MAX_RANGE_BYTES", 3_000)
    assert advice(source, tmp_path / "c", batch_size=1, workers=1) == expected
