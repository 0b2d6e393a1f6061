"""What has gone out from a store does not go out again."""

import gzip
import os

import pytest

from bytesaw import ids, limits
from bytesaw.pipeline import steps
from bytesaw.pipeline.steps import processing
from bytesaw.stores.folder import FolderStore
from tests.support import CASES, bytesaw, interchange, inventory, run_job

X12 = CASES / "x12"
ORDERS = "id,v\n1,a\n2,b\n"


def production(*transactions, control=1):
    return interchange(*transactions, control=control).replace("*0*T*:", "*0*P*:")


@pytest.fixture
def send(tmp_path):
    """Runs a job on new content under a name, into one DEST."""
    clock = iter(range(1, 999))

    def run(content, *options, name="in.edi", job="fragment"):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
            os.utime(tmp_path / name, (moment := next(clock), moment))
        more = {"partition": ["--by", "id"]}.get(job, [])
        return run_job(job, tmp_path / name, tmp_path / "out", *more, *options, records=1 if job == "split" else None)

    return run


def controls(ran):
    return [detail["x12"]["metadata"]["transaction"]["controlNumber"] for detail in ran.details("transaction")]


@pytest.mark.parametrize("to", ["json", "x12"])
def test_an_interchange_that_comes_twice_in_a_file_goes_out_once(fragment, to):
    ran = fragment(X12 / "same-interchange-twice.edi", "--to", to)
    detail = ran.outcome["detail"]
    assert (ran.status, detail["totals"]["transactions"]) == (0, {"announced": 1, "heldBack": 0, "duplicate": 1})
    assert (detail["duplicateOf"], len({name.split("/")[1] for name in ran.files})) == ([detail["fileExecutionId"]], 1)
    counts = ran.manifest["findings"]["counts"]
    assert counts["duplicate"] == counts["written"] == (counts["read"] - counts["filtered"]) / 2
    assert bytesaw("verify", ran.dest).status == 0


@pytest.mark.parametrize("name", ["in.edi", "again.edi"])
def test_a_corrected_resend_sends_only_what_was_held_back(send, name):
    first = send((X12 / "resend-first.edi").read_bytes())
    again = send((X12 / "resend-corrected.edi").read_bytes(), name=name)
    assert (first.status, again.status, again.warnings) == (1, 0, {})
    assert sorted(controls(first) + controls(again)) == ["0001", "0002"]
    assert ids.parse_execution_id(first.outcome["detail"]["fileExecutionId"]) in again.out
    assert bytesaw("verify", again.dest).status == 0


def test_a_copy_later_in_the_file_or_wrapped_anew_is_still_a_duplicate(send):
    one, two = production(inventory(2)), production(inventory(1, "0002"), control=2)
    assert controls(send(one + two + one)) == ["0001", "0002"]
    assert controls(send(two.replace("~", "~\r\n"), name="b.edi")) == []


def test_the_same_isa13_over_other_content_goes_out_with_a_warning(send):
    send(production(inventory(1)))
    ran = send(production(inventory(2)), name="b.edi")
    assert (ran.status, controls(ran), "ISA13" in ran.err) == (0, ["0001"], True)


def test_other_settings_or_partners_are_not_duplicates(send):
    text = production(inventory(2))
    send(text)
    ran = send(text, "--batch-size", 1, name="settings.edi")
    assert (controls(ran), ["under other settings" in each for each in ran.warnings]) == (["0001"], [True])
    ran = send(text.replace("*ZZ*R ", "*ZZ*Q "), name="partner.edi")
    assert (controls(ran), ran.warnings) == (["0001"], {})


def test_test_data_is_never_a_duplicate_and_has_keys_of_its_own(send):
    runs = [
        send(text, name=f"{n}.edi")
        for n, text in enumerate([*[interchange(inventory(1))] * 2, production(inventory(1))])
    ]
    one, two, real = (ran.details("transaction")[0]["idempotencyKey"] for ran in runs)
    assert one == two != real


def test_a_duplicate_of_a_transaction_with_rejected_items_fails_nothing(send):
    damaged = (X12 / "lost-clm.edi").read_text().replace("*T*:", "*P*:")
    assert send(damaged).status == 1
    ran = send(damaged, name="b.edi")
    assert (ran.status, ran.outcome["detail-type"], len(ran.events)) == (0, "file.processed.v2", 1)
    assert bytesaw("verify", ran.dest).status == 0


@pytest.mark.parametrize("job", ["partition", "split"])
def test_a_flat_file_is_known_by_its_bytes(send, job):
    first = send(ORDERS, name="a.csv", job=job)
    for content, name in ((ORDERS, "a.csv"), (ORDERS, "b.csv"), (gzip.compress(ORDERS.encode()), "c.csv.gz")):
        ran = send(content, name=name, job=job)
        assert (ran.status, len(ran.events), ran.files) == (0, 1, first.files)
        assert ran.outcome["detail"]["duplicateOf"] == [first.outcome["detail"]["fileExecutionId"]]
    assert len(send("id,v\n3,c\n", name="d.csv", job=job).events) > 1
    assert bytesaw("verify", first.dest).status == 0


