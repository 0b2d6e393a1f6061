"""Each piece arrives whole and once, whatever the server allows and wherever the client dies."""

import pytest

from bytesaw import settings, sources, stores
from bytesaw.delivery import connections, ledger
from bytesaw.pipeline import runs, steps

ABC = "a\nb\nc\n"
PIECES = {"in.txt_1": b"a\n", "in.txt_2": b"b\n", "in.txt_3": b"c\n"}
LARGE = "".join(f"{number:07}" for number in range(500_000)) + "\n"


class Killed(BaseException):
    pass


def kill_at_save(monkeypatch, number, after=False):
    """Dies just before or after the nth write of the ledger. Later runs are left alone."""
    save, calls = ledger.Ledger.save, []

    def dying(*arguments):
        calls.append(1)
        if after or len(calls) != number:
            save(*arguments)
        if len(calls) == number:
            raise Killed

    monkeypatch.setattr(ledger.Ledger, "save", dying)


def test_a_connection_that_drops_half_way_never_shows_a_short_file(partner, split):
    partner.drop_after_bytes = len(LARGE) // 2
    assert split(LARGE, "--deliver", partner.url()).status == 0
    assert partner.logins == 2
    assert partner.arrivals == list(partner.files().items()) == [("in.txt_1", LARGE.encode())]


def test_a_retry_after_giving_up_leaves_no_temporary_file(partner, split, monkeypatch):
    monkeypatch.setattr(connections, "PAUSES", ())
    partner.drop_after_bytes = len(LARGE) // 2
    assert split(LARGE, "--deliver", partner.url()).status == 1
    assert {name[0] for name in partner.files()} == {"."}
    assert split(None, "--deliver", partner.url()).status == 0
    assert partner.files() == {"in.txt_1": LARGE.encode()}


@pytest.mark.parametrize("stats", [True, False])
@pytest.mark.parametrize("renames", ["posix", "plain", "replacing", "none"])
def test_another_runs_file_is_replaced_only_on_request(partner, split, renames, stats):
    partner.renames, partner.stats = renames, stats
    options = ["--deliver", partner.url(), *["--direct"] * (renames == "none")]
    (partner.root / "in").mkdir()
    (partner.root / "in" / "in.txt_2").write_text("theirs")

    ran = split(ABC, *options)
    [error] = ran.outcome["detail"]["errors"]
    assert (ran.status, error["faultCode"]) == (1, "DELIVERY_FAILURE")
    assert "in.txt_2" in error["message"] and "--overwrite" in ran.err
    assert partner.files() == PIECES | {"in.txt_2": b"theirs"}

    ran = split(None, *options, "--overwrite")
    assert (ran.status, ran.outcome["detail"]["attempt"]) == (0, 2)
    assert partner.files() == PIECES | ({"in.txt.done": b""} if renames == "none" else {})
    assert sorted(partner.names[:2]) + partner.names[2:3] == ["in.txt_1", "in.txt_3", "in.txt_2"]


def test_a_server_with_no_rename_keeps_its_files_and_the_remedy_works(partner, split):
    partner.renames = "none"
    (partner.root / "in").mkdir()
    (partner.root / "in" / "in.txt_2").write_text("theirs")
    ran = split(ABC, "--deliver", partner.url(), "--overwrite")
    assert ran.status == 1 and "--direct" in ran.err
    assert partner.files() == {"in.txt_2": b"theirs"}
    assert split(None, "--deliver", partner.url(), "--overwrite", "--direct").status == 0
    assert partner.names[3:] == ["in.txt.done"]


@pytest.mark.parametrize("overwrite", [[], ["--overwrite"]])
@pytest.mark.parametrize(
    "oddity",
    [{}, {"takes": "renamed"}, {"renames": "plain"}, {"stats": False, "reads": False, "renames": "plain"}],
    ids=str,
)
@pytest.mark.parametrize(("save", "after"), [(2, False), (2, True), (3, False), (3, True), (4, False), (7, False)])
def test_a_kill_around_any_write_of_the_ledger_sends_nothing_twice(
    partner, split, monkeypatch, save, after, oddity, overwrite
):
    vars(partner).update(oddity)
    options = ["--deliver", partner.url(), "--done-file", "done", *overwrite]
    kill_at_save(monkeypatch, save, after)
    with pytest.raises(Killed):
        split(ABC, *options)
    ran = split(None, *options)
    assert (ran.status, len(ran.details("file.delivered"))) == (0, 3)
    assert sorted(partner.arrivals[:3]) + partner.arrivals[3:] == [*PIECES.items(), ("done", b"")]
    assert partner.files() == ({} if partner.takes else PIECES | {"done": b""})


