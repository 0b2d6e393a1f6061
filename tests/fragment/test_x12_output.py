import csv
import io
import logging
import random
import re
import threading
from decimal import Decimal
from pathlib import Path

import pytest
from pyx12 import params, x12n_document

from bytesaw import limits, samples, settings, sources, stores
from bytesaw.jobs.fragment.scan import transactions
from bytesaw.pipeline import runs, steps
from bytesaw.x12.syntax.search import Found
from bytesaw.x12.writing import cuts
from tests.support import CASES, in_small_steps, interchange, inventory, path_of, run_job, transaction

ITEMS = {"837": "_CLM_loop", "835": "_CLP_loop", "834": "_INS_loop"}
DAMAGED = CASES / "x12"
REWRITTEN = ("_TS3", "_TS2")


@pytest.fixture
def cut(fragment):
    def run(content, batch_size=1, *options):
        ran = fragment(content, "--to", "x12", "--batch-size", batch_size, *options)
        artifacts = [detail["artifacts"][0] for detail in ran.details("fragment")]
        assert {artifact["artifactType"] for artifact in artifacts} <= {"application/edi-x12"}
        ran.pieces = [path_of(artifact["url"]).read_bytes() for artifact in artifacts]
        return ran

    return run


def segments(piece, *ids):
    return [each for each in piece.decode().split("~") if each.split("*")[0] in ids]


def number(piece):
    return int(piece.split(b"*")[13])


def remittance(body, paid):
    return interchange(transaction("835", f"BPR*I*{paid}*C*CHK~TRN*1*1*1~{body}"), release="005010X221A1")


def test_levels_are_renumbered(cut):
    assert [segments(piece, "HL", "CLM", "SE") for piece in cut(CASES / "02.edi").pieces] == [
        ["HL*1**20*1", "HL*2*1*22*0", "CLM*C1*10", "SE*10*0001"],
        ["HL*1**20*1", "HL*2*1*22*1", "HL*3*2*23*0", "CLM*C2*20", "SE*11*0001"],
    ]


def test_each_piece_of_an_835_pays_its_own_claims(cut):
    ran = cut(CASES / "03.edi")
    assert [segments(piece, "BPR", "LX", "PLB", "SE") for piece in ran.pieces] == [
        ["BPR*I*10*C*CHK", "LX*1", "SE*6*0001"],
        ["BPR*I*15*C*CHK", "LX*1", "PLB*1*20241231*WO:X*5", "SE*7*0001"],
    ]
    assert "share its trace number" in ran.out


@pytest.mark.parametrize("ending", ["~", "~\r\n", "\r\n"])
def test_provider_totals_are_recomputed_only_where_an_lx_is_shared(cut, ending):
    summary = "TS3*1*11*20241231*{}*{}********9~TS2*5"
    body = f"LX*1~{summary.format(1, 5)}~CLP*A*1*5*.1~LX*2~{summary.format(2, 13)}~CLP*B*1*6*.2~CLP*C*1*7*100.00"
    ran = cut(remittance(body, "100.3").replace("~", ending), 2)
    pieces = [piece.replace(ending.encode(), b"~") for piece in ran.pieces]
    assert not re.search(rb"[\r\n]|~~", b"".join(pieces))
    assert [segments(piece, "BPR", "TS3", "TS2", "SE") for piece in pieces] == [
        ["BPR*I*0.3*C*CHK", "TS3*1*11*20241231*1*5********9", "TS2*5", "TS3*1*11*20241231*1*6", "SE*11*0001"],
        ["BPR*I*100*C*CHK", "TS3*1*11*20241231*1*7", "SE*7*0001"],
    ]
    assert "left out" in ran.err


def test_a_family_stays_together(cut):
    families = [segments(piece, "REF") for piece in cut(CASES / "04.edi").pieces]
    assert families == [["REF*0F*S1", "REF*0F*S1"], ["REF*0F*S2"]] * 2


