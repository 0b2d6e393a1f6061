import codecs
import gzip

import pytest

from bytesaw import limits
from tests.support import CASES, bytesaw, files, path_of, run_job

ORDERS = CASES / "29.txt"


def pieces(ran):
    assert ran.status == 0, ran.err
    return [path_of(detail["artifacts"][0]["url"]).read_bytes() for detail in ran.details("piece")]


def refusal(ran):
    assert (ran.status, ran.files, ran.details("piece")) == (1, {}, [])
    assert ran.outcome["detail-type"] == "file.failed.v2"
    return ran.err


@pytest.mark.parametrize(
    "flags", [["-pDTL"], ["-p", "DTL"], ["--preserve=DTL"], ["-oHDR,SUM"], ["--omit", "HDR, SUM"], ["-oHDR", "-oSUM"]]
)
def test_records_counts_kept_records(split, flags):
    ran = split(ORDERS, 2, *flags)
    assert ran.files == {"29.txt_1": b"DTLa\nDTLb\n", "29.txt_2": b"DTLc\n"}
    assert ran.out.splitlines()[:3] == ["Read: 6 record(s).", "Ignored: 3 record(s).", "Wrote: 3 record(s)."]
    assert [(d["pieceIndex"], d["pieceCount"], d["recordCount"]) for d in ran.details("piece")] == [
        (0, 2, 2),
        (1, 2, 1),
    ]
    assert (ran.status, ran.err) == (0, "")


def test_no_header_is_parted_from_its_details(split):
    ran = split(ORDERS, 2, "--group", "HDR")
    assert pieces(ran) == [b"HDR1\nDTLa\nDTLb\n", b"HDR2\nDTLc\nSUM003\n"]
    assert "A group has more than 2" in ran.err
    assert pieces(split("H\nD\nH\nD\nD\nH\nD\n", 2, "--group", "H", "-pD")) == [b"D\n", b"D\nD\n", b"D\n"]


def test_a_byte_cap_counts_the_repeated_header(split):
    ran = split(CASES / "28.csv", 100, "--max-bytes", 13, "--header", 1)
    assert pieces(ran) == [b"k,v\nA,1\nB,2\n", b"k,v\nC,123456\n"]
    message = refusal(split(CASES / "28.csv", 1, "--max-bytes", 12, "--header", 1, "--range-size", 1))
    assert "byte 12, record 4: this record needs a piece of 13 bytes" in message
    assert "123456" not in message
    assert "this group needs" in refusal(split(ORDERS, 9, "--group", "HDR", "--max-bytes", 15))


@pytest.mark.parametrize(("cap", "count"), [("1KB", 2), ("1KiB", 1)])
def test_a_cap_in_kb_is_decimal(split, cap, count):
    assert len(pieces(split("a\n" * 512, 9999, "--max-bytes", cap))) == count


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("codec", "bom", "named"),
    [
        ("utf-8", "\ufeff", "utf-8"),
        ("utf-16-le", "\ufeff", "utf-16"),
        ("utf-16-be", "\ufeff", "utf-16"),
        ("utf-16-be", "", "utf-16-be"),
        ("utf-32-le", "\ufeff", "utf-32"),
        ("cp037", "", "cp037"),
    ],
)
def test_bytes_stay_as_they_are(split, codec, bom, named, end):
    ran = split(f"{bom}DTLé{end}HDR{end}DTLb".encode(codec), 1, "-pDTL", "--encoding", named)
    assert pieces(ran) == [f"{bom}DTLé{end}".encode(codec), "DTLb".encode(codec)]
    assert ran.err == ""


def test_ebcdic_lines_may_end_in_nel(split):
    ran = split("HDR\x85DTLa\x85".encode("cp500"), 9, "-pDTL", "--encoding", "cp500")
    assert pieces(ran) == ["DTLa\x85".encode("cp500")]


def test_a_bom_in_joined_files_hides_no_type(split):
    assert pieces(split("\ufeffHDR\nDTLa\n\ufeffDTLb\n", 9, "-pDTL")) == ["DTLa\n\ufeffDTLb\n".encode()]


@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("flags", [[], ["-pDTL"]])
def test_utf16_must_be_named(split, bom, codec, flags):
    assert "--encoding utf-16" in refusal(split(f"{bom}DTLa\nHDR\n".encode(codec), 1, *flags))


@pytest.mark.parametrize(
    ("content", "options", "advice"),
    [
        ("DTL\n".encode("utf-16-be"), ["--encoding", "utf-16"], "utf-16-le or utf-16-be"),
        ("\ufeffDTL\n".encode("utf-16-be"), ["--encoding", "utf-16-le"], "byte order mark"),
        (codecs.BOM_UTF16_LE + b"D\0T", ["--encoding", "utf-16"], "ends within a character"),
        (b"AAABBBC", ["--record-length", 3], "byte 6, record 3: the last record has 1 of 3 bytes"),
        (b"AAA\nBBB\nCCC\n", ["--record-length", 3], "Leave out --record-length"),
        (b"PK\x03\x04\n\n", [], "damaged or cut short"),
        (b"a\n", ["--line-end", "nel"], "EBCDIC"),
    ],
)
def test_a_source_that_contradicts_the_options_is_a_fault(split, content, options, advice):
    assert advice in refusal(split(content, 1, *options))


@pytest.mark.parametrize(
    ("content", "options", "warning"),
    [
        ("DTL\n", ["-pdtl"], "No record was kept"),
        ("DTL\n", ["-oHRD"], "No record has a type to omit"),
        ("DTL\n", ["--group", "HDR"], "No record starts a group"),
        ("", [], "no records"),
        ("\ufeff", [], "no records"),
        ("k,v\n", ["--header", 2], "no records"),
        ("DTL" * 100, [], "--record-length"),
    ],
)
def test_a_doubtful_result_is_a_warning(split, content, options, warning):
    ran = split(content, 5, *options)
    assert ran.status == 0
    assert warning in ran.err


