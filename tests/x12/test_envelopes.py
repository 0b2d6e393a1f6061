import pytest

from tests.support import CASES, ISA, interchange, inventory

TWO = interchange(inventory(3), inventory(3, "0002")) + interchange(inventory(3, "0003"), control=2)


def announced(ran):
    numbers = [
        {detail["x12"]["metadata"]["transaction"]["controlNumber"] for detail in ran.details(kind)}
        for kind in ("fragment", "transaction")
    ]
    assert numbers[0] == numbers[1] == {name.split("/")[1][-4:] for name in ran.files}
    return sorted(int(number) for number in numbers[0])


@pytest.mark.parametrize("range_size", [1, 10_000])
@pytest.mark.parametrize(
    ("old", "new", "sound", "message", "lenient_helps"),
    [
        ("SE*10*0002", "SE*11*0002", [1, 3], "transaction 0002: SE01 says 11 segment(s), but there are 10", True),
        ("SE*10*0002", "SE*10*0009", [1, 3], "SE02 is 0009, but ST02 is 0002", True),
        ("GE*2*1", "GE*3*1", [3], "group 1: GE01 says 3 transaction(s), but there are 2", True),
        ("GE*2*1", "GE*2*7", [3], "GE02 is 7, but GS06 is 1", True),
        ("IEA*1*000000002", "IEA*2*000000002", [1, 2], "IEA01 says 2 group(s)", True),
        ("SE*10*0001~", "", [2, 3], "ST comes with no SE before it", False),
        ("GE*2*1~", "", [3], "IEA comes with no GE before it", False),
        ("IEA*1*000000001~", "", [3], "ISA comes with no IEA before it", False),
        ("GS*IB*S*R*20240101*1200*2*X*004010~", "", [1, 2], "ST comes with no GS before it", False),
        (ISA.format(2) + "~", "", [1, 2], "no sound ISA before them", False),
    ],
)
def test_a_bad_trailer_holds_back_what_it_closes(fragment, old, new, sound, message, lenient_helps, range_size):
    options = ["--batch-size", 1, "--range-size", range_size]
    ran = fragment(TWO.replace(old, new), *options)
    assert (ran.status, ran.outcome["detail-type"], announced(ran)) == (1, "file.failed.v2", sound)
    assert message in ran.err
    assert ran.outcome["detail"]["totals"]["pieces"]["announced"] == 3 * len(sound)
    lenient = fragment(TWO.replace(old, new), *options, "--lenient")
    assert (lenient.status, announced(lenient)) == ((0, [1, 2, 3]) if lenient_helps else (1, sound))


def test_counts_and_control_numbers_compare_as_numbers(fragment):
    ran = fragment(TWO.replace("SE*10*0002", "SE* 010*2 ").replace("IEA*1*000000002", "IEA*01*2"))
    assert (ran.status, ran.err) == (0, "")


def test_a_file_cut_short_anywhere_fails_and_announces_nothing(fragment):
    whole = interchange(inventory(1))
    for length in range(len(whole) - 1):
        ran = fragment(whole[:length])
        assert (ran.status, [event["detail-type"] for event in ran.events], ran.files) == (1, ["file.failed.v2"], {})
        assert "in.edi: byte " in ran.err


def test_a_second_interchange_cut_short_anywhere_is_a_fault(fragment):
    first, second = interchange(inventory(1)), interchange(inventory(1, "0002"), control=2)
    for length in range(1, len(second) - 1, 3):
        ran = fragment(first + second[:length])
        assert (ran.status, announced(ran)) == (1, [1]), length


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "byte 0: the file is empty"),
        (b"a,b\n1,2\n", "byte 0: this is not X12"),
        (b"x" * 3_000_000, "byte 0: this is not X12"),
        (b"UNB+UNOA:1+A+B'", "EDIFACT"),
        (TWO.encode("utf-16"), "--encoding utf-16."),
        (TWO.encode("utf-16-be"), "--encoding utf-16-be."),
        (TWO.encode("cp037"), "--encoding cp037."),
        (interchange().encode(), "no transaction"),
        (TWO[:160].encode() + b"x" * 3_000_000, "longer than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_x12_says_why(fragment, content, cause):
    ran = fragment(content)
    assert (ran.status, [event["detail-type"] for event in ran.events]) == (1, ["file.failed.v2"])
    assert cause in ran.err
    assert cause in ran.outcome["detail"]["errors"][0]["message"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp037", "shift_jis", "cp1252"])
def test_any_encoding_works_once_it_is_named(fragment, encoding):
    text = TWO.replace("A1", "§")
    assert fragment(text.encode(encoding), "--encoding", encoding).joined() == fragment(text).joined()


def test_undecodable_bytes_are_a_fault_that_names_the_offset_and_the_option(fragment):
    ran = fragment(CASES / "11.edi")
    assert (ran.status, ran.files) == (1, {})
    assert f"byte {(CASES / '11.edi').read_bytes().index(0xC9)}, transaction 0001" in ran.err
    assert "--encoding" in ran.err
    assert "CAFÉ" in str(fragment(CASES / "11.edi", "--encoding", "latin-1").joined())


def test_a_corrected_resend_repeats_the_keys_of_what_was_sound(fragment):
    def keys(ran):
        return {event["detail"]["idempotencyKey"] for event in ran.events}

    damaged, resent = fragment(TWO.replace("SE*10*0002", "SE*1*0002")), fragment(TWO.replace("~", "~\n"))
    assert len(keys(resent)) == 7
    assert len(keys(damaged) & keys(resent)) == 4
    assert len(keys(fragment(TWO.replace("A3", "B3", 1))) & keys(resent)) == 4
    assert not keys(fragment(TWO, "--batch-size", 2)) & keys(resent)
