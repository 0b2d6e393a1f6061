"""How the work is divided never shows in the pieces, and the fragments join to the whole translation."""

from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bytesaw import limits
from bytesaw.x12.translation import translator
from tests.fuzz.support import fuzz
from tests.support import DATA, in_small_steps, interchange, inventory, run_job, transaction

GUIDE = DATA / "nested.yaml"

noise = st.lists(
    st.sampled_from(["ZZZ*1", "N1*XX*A", "N3*LANE", "DTM*1*2024", "HL*77*66*O", "REF*PO*é", "PER*IC", "LE*QTY", "QTY"]),
    max_size=1,
)


def some(*choices, most=3):
    return st.lists(st.one_of(*choices, noise), max_size=most).map(lambda runs: sum(runs, []))  # noqa: RUF017


def sequence(*parts):
    parts = [st.just([part]) if isinstance(part, str) else part for part in parts]
    return st.tuples(*parts).map(lambda runs: sum(runs, []))  # noqa: RUF017


item = sequence("LIN*#*SK*A", some(sequence("LS*QTY", "QTY*33*1.50*EA:2", "DTM*1*20240101", "LE*QTY")))
pack = sequence("HL*3*2*P", some(sequence("MAN*GM*#"), most=1), some(item))
order = sequence(
    "HL*2*1*O",
    some(sequence("REF*IA*#")),
    some(item, item),
    some(sequence("PER*IC*#")),
    some(pack, sequence("HL*3*2*T")),
)
heading = some(*map(sequence, ["REF*PO*#", "REF*IA*#", "N1*BY*#", "N1*ST*#", "N1*ST*#"]), most=5)
body = sequence("BIA*00*SI*A^B*20240101", heading, "HL*1**S", some(order, order, most=4), some(sequence("CTT*1")))


@st.composite
def sources(draw):
    def numbered(segments):
        return [segment.replace("#", str(number)) for number, segment in enumerate(segments)]

    one = st.one_of(
        body.map(lambda segments: transaction("999", numbered(segments))),
        body.map(lambda segments: transaction("999", numbered(segments))),
        st.integers(0, 4).map(inventory),
        st.just(transaction("123", ["AB*1:2^3", "BIN*3*~*\n"])),
        st.just([*inventory(3)[:-1], "SE*99*0001"]),
    )
    groups = draw(st.lists(st.lists(one, min_size=1, max_size=3), min_size=1, max_size=2))
    groups[0].insert(0, transaction("999", numbered(draw(body))))
    text = "".join(interchange(*group, control=number) for number, group in enumerate(groups, 1))
    return text.replace("~*\n", "@").replace("~", draw(st.sampled_from(["~", "~\r\n", "\n"]))).replace("@", "~*\n")


def cut(text, *options, block=65536, checkpoints=False):
    with in_small_steps(block, checkpoints) as folder:
        source = Path(folder, "in.edi")
        source.write_bytes(text.encode())
        ran = run_job("fragment", source, Path(folder, "out"), "--guide", GUIDE, *options)
        keys = [detail["idempotencyKey"] for kind in ("fragment", "transaction") for detail in ran.details(kind)]
        findings = {key: ran.manifest["findings"][key] for key in ("counts", "faults", "warnings")}
        return (ran.status, ran.files, keys, findings, ran.manifest["totals"]), ran.joined()


def counted(findings):
    return {message: (warning["count"], warning["bytes"]) for message, warning in findings["warnings"].items()}


loops = st.sampled_from(["LIN", "O", "P", "QTY", "STORE"])


@fuzz(120, sources(), loops, st.integers(1, 4), st.integers(1, 400), st.integers(1, 200), st.booleans(), accepted=0.5)
def test_range_size_block_size_and_checkpoints_change_nothing(text, loop, batch, range_size, block, checkpoints):
    options = ["--loop", loop, "--batch-size", batch]
    divided, joined = cut(text, *options, "--range-size", range_size, block=block, checkpoints=checkpoints)
    assert divided == cut(text, *options)[0]
    return joined


@fuzz(
    150,
    sources(),
    loops,
    st.integers(1, 4),
    st.sampled_from([1, 30, 90, 10**6]),
    st.sampled_from([0, 10**6]),
    accepted=0.2,
)
def test_fragments_join_to_the_whole_translation(text, loop, batch, byte_cap, spool_every):
    (status, _, _, whole_findings, _), whole = cut(text, "--no-fragments")
    with (
        mock.patch.object(limits, "FRAGMENT_BYTES", byte_cap),
        mock.patch.object(translator, "SET_ASIDE_EVERY", spool_every),
    ):
        (cut_status, _, _, findings, _), joined = cut(text, "--loop", loop, "--batch-size", batch, block=20)
    if loop in ("STORE", "QTY") and any("opens one" in fault["message"] for fault in findings["faults"]):
        return False  # as items, these loops get more care, and a stray segment may show a lost opener
    assert cut_status == status
    if any("no item" in fault["message"] for fault in whole_findings["faults"]):
        return False  # uncut, an item that would be rejected holds its transaction back
    assert joined == whole
    assert counted(findings) == counted(whole_findings)
    return whole


@pytest.mark.parametrize("loop", ["LIN", "QTY"])
def test_a_lost_opener_shows_though_the_items_are_inside_its_loop(loop):
    body = "BIA*00*SI*A*20240101~HL*1**S~HL*2*1*O~LIN*1*SK*A~" + "LS*QTY~QTY*33*1~LE*QTY~" * 2 + "CTT*2"
    (status, files, *_), _ = cut(interchange(transaction("999", body)), "--loop", loop)
    assert (status, [b"LOST_OPENER" in data for name, data in files.items() if "rejected" in name]) == (1, [True])


def test_an_id_that_only_begins_like_a_totals_is_not_that_total(fragment):
    ran = fragment(interchange(transaction("846", "BIA*00*SI*1*20240101~LIN*1*SK*A~QTY*33*1~CTT-*3")), "--no-fragments")
    assert (ran.status, "CTT01" in ran.err, len(ran.details("transaction"))) == (0, False, 1)


@settings(max_examples=4)
@given(sources(), st.integers(2, 3))
def test_workers_change_nothing(text, workers):
    assert cut(text, "--batch-size", 1, "--range-size", 50, "--workers", workers) == cut(text, "--batch-size", 1)