def test_a_stray_cr_cuts_no_record_unless_asked(split):
    content = "DTLa\rrest\nDTLb\r\n"
    assert pieces(split(content, 9, "-pDTL", "--line-end", "lf")) == [content.encode()]
    ran = split(content, 1)
    assert pieces(ran) == [b"DTLa\rrest\n", b"DTLb\r\n"]
    assert "--line-end any (1 time(s), at byte 4)" in ran.err
    assert pieces(split(content, 9, "-pDTL", "--line-end", "any")) == [b"DTLa\rDTLb\r\n"]


def test_the_position_counts_characters(split):
    assert pieces(split("é1D\n12D\n1DX\n", 9, "-pD", "--type-at", 3)) == ["é1D\n12D\n".encode()]
    assert pieces(split("éD\n1D\n", 9, "-pD", "--type-at", 3, "--encoding", "latin-1")) == ["éD\n".encode()]


def test_the_longest_record(split):
    longest = b"x" * (limits.RECORD_BYTES - 1) + b"\n"
    assert pieces(split(b"a\n" + longest + b"b", 1)) == [b"a\n", longest, b"b"]
    assert "byte 2: a record is longer than the limit of 8 MB" in refusal(split(b"a\nx" + longest, 1))


def test_names_may_be_padded(split):
    assert list(split(ORDERS, 3, "--name", "part-{number:03}.txt").files) == ["part-001.txt", "part-002.txt"]


@pytest.mark.parametrize(
    "arguments",
    [
        [0],
        [1, "-pA", "-oB"],
        [1, "-pA,"],
        [1, "--type-at", 2],
        [1, "--max-bytes", "big"],
        [1, "--name", "{source}"],
        [1, "--name", "../{number}"],
        [1, "--name", "{number:0<3}"],
        [1, "--record-length", 3, "--line-end", "cr"],
        [1, "-p€", "--encoding", "latin-1"],
        [1, "--record-length", "vb"],
        [1, "--record-length", 3, "--csv"],
        [1, "--no-csv", "--escape", "^"],
    ],
)
def test_wrong_usage(split, arguments):
    ran = split(ORDERS, *arguments)
    assert (ran.status, ran.files) == (2, {})


def test_a_route_gives_the_same_pieces(tmp_path, split):
    config = tmp_path / "bytesaw.yaml"
    config.write_text("routes:\n- {match: '*.txt', job: split, records: 2, preserve: [DTL], max_bytes: 9}\n")
    assert bytesaw("run", ORDERS, tmp_path / "out", "--config", config).status == 0
    assert files(tmp_path / "out") == split(ORDERS, 2, "-pDTL", "--max-bytes", 9).files
    assert len(files(tmp_path / "out")) == 3
    config.write_text("routes:\n- match: '*'\n  job: split\n  records: 2\n  perserve: DTL\n")
    assert "line 5" in bytesaw("run", ORDERS, tmp_path / "out", "--config", config).err


def test_a_shorter_second_day_in_the_sources_own_folder(tmp_path):
    source = tmp_path / "in.txt"
    source.write_bytes(b"a\nb\nc\n")
    assert bytesaw("split", source, 1, tmp_path).status == 0
    first = {"in.txt_1": b"a\n", "in.txt_2": b"b\n", "in.txt_3": b"c\n"}
    for content in (b"x\ny\n", b"a\n"):  # other pieces, and the same pieces but fewer
        source.write_bytes(content)
        ran = bytesaw("split", source, 1, tmp_path)
        assert ran.status == 1
        assert "--overwrite" in ran.err
        assert files(tmp_path) == {"in.txt": content, **first}
    assert bytesaw("split", source, 1, tmp_path, "--overwrite").status == 0
    assert files(tmp_path) == {"in.txt": b"a\n", "in.txt_1": b"a\n"}


def test_the_run_in_the_name_keeps_both_days(tmp_path):
    source, days = tmp_path / "in.txt", []
    for content in (b"a\nb\nc\n", b"x\n"):
        source.write_bytes(content)
        days.append(run_job("split", source, tmp_path / "out", "--name", "{run}/{source}_{number}", records=1))
    assert [pieces(day) for day in days] == [[b"a\n", b"b\n", b"c\n"], [b"x\n"]]


def test_ach_files_keep_their_batches_whole(shared, split):
    paths = sorted((shared / "corpus/moov-io+ach").glob("*.ach*"))
    assert len(paths) > 10
    for path in paths:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        length = ["--record-length", 94] if "fixedLength" in path.name else []
        found = pieces(split(path, 2000 if path.suffix == ".gz" else 3, "--group", "5", *length))
        assert b"".join(found) == content, path.name
        assert {piece[:1] for piece in found[1:]} == {b"5"}, path.name
        entries = [content[188:282]] if length else [line for line in content.splitlines(True) if line[:1] == b"6"]
        assert b"".join(pieces(split(path, 8000, "-p6", *length))) == b"".join(entries), path.name


@pytest.mark.parametrize("name", ["ilgeo2010_excerpt.pl", "usgeo_excerpt.upl"])
def test_census_files_filter_on_their_summary_level(shared, split, name):
    path = shared / "corpus/wireservice+csvkit" / name
    lines = path.read_bytes().splitlines(True)
    assert pieces(split(path, 300)) == [b"".join(lines[n : n + 300]) for n in range(0, 1000, 300)]
    level = lines[-1][8:11]
    kept = pieces(split(path, 300, "-p", level.decode(), "--type-at", 9))
    assert b"".join(kept) == b"".join(line for line in lines if line[8:11] == level)
