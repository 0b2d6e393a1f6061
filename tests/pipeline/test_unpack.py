"""A gzip source gives the plain file's pieces, or a fault and no piece."""

import gzip
import random
from functools import partial

import pytest

from bytesaw import jobs, limits, sources
from tests.support import interchange, inventory

SAMPLES = {
    "fragment": (interchange(inventory(30)).encode(), ["--batch-size", 7], None),
    "partition": (b"k,v\n" + b"".join(b"%d,%d\n" % (n % 3, n) for n in range(200)), ["--by", "k"], None),
    "split": (b"".join(b"DTL%d\nHDR\n" % n for n in range(100)), ["-pDTL"], 30),
}


@pytest.fixture(params=jobs.names())
def sample(request, job):
    """A job's plain input, and a function that runs the job."""
    plain, options, records = SAMPLES[request.param]
    return plain, lambda content, *more, name="in.txt.gz": job(
        request.param, content, *options, *more, records=records, file_name=name
    )


def members(plain):
    return b"".join(map(gzip.compress, [plain[:101], b"", plain[101:]]))


def assert_fault(ran, words):
    assert (ran.status, ran.files) == (1, {})
    assert [event["detail-type"] for event in ran.events] == ["file.failed.v2"]
    assert words in ran.err


@pytest.mark.parametrize("pack", [gzip.compress, members, lambda plain: members(plain) + bytes(512), bytes])
def test_pieces_and_names_are_the_plain_files(sample, pack):
    plain, run = sample
    ran = run(pack(plain))
    assert ran.status == 0
    assert ran.files == run(plain, name="in.txt").files != {}
    assert not list(ran.dest.glob(".bytesaw/scratch/*/*"))


def test_gzip_is_known_by_its_content(sample):
    plain, run = sample
    assert run(gzip.compress(plain), name="in.txt").files == run(plain, name="in.txt").files != {}


@pytest.mark.parametrize("size", [1, 2, 7])
def test_chunks_may_end_anywhere(sample, monkeypatch, size):
    plain, run = sample
    wanted, packed = run(plain).files, members(plain) + bytes(9)
    monkeypatch.setattr(sources, "stream", lambda _: (packed[n : n + size] for n in range(0, len(packed), size)))
    assert run(packed, name="in.txt").files == wanted


@pytest.mark.parametrize("keep", [0, 2, 5, 40, -30, -8, -1])
def test_a_truncated_file_is_a_fault(sample, keep):
    plain, run = sample
    assert_fault(run(members(plain)[:keep]), "cut short")


@pytest.mark.parametrize("place", [0, 2, 30, -6, -2])  # the magic, the method, the data, the CRC and the length
def test_a_damaged_file_is_a_fault(sample, place):
    plain, run = sample
    packed = bytearray(gzip.compress(plain))
    packed[place] ^= 0x55
    assert_fault(run(bytes(packed)), "the gzip data is")


def test_text_after_the_last_member_is_not_dropped(sample):
    plain, run = sample
    assert_fault(run(gzip.compress(plain) + b"DTL more\n"), "damaged")


def test_expansion_past_the_limit_is_a_fault(sample, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", limits.MB)
    ran = sample[1](gzip.compress(b"\n" * 8 * limits.MB))
    assert_fault(ran, "more than the limit of 500 times")
    assert sum(path.stat().st_size for path in ran.dest.rglob("*") if path.is_file()) < limits.MB


def test_the_limit_spares_small_files_and_ordinary_ratios(job, monkeypatch):
    split = partial(job, "split", records=10**6)
    repeated = (b"a" * 999 + b"\n") * 3000
    assert split(gzip.compress(repeated)).files == {"in.txt_1": repeated}
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", limits.MB)
    varied = random.Random(1).randbytes(1_500_000).hex("\n", 40).encode()
    assert split(gzip.compress(varied, 1)).files == {"in.txt_1": varied}


@pytest.mark.parametrize("name", ["fragment", "partition"])
def test_gzip_goes_with_an_encoding(job, name):
    plain, options, _ = SAMPLES[name]
    ran = job(name, gzip.compress(plain.decode().encode("utf-16")), *options, "--encoding", "utf-16")
    assert ran.files == job(name, plain, *options).files != {}
