import shutil

import pytest

from bytesaw import settings
from bytesaw.errors import UsageError
from tests.support import DATA, interchange, inventory, transaction

PARTNERS = """
event_source: acme.edi
profiles:
  - {id: brand, qualifier: ZZ, isa_id: S}
  - {id: us, isa_id: R}
guides:
  - {id: mine, file: nested.yaml}
partnerships:
  - id: 007
    sender: brand
    receiver: us
    transactions:
      - {set: 846, id: stock, batch_size: 2}
      - {set: 999, guide: mine, fragments: off}
"""


@pytest.fixture
def config(tmp_path):
    def write(text):
        shutil.copy(DATA / "nested.yaml", tmp_path)
        (tmp_path / "bytesaw.yaml").write_text(text)
        return tmp_path / "bytesaw.yaml"

    return write


def test_a_partnership_chooses_ids_guides_and_batches(job, config):
    ours = interchange(inventory(3), transaction("999", "BIA*00*SI*R*20240101~HL*1**S~HL*2*1*O~LIN*1*SK*A", "0002"))
    stranger = interchange(inventory(3), control=2).replace("*S      ", "*OTHER  ")
    ran = job("run", ours + stranger, "--config", config(PARTNERS))
    assert {event["source"] for event in ran.events} == {"acme.edi"}
    assert [
        (
            d["partnership"]["partnershipId"],
            *d["x12"]["transactionSetting"].values(),
            (d["fragments"] or {}).get("batchSize"),
        )
        for d in ran.details("transaction")
    ] == [
        ("007", "846-004010", "stock", 2),
        ("007", "mine", "007_999", None),
        ("other_us", "846-004010", "other_us_846", 800),
    ]


def test_the_first_route_that_matches_wins(config):
    text = """
    routes:
      - {match: 'legacy/*.edi', job: fragment, encoding: latin1}
      - {match: ['*.edi', '*.x12'], job: fragment}
    """
    loaded = settings.load(config(text))
    keys = ["legacy/a.edi", "in/legacy/2026/A.EDI", "notlegacy/a.edi", "a.x12"]
    assert [loaded.task_for(key).encoding for key in keys] == ["iso8859-1", "iso8859-1", "utf-8", "utf-8"]
    with pytest.raises(UsageError, match=r"No route .* takes a\.csv"):
        loaded.task_for("a.csv")


def test_with_no_settings_every_source_is_x12(job, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(job("run", interchange(inventory(3))).fragments()) == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("batch_size: 2", "batchsize: 2", "line 13: there is no setting `batchsize` here. Did you mean `batch_size`?"),
        ("batch_size: 2", "batch_size: 0", "line 13: `batch_size`: expected a whole number >= 1."),
        ("batch_size: 2", "batch_size: lots", "line 13: `batch_size`: expected a whole number, got text."),
        ("batch_size: 2", "loop: CLM", "line 13: The 846 guide has no repeating loop CLM. It has: N1"),
        ("sender: brand", "sender: brnad", "line 10: there is no profile with the id `brnad`"),
        ("set: 999", "set: 850", "line 14: the guide `mine` is for the 999, not the 850."),
        ("set: 999", "set: 846", "the set `846` is given twice."),
        ("nested.yaml", "gone.yaml", "line 7: Cannot read gone.yaml"),
        ("profiles:", "profile:", "there is no setting `profile` here. Did you mean `profiles`?"),
        (", isa_id: R", "", "line 5: `isa_id` is required here."),
        ("receiver: us", "receiver: us\n    receiver: us", "line 12: `receiver` is given twice."),
        ("event_source: acme.edi", "routes: [{match: '*', job: chop}]", "line 2: there is no job `chop`"),
        ("event_source: acme.edi", "routes: [{match: '*', job: fragment, encoding: x}]", "There is no encoding"),
        (
            "event_source: acme.edi",
            "routes: [{match: '*', job: fragment, name: '../{transaction}'}]",
            "line 2: The name",
        ),
        ("event_source: acme.edi", "routes:\n- match: *.edi", "line 3: this is not valid YAML"),
        ("event_source: acme.edi", "version: 2", "line 2: `version`: invalid value 2."),
        ("event_source: acme.edi", "a: &a [*a]", "too large or too deep"),
        ("event_source: acme.edi", "a: " + "[" * 150 + "]" * 150, "nests deeper"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_reported_with_its_line(job, config, old, new, message):
    ran = job("run", "", "--config", config(PARTNERS.replace(old, new)))
    assert ran.status == 2
    assert message in ran.err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{segment: CTT}", "{segment: QQQ}", "line 43: QQQ is not in the dictionary"),
        ("{segment: CTT}", "{segmnet: CTT}", "line 43: there is no setting `segmnet` here. Did you mean `segment`?"),
        ("name: Other Number", "name: Order Number", "share the key `order_number_REF`"),
        ("N2 Amount", "Amount", "`Amount` must be a type"),
        ("  - {segment: SE, required: true}\n", "", "must begin with the segment ST and end with SE"),
        ("fragment_on: LIN", "fragment_on: S", "no repeating loop S"),
    ],
)
def test_a_mistake_in_a_guide_is_reported_with_its_line(fragment, tmp_path, old, new, message):
    (tmp_path / "guide.yaml").write_text((DATA / "nested.yaml").read_text().replace(old, new))
    ran = fragment("", "--guide", tmp_path / "guide.yaml")
    assert ran.status == 2
    assert message in ran.err