def test_the_digest_is_the_same_however_a_large_source_is_read(tmp_path):
    lines = b"".join(b"%09d\n" % number for number in range(260_000))
    (tmp_path / "a").write_bytes(lines)
    (tmp_path / "b.gz").write_bytes(gzip.compress(lines, 1))
    first, second = (bytesaw("split", tmp_path / name, 10**5, tmp_path / "out") for name in ("a", "b.gz"))
    assert ("Duplicate" in first.out, "Duplicate: 260000" in second.out) == (False, True)


def test_overwrite_keeps_the_latest_even_if_it_has_gone_out_before(send):
    monday = send(production(inventory(1)), "--overwrite").files
    assert send(production(inventory(2)), "--overwrite").files != monday
    assert send(production(inventory(1)), "--overwrite").files == monday


@pytest.mark.parametrize("unchanged", [[], [inventory(1, "0009")]])
def test_a_transaction_that_comes_again_with_other_content_is_warned_of(send, unchanged):
    send(production(*unchanged, inventory(1)))
    ran = send(production(*unchanged, inventory(2)), name="b.edi")
    assert (ran.status, controls(ran), "go out again" in ran.err) == (0, ["0001"], True)


@pytest.mark.parametrize(("options", "warns"), [([], True), (["--duplicates", "allow"], False)])
def test_a_transaction_that_comes_again_under_other_settings_is_warned_of(send, options, warns):
    send(production(inventory(1)))
    ran = send(production(inventory(1)), "--name", "{run}/{transaction}", *options)
    assert (ran.status, controls(ran), "under other settings" in ran.err) == (0, ["0001"], warns)


def test_verify_names_the_runs_that_failed_or_had_duplicates(send):
    first = send(production(inventory(1)))
    send(production(inventory(1)), name="again.edi")
    send(production(inventory(2))[:-40], name="cut.edi")
    checked = bytesaw("verify", first.dest)
    again, cut, verdict = checked.out.splitlines()
    assert again.startswith("again.edi (run") and f"had duplicates of run {first.manifest['run']['id']}" in again
    assert cut.startswith("cut.edi (run") and "Ask the sender for a whole file" in cut
    assert (checked.status, "nothing is missing" in verdict) == (0, True)


@pytest.mark.parametrize("option", [["--duplicates", "allow"], ["--overwrite"]])
@pytest.mark.parametrize("was_held", [False, True])
def test_a_duplicate_is_taken_again_on_request(send, option, was_held):
    text = production(inventory(1))
    send(text)
    if was_held:
        assert controls(send(text, name="b.edi")) == []
    ran = send(None if was_held else text, *option, name="b.edi")
    assert (ran.status, controls(ran), len(ran.files)) == (0, ["0001"], 6)