def test_an_834s_counts_are_recomputed_and_a_family_is_known_by_its_id(cut):
    members = "".join(f"INS*{kind}*18*030~REF*0F*{id_}~" for kind, id_ in ["NA", "YA", "YA", "YB", "NB", "YC"])
    text = interchange(transaction("834", f"BGN*00*1*20240101~QTY*TO*6~QTY*DT*2~{members}"), release="005010X220A1")
    assert [segments(piece, "QTY") for piece in cut(text).pieces] == [
        ["QTY*TO*3", "QTY*DT*1"],
        ["QTY*TO*2", "QTY*DT*1"],
        ["QTY*TO*1", "QTY*DT*0"],
    ]


def test_each_piece_is_a_whole_interchange_with_its_own_number(cut):
    pieces = cut(CASES / "05.edi", 2, "--first-control-number", 999_999_998).pieces
    assert [number(piece) for piece in pieces] == [999_999_998, 999_999_999, 1, 2]
    source = (CASES / "05.edi").read_bytes()
    assert pieces[3] == source[: source.index(b"ST*")].replace(b"000000001", b"000000002") + (
        b"ST*846*0002~BIA*00*SI*R1*20240101~LIN*3*SK*C~QTY*33*7~CTT*1~SE*6*0002~GE*1*1~IEA*1*000000002~"
    )


def test_numbers_go_on_from_run_to_run_and_stay_the_same_on_a_retry(tmp_path):
    def numbers(name, *options):
        ran = run_job("fragment", CASES / name, tmp_path / "out", "--to", "x12", "--batch-size", 2, *options)
        return [number(content) for name, content in ran.files.items() if "fragment-" in name]

    first = numbers("05.edi")
    assert first == list(range(first[0], first[0] + 4)) == numbers("05.edi", "--overwrite")
    assert first[0] >= 10**8
    assert sorted(numbers("01.edi", "--first-control-number", 5)) == list(range(first[0], first[0] + 6))


def test_runs_that_scan_at_once_get_blocks_that_do_not_overlap(tmp_path):
    store = stores.open_store(str(tmp_path / "out"))
    task = settings.parse(b"routes: [{match: '*', job: fragment, to: x12, batch_size: 1}]", "", None).task_for("")
    ids = []
    for index in range(8):
        (tmp_path / f"{index}").write_text(interchange(inventory(3)))
        ids.append(steps.start(store, sources.find_source(str(tmp_path / f"{index}")), task, own_prefix=True).id)
    threads = [threading.Thread(target=steps.scan, args=[store, run_id]) for run_id in ids * 2]
    for act in ("start", "join"):
        for thread in threads:
            getattr(thread, act)()
    for run_id in ids:
        for item in range(runs.load_plan(store, run_id).ranges):
            steps.process(store, run_id, item)
    assert len({number(path.read_bytes()) for path in (tmp_path / "out").rglob("fragment-*")}) == 24


@pytest.mark.parametrize("case", ["08", "12", "18", "07", "09"])
def test_pieces_keep_the_sources_framing_and_read_back(cut, fragment, case):
    pieces = cut(CASES / f"{case}.edi", 2).pieces
    ran = fragment(b"".join(pieces), "--strict")
    assert (ran.status, len(ran.fragments())) == (0, len(pieces))
    if case in ("12", "18"):
        ending = "…" if case == "12" else "~\r\n"
        plain = cut(CASES / "01.edi", 2).pieces
        assert [re.sub(rb"\d{9}", b"", piece) for piece in pieces] == [
            re.sub(rb"\d{9}", b"", piece).replace(b"~", ending.encode()) for piece in plain
        ]


@pytest.mark.parametrize("encoding", ["latin-1", "cp037", "utf-16"])
def test_pieces_stay_in_the_sources_encoding(cut, encoding):
    text = interchange(inventory(2)).replace("A2", "É")
    assert "LIN*2*SK*É~" in cut(text.encode(encoding), 1, "--encoding", encoding).pieces[1].decode(encoding)


@pytest.mark.parametrize("case", ["15", "19", "03", "16"])
def test_without_fragments_any_transaction_is_one_interchange(cut, case):
    ran = cut(CASES / f"{case}.edi", 1, "--no-fragments")
    inputs = [content for name, content in ran.files.items() if name.endswith("input.edi")]
    assert [piece[piece.index(b"ST*") : piece.index(b"GE*1*")] for piece in ran.pieces] == inputs != []


