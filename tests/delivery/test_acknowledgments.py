"""Acknowledgments go to the sender's server, apart from the pieces and under the same rules."""

import shutil

import pytest
import yaml

from bytesaw import settings, sources, stores
from bytesaw.pipeline import runs, steps
from bytesaw.pipeline.local import runner
from tests.delivery.servers import PASSWORD, serving
from tests.support import bytesaw, interchange, inventory, path_of, run_job

MONDAY = interchange(inventory(3)).replace("*T*:", "*P*:")
TUESDAY = interchange(inventory(1), control=2).replace("*T*:", "*P*:")


@pytest.fixture
def sender(tmp_path, home, partner):
    """A second server, beside the one that takes the pieces."""
    with serving(tmp_path / "sender") as sender, (home / ".ssh" / "known_hosts").open("a") as known:
        print(f"[127.0.0.1]:{sender.port} {sender.host_key}", file=known, flush=True)
        yield sender


@pytest.fixture
def fragment(tmp_path):
    """Cuts in.edi into out/. With no content, it repeats the last run."""

    def run(content, *options):
        if content is not None:
            (tmp_path / "in.edi").write_text(content)
        return run_job("fragment", tmp_path / "in.edi", tmp_path / "out", *options)

    return run


@pytest.fixture
def answer(fragment, partner, sender):
    def run(content, *options):
        return fragment(content, "--ack", "--ack-deliver", sender.url(), "--deliver", partner.url(), *options)

    return run


def due(ran):
    """The run's acknowledgments, by the names that they get on a server."""
    run_id = ran.manifest["run"]["id"]
    paths = [path_of(detail["artifacts"][0]["url"]) for detail in ran.details("acknowledgment")]
    assert paths
    return {f"{path.stem}-{run_id}.edi": path.read_bytes() for path in paths}


def pieces(ran):
    return {name: content for name, content in ran.files.items() if name.endswith(".json")}


def test_each_server_gets_only_its_own(answer, partner, sender):
    ran = answer(MONDAY, "--done-file", "done")
    assert ran.status == 0, ran.err
    assert sender.files() == due(ran)
    assert partner.files() == pieces(ran) | {"done": b""}
    [event] = [
        each["detail"]
        for each in ran.events
        if "delivery" in each["detail"] and "acknowledgmentIndex" in each["detail"]
    ]
    assert event["delivery"]["url"] == f"{sender.url()}/{sender.names[0].rpartition('/')[2]}"
    assert answer(None, "--done-file", "done").status == 0
    assert len(sender.arrivals) == 1


def test_with_no_server_of_their_own_they_stay(fragment, partner):
    ran = fragment(MONDAY, "--ack", "--deliver", partner.url())
    assert (ran.status, len(due(ran))) == (0, 1)
    assert partner.files() == pieces(ran)


def test_a_file_that_fails_is_answered(answer, partner, sender):
    ran = answer(MONDAY.replace("SE*10*", "SE*11*"))
    assert (ran.status, partner.files(), sender.files()) == (1, {}, due(ran))


def test_the_answer_goes_while_the_pieces_server_is_down(answer, partner, sender):
    partner.most_connections = 0
    ran = answer(MONDAY)
    assert (ran.status, sender.files()) == (1, due(ran))
    partner.most_connections = 9
    assert bytesaw("deliver", ran.dest).status == 0
    assert partner.files()
    assert len(sender.arrivals) == 1


def test_an_owed_answer_fails_verify_until_it_is_sent(fragment, sender):
    sender.renames = "none"
    ran = fragment(MONDAY, "--ack", "--ack-deliver", sender.url())
    assert (ran.status, bytesaw("verify", ran.dest).status, bytesaw("deliver", ran.dest).status) == (1, 1, 1)
    assert bytesaw("deliver", ran.dest, "--direct").status == 0
    assert sender.files() == due(ran)
    assert bytesaw("verify", ran.dest).status == 0


@pytest.mark.parametrize("is_owed", [False, True])
def test_overwrite_loses_no_earlier_answer(answer, sender, is_owed):
    sender.most_connections = 0 if is_owed else 9
    monday = due(answer(MONDAY))
    ran = answer(TUESDAY, "--overwrite")
    sender.most_connections = 9
    assert bytesaw("deliver", ran.dest).status == 0
    assert sender.files() == monday | due(ran)


def test_a_duplicate_is_answered_beside_its_original(answer, partner, sender, tmp_path):
    first = answer(MONDAY)
    arrived = len(partner.arrivals)
    shutil.copy(tmp_path / "in.edi", tmp_path / "again.edi")
    again = bytesaw(
        "fragment",
        tmp_path / "again.edi",
        first.dest,
        "--ack",
        "--ack-deliver",
        sender.url(),
        "--deliver",
        partner.url(),
    )
    assert (again.status, len(partner.arrivals), len(sender.files())) == (0, arrived, 2)


def test_a_repeat_that_only_answers_still_owes_the_pieces(answer, fragment, partner, sender):
    partner.most_connections = 0
    ran = answer(MONDAY)
    assert fragment(None, "--ack", "--ack-deliver", sender.url()).status == 0
    partner.most_connections = 9
    assert bytesaw("verify", ran.dest).status == 1
    assert bytesaw("deliver", ran.dest).status == 0
    assert partner.files()


def test_redirecting_an_owed_answer_does_not_send_the_pieces(answer, sender):
    sender.most_connections = 0
    ran = answer(MONDAY)
    sender.most_connections = 9
    refused = bytesaw("deliver", ran.dest, "--redirect", ran.manifest["run"]["id"], sender.url("/other"))
    assert (refused.status, sender.arrivals) == (2, [])


def test_each_partnership_is_answered_on_its_own_server_across_checkpoints(partner, sender, tmp_path, monkeypatch):
    monkeypatch.setenv("THE_PASSWORD", PASSWORD)
    login = {"password": "env:THE_PASSWORD"}
    config = {
        "profiles": [{"id": name.lower(), "qualifier": "ZZ", "isa_id": name} for name in "SR"],
        "partnerships": [{"sender": "s", "receiver": "r", "ack_deliver": {"url": sender.url()} | login}],
        "routes": [{"match": "*", "job": "fragment", "ack": True, "ack_deliver": {"url": partner.url()} | login}],
    }
    source = tmp_path / "in.edi"
    source.write_text(MONDAY + TUESDAY.replace("ZZ*S ", "ZZ*Q "))
    task = settings.parse(yaml.safe_dump(config).encode(), "settings", None).task_for("in.edi")
    store, events = stores.open_store(str(tmp_path / "out")), []
    run = runs.start(store, sources.find_source(str(source)), task, own_prefix=True)
    runner.cut(store, run, 1, lambda *_: None)
    calls = [steps.deliver(store, run, events.extend, lambda: True) for _ in range(2)]
    assert (calls[0], calls[1].delivered, len(events)) == (None, 2, 2)
    [to_sender], [to_other] = sender.files().values(), partner.files().values()
    assert (to_sender.split(b"*")[8].strip(), to_other.split(b"*")[8].strip()) == (b"S", b"Q")