def test_a_run_that_failed_before_announcing_makes_no_duplicate(send, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/in.edi.pieces").write_text("in the way")
    assert send(production(inventory(1))).status == 1
    assert controls(send(production(inventory(1)), name="b.edi")) == ["0001"]
    (tmp_path / "out/in.edi.pieces").unlink()
    assert controls(send(None)) == []


@pytest.mark.parametrize(
    "stop", [(FolderStore, "move"), (steps, "publish_all"), (steps, "finish"), (FolderStore, "sync")]
)
def test_a_stopped_run_and_its_copy_go_out_once_between_them(send, monkeypatch, stop):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(*stop, interrupt)
        assert send(production(inventory(1))).status == 1
    copy, first = send(production(inventory(1)), name="b.edi"), send(None)
    assert (copy.status, first.status, controls(copy), len(first.files)) == (0, 0, ["0001"], 3)


def test_a_check_reads_one_record_for_an_interchange_whatever_the_store_holds(send, monkeypatch):
    send("".join(production(inventory(1), control=number) for number in range(1, 300)))
    text, touched = production(*(inventory(1, f"{number:04}") for number in range(50)), control=999), []

    def spy(real):
        return lambda store, key, *more: (touched.append(key), real(store, key, *more))[1]

    for name in ("read", "create", "keys"):
        monkeypatch.setattr(FolderStore, name, spy(getattr(FolderStore, name)))
    assert len(controls(send(text, name="b.edi"))) == 50
    assert len([key for key in touched if "/sent/" in key and "/sent/runs/" not in key]) == 1


def test_a_long_interchange_is_claimed_in_parts(send, monkeypatch):
    monkeypatch.setattr(limits, "CLAIM_UNITS", 3)
    transactions = [inventory(1, f"{number:04}") for number in range(8)]
    first = send(production(*transactions[:7]))
    assert (len(controls(first)), first.warnings) == (7, {})
    assert controls(send(production(*transactions), name="b.edi")) == ["0007"]


def test_a_partner_who_never_changes_isa13_has_every_resend_held(send, monkeypatch):
    monkeypatch.setattr(limits, "CLAIMS_READ", 2)
    texts = [production(inventory(count), inventory(count)) for count in range(1, 7)]
    assert [controls(send(text, name=f"{n}.edi")) for n, text in enumerate(texts)] == [["0001"]] * 6
    again = [send(text, name=f"again{n}.edi") for n, text in enumerate(texts)]
    assert [(ran.status, controls(ran), ran.warnings) for ran in again] == [(0, [], {})] * 6


def answers(ran):
    return [name for name in ran.files if "/ack-" in name]


SOUND = production(inventory(2), inventory(2, "0002"))


@pytest.mark.parametrize("to", ["json", "jsonl"])
@pytest.mark.parametrize(
    ("text", "before", "now"),
    [
        ((X12 / "lost-clm.edi").read_text().replace("*T*:", "*P*:"), (), ()),
        (SOUND.replace("QTY*33*2", "QTY*33*X"), (), ("--validate",)),
        (SOUND.replace("SE*8*0002", "SE*9*0002"), ("--lenient",), ()),
        (SOUND.replace("GE*2", "GE*3"), ("--lenient",), ()),
    ],
    ids=["in part", "unvalidated", "a wrong SE", "a wrong GE"],
)
def test_no_answer_rejects_what_has_gone_out(send, text, before, now, to):
    first = send(text, *before, "--to", to)
    ran = send(text, "--ack", *now, "--to", to, name="again.edi")
    assert (ran.status, answers(ran)) == (1, [])
    assert f"in part, with run {ids.parse_execution_id(first.outcome['detail']['fileExecutionId'])}." in ran.err
    assert bytesaw("verify", ran.dest).status == 0
    ran = send(None, "--ack", *now, "--to", to, "--overwrite", name="again.edi")
    (name,) = answers(ran)
    assert (b"K5*R" in ran.files[name], f"The answer is {name}." in ran.out) == (True, True)


@pytest.mark.parametrize("claims_read", [2, limits.CLAIMS_READ])
def test_only_the_interchange_that_has_gone_out_is_left_unanswered(send, monkeypatch, claims_read):
    monkeypatch.setattr(limits, "CLAIMS_READ", claims_read)
    for count in (4, 5, 6):  # under one ISA13
        send(production(inventory(count)), name=f"{count}.edi")
    send(wrong := production(inventory(3)).replace("SE*10", "SE*99"), "--lenient")
    ran = send(
        wrong.replace("QTY*33*2", "QTY*33*7") + wrong + production(inventory(3), control=2), "--ack", name="b.edi"
    )
    assert [b"AK5*R" in ran.files[name] for name in answers(ran)] == [True, False]
    assert ran.err.count("no acknowledgment was written") == 1


def test_what_was_rejected_before_is_rejected_again(send):
    for name in ("a.edi", "b.edi"):
        ran = send(SOUND.replace("SE*8*0002", "SE*9*0002"), "--ack", name=name)
        assert b"AK9*P*2*2*1" in ran.files[f"{name}.pieces/ack-000001.edi"]


def test_a_copy_that_is_cut_short_does_not_take_back_the_answer_to_a_whole_one(send):
    ran = send(SOUND + SOUND[: SOUND.index("GE*")], "--ack")
    assert [b"AK9*A*2*2*2" in ran.files[name] for name in answers(ran)] == [True]
    assert (ran.status, "from another copy in this file" in ran.err) == (1, True)


def stop_after(monkeypatch, module, name):
    step = getattr(module, name)

    def interrupted(*arguments):
        step(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(module, name, interrupted)


STOPS = pytest.mark.parametrize("step", [(processing, "conclude"), (steps, "seal")], ids=["answered", "sealed"])


@STOPS
def test_a_resumed_run_does_not_reject_what_went_out_while_it_was_stopped(send, monkeypatch, step):
    text = SOUND.replace("GE*2", "GE*3")
    with monkeypatch.context() as patch:
        stop_after(patch, *step)
        send(text, "--ack")
    assert send(text, "--lenient", name="b.edi").status == 0
    ran = send(None, "--ack")
    assert (answers(ran), "no acknowledgment was written" in ran.err) == ([], True)
    assert bytesaw("verify", ran.dest).status == 0


@STOPS
def test_a_run_that_is_resumed_with_overwrite_writes_the_answer_that_it_had_withheld(send, monkeypatch, step):
    send(text := SOUND.replace("GE*2", "GE*3"), "--lenient", name="b.edi")
    with monkeypatch.context() as patch:
        stop_after(patch, *step)
        send(text, "--ack")
    ran = send(None, "--ack", "--overwrite")
    assert (len(answers(ran)), "no acknowledgment was written" in ran.err) == (1, False)
