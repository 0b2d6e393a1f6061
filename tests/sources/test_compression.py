"""Every format gives all of its members, or a fault."""

import bz2
import gzip
import lzma
import random
import sys

import pytest

from bytesaw import limits
from bytesaw.names import uncompressed
from bytesaw.sources import compression

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PACKERS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": lambda plain: zstd.compress(plain, options={zstd.CompressionParameter.checksum_flag: 1}),
}
PLAIN = random.Random(1).randbytes(120).hex("\n", 10).encode() + b"\n"
each_format = pytest.mark.parametrize("ending", PACKERS)


def unpacked(packed, ending):
    return b"".join(compression.decompressed([packed], compression.detect("in" + ending, packed[:10])))


@each_format
def test_the_command_knows_the_content_and_reads_every_member(job, ending):
    packed = b"".join(map(PACKERS[ending], [PLAIN, b"", PLAIN]))
    assert job("split", packed, records=100, file_name="in").files == {"in_1": PLAIN * 2}


@each_format
def test_a_cut_anywhere_inside_a_member_is_a_fault(ending):
    member = PACKERS[ending](PLAIN)
    for size in set(range(2 * len(member))) - {len(member)}:
        with pytest.raises(compression.Damaged, match="cut short"):
            unpacked((member * 2)[:size], ending)


@each_format
def test_damage_to_a_later_member_never_drops_it(ending):
    member = PACKERS[ending](PLAIN)
    for place in (0, 1, len(member) // 2, len(member) - 3):
        later = bytearray(member)
        later[place] ^= 0x55
        with pytest.raises(compression.Damaged, match="damaged"):
            unpacked(member + later, ending)


@each_format
def test_expansion_is_limited(ending, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", limits.MB)
    with pytest.raises(compression.Damaged, match="expands"):
        unpacked(PACKERS[ending](b"\n" * 3 * limits.MB), ending)


@each_format
def test_a_failed_read_is_not_blamed_on_the_data(ending):
    def chunks():
        yield PACKERS[ending](PLAIN)[:20]
        raise ConnectionError

    with pytest.raises(ConnectionError):
        list(compression.decompressed(chunks(), compression.detect(ending, b"")))


def test_text_that_starts_like_bz2_is_text():
    assert compression.detect("in.txt", b"BZh9,a,b,c") is None


def test_a_name_loses_one_ending():
    names = ["a.csv.zst", "a.xz.gz", "a.bz2", ".gz", "a.zip"]
    assert list(map(uncompressed, names)) == ["a.csv", "a.xz", "a", ".gz", "a.zip"]
