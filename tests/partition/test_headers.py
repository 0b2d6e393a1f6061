"""A first row is quoted only if it is a header."""

import pytest

from tests.support import bytesaw

REST = "Robert,Okafor,Diabetes,Boise\nRobert,Lindqvist,Migraine,Salem\n"
HEADERLESS = {
    "all text": "Patience,Whitlock,Asthma,Tacoma\n" + REST,
    "one record": "Patience,Whitlock,Asthma,Tacoma\n",
    "one column": "Patience\nPatience\nRobert\nRobert\n",
    "numbers": "Patience,Whitlock,1984-02-11,12.50\nRobert,Okafor,1990-01-01,3.00\n",
    "codes": "Patience,Whitlock,MRN-0071,Tacoma\nRobert,Okafor,MRN-0072,Boise\n",
    "values like names": "Patience,Price,ID,No\nRobert,Key,WA,Maybe\n",
    "words among numbers": "Patience,Whitlock,unknown,N/A\nRobert,Okafor,41,7\nRobert,Lindqvist,52,9\n",
    "a word among numbers": "Patience,Whitlock,declined\nRobert,Okafor,41\nRobert,Lindqvist,52\n",
    "a fuller record later": "Robert,,,Boise\nPatience,Whitlock,Asthma,Tacoma\nRobert,,,Salem\n",
    "a value twice": "Patience,Whitlock,Whitlock,Tacoma\n" + REST,
    "capitals": "PATIENCE;WHITLOCK\nPATIENCE;OKAFOR\nROBERT;LINDQVIST\n",
    "fixed width": "PATIENCE  WHITLOCK\nPATIENCE  OKAFOR  \nROBERT    WHITLOCK\n",
}
each_file = pytest.mark.parametrize("content", HEADERLESS.values(), ids=HEADERLESS)


def quoted(text, *words):
    return [word for word in words if word.casefold() in text.casefold()]


def all_that_it_said(ran):
    records = [path.read_text() for path in (ran.dest / ".bytesaw/runs").rglob("*.json")]
    return str([ran.out, ran.err, ran.events, records])


@each_file
def test_a_key_that_is_not_there_suggests_no_cell(partition, content):
    ran = partition(content, by="Patient")
    assert (ran.status, "`header: false`" in ran.err) == (1, True)
    assert quoted(all_that_it_said(ran), "Patience", "Whitlock") == []


@pytest.mark.parametrize(
    ("content", "layout", "message"),
    [
        ("Patient,Whitlock,Whitlock\nVisitor,Okafor,Boise\n", None, "the same name in fields 2 and 3"),
        ("Patient,Whitlock\nVisitor,Okafor\n", "columns: [{name: Patient}, {name: Wedlock}]", "no column Wedlock."),
    ],
)
def test_a_record_that_holds_the_keys_name_is_not_quoted(partition, content, layout, message):
    ran = partition(content, by="Patient", layout=layout)
    assert (ran.status, message in ran.err, quoted(all_that_it_said(ran), "Whitlock")) == (1, True, [])


@each_file
def test_inspect_shows_no_part_of_a_record(tmp_path, content):
    (tmp_path / "in.csv").write_text(content)
    ran = bytesaw("inspect", tmp_path / "in.csv")
    said = (ran.out + ran.err).replace(str(tmp_path), "")
    assert (ran.status, quoted(said, "Pat", "Rob", "Whitlock", "Columns:", "Record types")) == (0, [])


def test_inspect_with_a_route_does_not_list_a_record_that_holds_the_keys_name(tmp_path):
    (tmp_path / "in.csv").write_text("Patient,Whitlock\nVisitor,Okafor\n")
    (tmp_path / "bytesaw.yaml").write_text("routes: [{match: '*', job: partition, by: Patient}]")
    ran = bytesaw("inspect", tmp_path / "in.csv", "--config", tmp_path / "bytesaw.yaml")
    assert ("Columns: 2," in ran.out, quoted(ran.out + ran.err, "Whitlock")) == (True, [])


@pytest.mark.parametrize(
    ("content", "asked", "name"),
    [
        ("Patient_ID,Ward\nA,East\n", "Patent_ID", "Patient_ID"),
        ("Patient Name,City\nA,Boise\n", "Patient", "Patient Name"),
        ("Title\nName,Diagnosis\nA,Asthma\nB,Flu\n", "Diagnoses", "Diagnosis"),
        ("Artikel;Menge;Preis\nHut;2;9,50\n", "Artikl", "Artikel"),
        ("Ward Sister\nA\n", "ward_sister", "Ward Sister"),
    ],
)
def test_a_real_header_still_gives_a_suggestion(partition, content, asked, name):
    ran = partition(content, by=asked)
    assert f"Did you mean `{name}`?" in ran.err
    assert "header: false" not in ran.err


def test_a_real_header_still_mends_a_layout(partition):
    ran = partition("Order_ID,price\nA,1\n", layout="columns: [{name: Order_ID}, {name: prize}]")
    assert "no column prize. Did you mean `price`?" in ran.err


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("101 BANK\n5200 ACME\n622 A\n622 B\n8200\n9000\n", "Record types: 6 (2), 1 (1), 5 (1), 8 (1), 9 (1)"),
        ("H2024\nDapple\nDpear\nT2\n", "Record types: D (2), H (1), T (1)"),
        ("HDR|1\nDTL|a|2\nDTL|b|3\nTRL|2\n", "Record types: DTL (2), HDR (1), TRL (1)"),
        ("name,city\nA,Boise\n", "Columns: name, city"),
        ("Patience,Tacoma\nRobert,Boise\n", "give a layout with `header: false`"),
    ],
)
def test_inspect_still_shows_what_is_not_data(tmp_path, content, line):
    (tmp_path / "in").write_text(content)
    assert line in bytesaw("inspect", tmp_path / "in").out