def test_a_trailer_that_lenient_excused_is_made_right(cut):
    text = interchange(inventory(1)).replace("SE*6*0001", "SE*9*7")
    assert segments(cut(text, 1, "--lenient").pieces[0], "SE") == ["SE*6*0001"]


@pytest.mark.parametrize(
    ("content", "options", "reason"),
    [
        (remittance("LX*1~CLP*A*1*5*5~CLP*B*1*5*5", 11), [], "does not balance"),
        (DAMAGED / "834-full-replace.edi", [], "BGN08 says that it replaces"),
        (interchange(transaction("846", "BIA*05*SI*1*20240101~LIN*1~LIN*2")), [], "BIA01 says that it replaces"),
        (interchange(transaction("850", "BEG*05*SA*1**20240101~PO1*1~PO1*2")), [], "BEG01 says that it replaces"),
        (remittance("LX*1~CLP*A*1*9*9~CLP*B*1*1*x", 9), [], "CLP04 is not an amount"),
        (remittance("LX*1~CLP*A*1*9*9~SVC*HC:1*4*4~SVC*HC:2*5*5", 9), ["--loop", "SVC"], "CLP in a loop above"),
        (CASES / "19.edi", [], "TDS after the items"),
        (interchange(transaction("846", "BIA*00*SI*1*20240101~LIN*1~LIN*2~CTT*2~Doe*1")), [], "a segment after the"),
        (
            interchange(transaction("850", "BEG*00*SA*1**20240101~SAC*C*D240***500~PO1*1~PO1*2")),
            [],
            "SAC in the heading",
        ),
        (interchange(transaction("820", "BPR*I*9*C*CHK~ENT*1~RMR*IV*1**4~RMR*IV*2**5")), [], "BPR in the heading"),
        (interchange(transaction("123", "AB*1~AB*2")), [], "has no guide"),
    ],
    ids=range(11),
)
def test_what_could_not_be_valid_is_refused_with_the_reason(cut, content, options, reason):
    ran = cut(content, 1, "--range-size", 1, *options)
    assert (ran.status, ran.files, len(ran.events)) == (1, {}, 1)
    assert reason in ran.err


def is_valid(content):
    logging.disable(logging.CRITICAL)
    try:
        return x12n_document.x12n_document(params.params(), io.StringIO(content.decode()), None, None)
    except Exception:
        return False
    finally:
        logging.disable(logging.NOTSET)


def items(value, suffix, above=()):
    """Each item, with the data of its ancestors."""
    for key, inner in value.items():
        for child in (
            (inner if isinstance(inner, list) else [inner]) if key.endswith("_loop") or key == "detail" else ()
        ):
            if key.endswith(suffix):
                yield above, key, child
            else:
                own = {k: v for k, v in child.items() if not k.endswith((suffix, "_HL_loop", "_LX_loop", *REWRITTEN))}
                yield from items(child, suffix, (*above, {k: v for k, v in own.items() if not k.endswith("_SE")}))


def check(cut, fragment, content, set_id, batch_size):
    ran = cut(content, batch_size)
    if ran.status:
        assert set_id == "835"
        assert "does not balance" in ran.err
        return 0
    assert all(is_valid(piece) for piece in ran.pieces)
    original, again = (fragment(data, "--no-fragments").shells() for data in (content, b"".join(ran.pieces)))
    assert [item for whole in again for item in items(whole, ITEMS[set_id])] == [
        item for whole in original for item in items(whole, ITEMS[set_id])
    ]
    if set_id == "835":
        paid = [
            sum(
                Decimal(whole["heading"]["financial_information_BPR"]["total_actual_provider_payment_amount_02"])
                for whole in wholes
            )
            for wholes in (original, again)
        ]
        assert paid[0] == paid[1]
    return len(ran.pieces)


@pytest.mark.parametrize("batch_size", [1, 3])
@pytest.mark.parametrize(
    ("sample", "set_id"), [(samples.claims, "837"), (samples.remittance, "835"), (samples.enrollment, "834")]
)
def test_generated_pieces_are_valid_and_hold_each_item_once(cut, fragment, sample, set_id, batch_size):
    assert check(cut, fragment, b"".join(sample(3_000)), set_id, batch_size) > 2


