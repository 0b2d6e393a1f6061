"""A piece counts as delivered only on evidence, and no temporary file is left behind."""

import json

import pytest

from bytesaw.delivery import ledger
from tests.delivery.test_odd_servers import ABC, PIECES, Killed
from tests.support import bytesaw

DONE = {"done": b""}


@pytest.fixture
def options(partner):
    return ["--deliver", partner.url(), "--done-file", "done"]


@pytest.fixture
def killed(split, monkeypatch):
    """Runs until the ledger has just saved a state, or is about to."""

    def run(text, options, state="uploaded", saved=True):
        save = ledger.Ledger.save

        def dying(self, name, page):
            if saved or state not in page.states.values():
                save(self, name, page)
            if state in page.states.values():
                raise Killed

        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(ledger.Ledger, "save", dying)
            split(text, *options)

    return run


def clean_up(partner, pattern=".*.part"):
    for path in partner.root.rglob(pattern):
        path.unlink()


def first_page(tmp_path):
    [page] = tmp_path.glob("out/.bytesaw/runs/*/ledgers/*/pages/000000.json")
    return page


def write_released_page(tmp_path, state):
    states = dict.fromkeys(PIECES, state)
    first_page(tmp_path).write_text(json.dumps({"version": 1, "states": states, "offsets": {}, "saved_at": ""}))


def test_a_server_that_removes_temporary_files_fails_the_run_and_direct_mends_it(partner, split, options):
    partner.takes = "closed"
    ran = split(ABC, *options)
    assert (ran.status, ran.details("file.delivered")) == (1, [])
    assert "Delivered: 0 of 3" in ran.out and "--direct" in ran.err
    assert not [name for name in partner.names if "done" in name]
    partner.arrivals.clear()
    assert split(None, *options, "--direct").status == 0
    assert dict(partner.arrivals) == PIECES | DONE


@pytest.mark.parametrize("takes", [None, "renamed"])
def test_what_a_clean_up_removed_after_a_kill_is_sent_again(partner, split, killed, options, takes):
    partner.takes = takes
    killed(ABC, options)
    clean_up(partner)
    assert split(None, *options).status == 0
    assert sorted(partner.arrivals) == sorted((PIECES | DONE).items())


def test_a_renamed_file_is_its_own_evidence_when_the_marker_is_gone(partner, split, killed, options):
    killed(ABC, options, "delivered", saved=False)
    clean_up(partner)
    assert (split(None, *options).status, len(partner.arrivals), partner.files()) == (0, 4, PIECES | DONE)


def test_with_no_evidence_left_a_piece_goes_twice_rather_than_never(partner, split, killed, options):
    partner.takes = "renamed"
    killed(ABC, options, "delivered", saved=False)
    clean_up(partner)
    assert split(None, *options).status == 0
    assert sorted(partner.arrivals) == sorted([*PIECES.items(), *(PIECES | DONE).items()])


def test_yesterdays_file_of_the_same_name_and_size_is_no_evidence(partner, split, killed, options):
    split("x\ny\nz\n", *options, dest="yesterday")
    killed(ABC, [*options, "--overwrite"])
    clean_up(partner, ".in.txt*.part")
    assert (split(None, *options, "--overwrite").status, partner.files()) == (0, PIECES | DONE)


def test_a_temporary_file_that_was_cut_short_after_a_kill_is_sent_again(partner, split, killed, options):
    killed(ABC, options)
    next(partner.root.rglob(".in.txt_2*")).write_bytes(b"")
    assert (split(None, *options).status, partner.files()) == (0, PIECES | DONE)


def test_a_retry_that_needs_no_temporary_files_removes_the_abandoned_ones(partner, split, killed, options):
    killed(ABC, options, saved=False)
    assert (split(None, *options, "--direct").status, partner.files()) == (0, PIECES | DONE)


def test_an_old_ledgers_uploads_have_no_marker_so_they_are_sent_again(partner, split, killed, options, tmp_path):
    killed(ABC, options)
    write_released_page(tmp_path, "uploaded")
    clean_up(partner, ".marker*")
    clean_up(partner, ".in.txt_2*")
    assert (split(None, *options).status, partner.files(), len(partner.arrivals)) == (0, PIECES | DONE, 4)


def test_what_an_old_ledger_calls_taken_is_sent_again(partner, split, options, tmp_path):
    split(ABC, *options)
    write_released_page(tmp_path, "taken")
    clean_up(partner, "in.txt*")
    assert (split(None, *options).status, partner.files()) == (0, PIECES | DONE)


@pytest.mark.parametrize("damage", [b"", b"\0" * 50, b'{"states":{"\xff":"delivered"}}'])
def test_a_damaged_page_is_a_fault_whose_remedy_works(partner, split, options, tmp_path, damage):
    split(ABC, *options)
    first_page(tmp_path).write_bytes(damage)
    ran = split(None, *options)
    assert (ran.status, ran.details("file.delivered")) == (1, [])
    assert "000000.json is damaged" in ran.err and "--overwrite" in ran.err
    assert (split(None, *options, "--overwrite").status, partner.files()) == (0, PIECES | DONE)


@pytest.mark.parametrize("direct", [[], ["--direct"]])
def test_every_file_is_synced_on_a_server_that_offers_it(partner, split, options, direct):
    assert split(ABC, *options, *direct).status == 0
    assert partner.synced == {*PIECES.values(), b""}


DELIVERED_THEN_ANNOUNCED = ["file.delivered.v2"] * 2 + ["piece.processed.v1"] * 2 + ["file.processed.v2"]


def logged(path):
    return [json.loads(line)["detail-type"] for line in path.read_text().splitlines()]


def test_pieces_are_announced_before_they_are_delivered(partner, split, tmp_path):
    assert split("a\nb\n", "--deliver", partner.url(), "--events", tmp_path / "log").status == 0
    assert logged(tmp_path / "log") == ["piece.processed.v1"] * 2 + ["file.delivered.v2"] * 2 + ["file.processed.v2"]


def test_a_late_delivery_announces_what_a_killed_run_had_not(partner, killed, tmp_path):
    killed("a\nb\n", ["--deliver", partner.url()])
    assert bytesaw("deliver", tmp_path / "out", "--events", tmp_path / "log").status == 0
    assert logged(tmp_path / "log") == DELIVERED_THEN_ANNOUNCED