def test_a_kill_after_a_clash_does_not_pass_for_a_delivery(partner, split, monkeypatch):
    (partner.root / "in").mkdir()
    (partner.root / "in" / "in.txt_2").write_text("theirs")
    kill_at_save(monkeypatch, 3)
    with pytest.raises(Killed):
        split(ABC, "--deliver", partner.url())
    assert split(None, "--deliver", partner.url()).status == 1
    assert partner.files() == PIECES | {"in.txt_2": b"theirs"}


def test_a_rename_whose_answer_is_lost_is_not_sent_again(partner, split):
    partner.takes, partner.drop_after_renames = "renamed", 2
    ran = split(ABC, "--deliver", partner.url())
    assert (ran.status, ran.err, sorted(partner.arrivals)) == (0, "", list(PIECES.items()))


@pytest.mark.parametrize("oddity", [{"takes": "renamed"}, {"stats": False, "reads": False}])
def test_a_file_that_cannot_be_seen_afterwards_counts_once(partner, split, oddity):
    vars(partner).update(oddity)
    for text in (ABC, None):
        ran = split(text, "--deliver", partner.url("/in/new"))
        assert (ran.status, len(ran.details("file.delivered"))) == (0, 3)
    assert sorted(body for _, body in partner.arrivals) == list(PIECES.values())


@pytest.mark.parametrize(("allowed", "options", "used"), [(99, [], 2), (2, ["--connections", 8], 2), (1, [], 1)])
def test_connections_are_reused_and_capped(partner, split, monkeypatch, allowed, options, used):
    monkeypatch.setattr(ledger, "_PAGE_FILES", 20)
    partner.most_connections = allowed
    ran = split("x\n" * 70, "--deliver", partner.url(), "--workers", 2, *options)
    assert (ran.status, len(partner.files()), partner.logins, partner.peak) == (0, 70, used, used)


def test_a_server_that_allows_one_open_file_gets_everything(partner, split):
    partner.most_open_files = 1
    assert (split(ABC, "--deliver", partner.url()).status, partner.files()) == (0, PIECES)


def sealed(partner, tmp_path):
    """A run as the stack has it, ready to be delivered."""
    source, store = tmp_path / "in.txt", stores.open_store(str(tmp_path / "out"))
    source.write_text(ABC + LARGE)
    route = f"routes: [{{match: '*', job: split, records: 1, deliver: '{partner.url()}'}}]"
    task = settings.parse(route.encode(), "settings", None).task_for("in.txt")
    run = steps.start(store, sources.find_source(str(source)), task, own_prefix=True)
    steps.scan(store, run.id)
    for item in range(runs.load_plan(store, run.id).ranges):
        steps.process(store, run.id, item)
    steps.seal(store, run.id)
    return store, run


@pytest.mark.parametrize("stats", [True, False])
def test_a_step_with_no_time_goes_on_where_it_stopped_even_inside_a_piece(partner, tmp_path, stats):
    partner.stats = stats
    store, run = sealed(partner, tmp_path)
    events = []
    calls = next(n for n in range(1, 20) if steps.deliver(store, run, events.extend, lambda: True))
    assert calls > 3
    assert partner.files() == PIECES | {"in.txt_4": LARGE.encode()}
    assert (partner.written, len(events)) == (len(ABC + LARGE), 4)


@pytest.mark.parametrize("oddity", ["emptied", "losing writes", "cut short unseen"])
def test_an_upload_that_the_server_cannot_resume_starts_over(partner, tmp_path, oddity):
    partner.reopens, partner.stats = oddity, oddity != "cut short unseen"
    store, run = sealed(partner, tmp_path)
    while partner.written < 1000:
        assert steps.deliver(store, run, list, lambda: True) is None
    if not partner.stats:
        [temporary] = (partner.root / "in").glob(".in.txt_4.*")
        temporary.write_bytes(b"0")
    assert steps.deliver(store, run, list).delivered == 4
    assert partner.files() == PIECES | {"in.txt_4": LARGE.encode()}