def test_pieces_that_close_on_bytes_are_valid_too(cut, fragment, monkeypatch):
    monkeypatch.setattr(limits, "FRAGMENT_BYTES", 500)
    assert check(cut, fragment, b"".join(samples.claims(6_000)), "837", 800) > 5


def test_range_size_changes_nothing(cut):
    content = b"".join(samples.remittance(5_000))
    assert cut(content, 2, "--range-size", 1).pieces == cut(content, 2).pieces != []


@pytest.mark.parametrize("set_id", ITEMS)
def test_the_corpus(cut, fragment, shared, set_id):
    with (shared / "corpus/index.tsv").open(newline="") as file:
        names = [
            row["file"] for row in csv.DictReader(file, delimiter="\t") if row["transaction_sets"].startswith(set_id)
        ]
    valid = [content for name in names if is_valid(content := (shared / "corpus" / name).read_bytes())]
    counts = [check(cut, fragment, content, set_id, batch_size) for content in valid for batch_size in (1, 3)]
    assert len(valid) > 3
    assert any(counts)


def claims_of(ran):
    return [" ".join(each.split("*")[1] for each in segments(piece, "CLP", "CLM")) for piece in ran.pieces]


def payments(ran):
    return [segments(piece, "BPR")[0].split("*")[2] for piece in ran.pieces]


def unwrapped_case(name):
    return (DAMAGED / f"{name}.edi").read_text().replace("\n", "")


def test_a_replacement_that_fits_in_one_piece_goes_out(cut):
    ran = cut(DAMAGED / "834-full-replace.edi", 2)
    assert (ran.status, len(ran.pieces)) == (0, 1)


def test_a_reversal_stays_with_its_correction(cut):
    ran = cut(unwrapped_case("835-reversal"))
    assert (ran.status, claims_of(ran), payments(ran)) == (0, ["A", "B B"], ["100", "20"])
    assert all(map(is_valid, ran.pieces))


@pytest.mark.parametrize("ending", ["~", "~\r\n", "\r\n"])
@pytest.mark.parametrize(
    ("body", "paid", "expected"),
    [
        ("CLP*A*1*9*9~CLP*B*22*-5*-5", 4, ["A B"]),
        ("CLP*A*22*-5*-5~CLP*B*1*3*3~CLP*C*1*3*3~CLP*D*1*1*1", 2, ["A B C", "D"]),
        ("CLP*A*1*9*9~CLP*B*1*9*9~CLP*C*1*1*1~PLB*1*20241231*WO*2", 17, ["A", "B C"]),
        ("CLP*A*1*9*9~CLP*A*22*-5*-5~CLP*B*1*9*9", 13, ["A A", "B"]),
        ("CLP*A*22*-1*-1~CLP*B*1*9*9~LX*2~CLP*A*1*2*2~CLP*C*1*1*1", 11, ["A B A", "C"]),
    ],
)
def test_pieces_grow_until_none_is_negative(cut, body, paid, expected, ending):
    ran = cut(remittance(f"LX*1~{body}", paid).replace("~", ending), 1, "--range-size", 1)
    ran.pieces = [piece.replace(ending.encode(), b"~") for piece in ran.pieces]
    assert claims_of(ran) == expected
    assert sum(map(int, payments(ran))) == paid


def test_a_piece_that_pays_nothing_is_a_notice(cut):
    ran = cut(unwrapped_case("835-zero-piece"))
    assert segments(ran.pieces[1], "BPR") == ["BPR*H*0*C*NON************20260105"]
    assert segments(ran.pieces[0], "BPR")[0].startswith("BPR*I*100*C*ACH*CCP")
    assert all(map(is_valid, ran.pieces))


def test_a_wrong_count_of_lines_and_a_shared_order_number_are_warnings(cut):
    ran = cut(DAMAGED / "850-ctt-wrong.edi")
    assert (ran.status, len(ran.pieces)) == (0, 2)
    assert "CTT01 does not equal" in ran.err
    assert "share one order number, BEG03" in ran.err
    assert "share one" not in cut(DAMAGED / "850-ctt-wrong.edi", 2).err


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (DAMAGED / "850-ctt-wrong.edi", "CTT01"),
        (DAMAGED / "835-zero-piece.edi", "trace number"),
        (unwrapped_case("850-ctt-wrong").replace("CTT*5", "CTT*2"), "one order number"),
        (interchange(transaction("846", "BIA*00*SI*1*20240101~LIN*1~LIN*2~CTT*2*7")), "hash total"),
    ],
    ids=range(4),
)
def test_strict_holds_back_for_a_warning_about_pieces(cut, content, reason):
    ran = cut(content, 1, "--strict")
    assert (ran.status, ran.pieces) == (1, [])
    assert reason in ran.err


@pytest.mark.parametrize("batch_size", [1, 800])
@pytest.mark.parametrize(("case", "claim"), [("lost-subscriber-hl", "C000000"), ("835-second-payer", "C1")])
def test_sound_items_go_out_valid_without_the_rejected(cut, case, claim, batch_size):
    ran = cut(unwrapped_case(case), batch_size)
    assert (ran.status, claims_of(ran)) == (1, [claim])
    assert is_valid(ran.pieces[0])
    assert claim != "C1" or payments(ran) == ["50"]


def test_provider_totals_leave_out_rejected_claims(cut):
    body = "LX*1~TS3*1*11*20241231*3*13~CLP*A*1*5*5~CLP*B*1*7*7~NM1*QC*1*A~SVC*HC:1*7*7~NM1*QC*1*B~SVC*HC:1*1*1"
    (piece,) = cut(remittance(body, 12), 800).pieces
    assert segments(piece, "BPR", "TS3") == ["BPR*I*12*C*CHK", "TS3*1*11*20241231*2*12"]


def test_a_long_family_is_one_piece_and_is_not_read_again_for_each_member(cut, monkeypatch):
    parsed = []
    monkeypatch.setattr(cuts, "Found", lambda data, *rest: parsed.append(len(data)) or Found(data, *rest))
    members = "INS*Y*18*030~REF*0F*A~" + "INS*N*19*030~REF*0F*A~" * 3_000 + "INS*Y*18*030~REF*0F*B"
    text = interchange(transaction("834", f"BGN*00*1*20240101~{members}"), release="005010X220A1")
    assert [len(segments(piece, "INS")) for piece in cut(text).pieces] == [3_001, 1]
    assert 0 < sum(parsed) < 4 * len(text)


def test_an_835s_cuts_do_not_depend_on_checkpoints_or_the_kernel(monkeypatch):
    monkeypatch.setattr(cuts, "_REVERSAL_BYTES", 200)  # so that pairs cross windows
    chance, bodies = random.Random(1), []
    for control in ("0001", "0002"):
        claims = []
        for index in range(60):
            paid = chance.randrange(20)
            claims += [(index, 22, -paid), (index, 1, chance.randrange(20))] if index % 3 else [(index, 1, paid + 9)]
        body = "".join(f"CLP*{index}*{status}*{paid}*{paid}~NM1*QC*1*A~" for index, status, paid in claims)
        total = sum(paid for *_, paid in claims) - 40
        bodies.append(transaction("835", f"BPR*I*{total}*C*CHK~TRN*1*1*1~LX*1~{body}PLB*1*20241231*WO*40", control))

    def pieces(block, checkpoints, *options):
        with in_small_steps(block, checkpoints) as folder:
            source = Path(folder, "in.edi")
            source.write_text(interchange(*bodies, release="005010X221A1"))
            ran = run_job("fragment", source, Path(folder, "out"), "--to", "x12", "--batch-size", 3, *options)
            assert ran.status == 0
            return [content for name, content in ran.files.items() if "fragment-" in name]

    expected = pieces(65536, False)
    numbers = [{each.split("*")[1] for each in segments(piece, "CLP")} for piece in expected]
    assert (len(expected) > 20, sum(map(len, numbers))) == (True, 120)
    assert pieces(97, True, "--range-size", 1) == expected
    monkeypatch.setattr(transactions, "bulk_walker", lambda *_, **__: None)
    assert pieces(65536, False) == expected


def test_a_level_keeps_its_child_flag_when_its_children_name_no_parent(cut):
    text = interchange(transaction("856", "BSN*00*1*20240101*1200~HL*1**S*1~HL*2**I*0~LIN*1~HL*3**I*0~LIN*2"))
    assert [segments(piece, "HL") for piece in cut(text).pieces] == [["HL*1**S*1", "HL*2**I*0"]] * 2
