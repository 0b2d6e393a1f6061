"""What is delivered, when, and to whom."""

import json
from pathlib import Path

import asyncssh
import pytest

from tests.delivery.servers import PASSWORD
from tests.support import bytesaw, files, interchange, inventory, path_of, run_job

ABC = "a\nb\nc\n"
EXAMPLE = Path(__file__).parents[2] / "examples" / "bytesaw.yaml"


def everything(ran):
    stored = b"".join(path.read_bytes() for path in ran.dest.rglob("*") if path.is_file())
    return ran.out + ran.err + json.dumps(ran.events) + stored.decode()


def routed(tmp_path, deliver):
    if not (tmp_path / "in.txt").exists():  # writing it again would make another run
        (tmp_path / "in.txt").write_text(ABC)
    route = {"match": "*", "job": "split", "records": 1, "deliver": deliver}
    (tmp_path / "bytesaw.yaml").write_text(json.dumps({"routes": [route]}))
    return run_job("run", tmp_path / "in.txt", tmp_path / "out", "--config", tmp_path / "bytesaw.yaml")


def test_each_piece_has_an_event_on_a_repeated_run_too(partner, split):
    first = split(ABC, "--deliver", partner.url("/in/{source}"))
    assert partner.files("in/in.txt") == first.files
    assert "Delivered: 3 of 3 file(s)" in first.out
    detail = first.details("file.delivered")[1]
    assert detail["connection"] == {"connectionType": "SFTP", "connectionId": "127.0.0.1"}
    assert detail["delivery"]["url"] == partner.url("/in/in.txt/in.txt_2")
    assert path_of(detail["artifacts"][0]["url"]).read_bytes() == b"b\n"
    assert [each["pieceIndex"] for each in first.details("file.delivered")] == [0, 1, 2]
    assert len({event["id"] for event in first.events}) == 7

    logins = partner.logins
    again = split(None, "--deliver", partner.url("/in/{source}/"))
    assert (again.status, again.events, partner.logins) == (0, first.events, logins)


def test_a_completed_run_can_be_delivered_later_and_elsewhere(partner, split):
    run = split(ABC).outcome["detail"]["fileExecutionId"]
    for attempt, folder in ((2, "one"), (3, "two")):
        ran = split(None, "--deliver", partner.url(f"/~/{folder}"))
        assert (ran.outcome["detail"]["fileExecutionId"], ran.outcome["detail"]["attempt"]) == (run, attempt)
        assert partner.files(folder) == ran.files


def test_overwrite_sends_a_finished_delivery_again(partner, split):
    partner.takes = "renamed"
    split(ABC, "--deliver", partner.url())
    assert split(None, "--deliver", partner.url(), "--overwrite").status == 0
    assert len(partner.arrivals) == 6


def test_only_sound_fragments_and_transactions_go_and_then_no_done_file(partner, fragment):
    damaged = inventory(2, "0002")
    damaged[-1] = "SE*99*0002"
    ran = fragment(interchange(inventory(3), damaged), "--deliver", partner.url(), "--done-file", "done")
    assert ran.status == 1
    assert sorted(partner.names) == ["fragment-000000.json", "transaction.json"]
    assert partner.files() == {name: body for name, body in ran.files.items() if name.endswith(".json")}


@pytest.mark.parametrize("size", [1, 300_000])
def test_a_piece_that_was_changed_or_taken_is_not_sent(partner, split, tmp_path, size):
    split("a" * size + "\nb\nc\n")
    (tmp_path / "out" / "in.txt_1").write_text("z" * size + "\n")
    (tmp_path / "out" / "in.txt_2").unlink()
    options = ["--deliver", partner.url(), "--done-file", "done"]
    ran = split(None, *options)
    assert "in.txt_1 has changed" in ran.err and "in.txt_2 is no longer" in ran.err
    assert (ran.status, partner.files(), partner.written) == (1, {"in.txt_3": b"c\n"}, 2)
    assert split(None, *options, "--overwrite").status == 0
    assert len(partner.names) == 4 and partner.names[-1] == "done"


def test_a_shorter_file_that_overwrites_leaves_nothing_of_the_longer(partner, split):
    options = ["--deliver", partner.url(), "--overwrite", "--done-file", "done"]
    split("a\nb\nc\nd\n", *options)
    (partner.root / "in" / "in.txt_4").write_text("X\n")  # no longer ours
    assert split("e\n", *options).status == 0
    assert partner.files() == {"in.txt_1": b"e\n", "in.txt_4": b"X\n", "done": b""}


def test_nothing_is_sent_beside_another_runs_done_file(partner, split):
    options = ["--deliver", partner.url(), "--done-file", "done"]
    split("a\n", *options)
    ran = split(ABC, *options, dest="other")
    assert ran.status == 1 and "done file" in ran.err
    assert partner.names == ["in.txt_1", "done"]


def test_the_example_settings_get_through_two_days(partner, tmp_path, monkeypatch):
    settings = EXAMPLE.read_text().replace("sftp.example.com", f"127.0.0.1:{partner.port}")
    lines = [line for line in settings.splitlines() if not line.strip().startswith("host_key:")]
    (tmp_path / "bytesaw.yaml").write_text("\n".join(lines).replace("secretsmanager:bytesaw/sftp/", "env:"))
    monkeypatch.setenv("warehouse", PASSWORD)
    days = {"orders.csv": ["Order_ID,n\nA,1\nB,2\n", "Order_ID,n\nA,3\n"], "in.txt": ["DTL1\n" * 8001, "DTL2\n"]}
    for name, texts in days.items():
        for text in texts:
            (tmp_path / name).write_text(text)
            assert bytesaw("run", tmp_path / name, tmp_path / "out", "--config", tmp_path / "bytesaw.yaml").status == 0

    for found in (partner.files(""), files(tmp_path / "out")):
        runs = {}
        for name, body in found.items():
            folder, _, base = name.rpartition("/")
            if body:
                runs.setdefault(folder, {})[base] = json.loads(body)[0]["n"] if base.endswith("json") else set(body)
        assert sorted(runs.values(), key=lambda run: (min(run), len(run))) == [
            {"A.json": "3"},
            {"A.json": "1", "B.json": "2"},
            {"in.txt_1": set(b"DTL2\n")},
            {"in.txt_1": set(b"DTL1\n"), "in.txt_2": set(b"DTL1\n")},
        ]


@pytest.mark.parametrize("known", ["nothing", "another key", "nothing, with checks off"])
def test_an_unknown_or_changed_host_key_is_refused(partner, split, home, known):
    other = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode()
    (home / ".ssh" / "known_hosts").write_text(f"[127.0.0.1]:{partner.port} {other}" if known == "another key" else "")
    if "checks off" in known:
        (home / ".ssh" / "config").write_text("UserKnownHostsFile none\nStrictHostKeyChecking no\n")
    ran = split(ABC, "--deliver", partner.url())
    assert (ran.status, ran.outcome["detail"]["errorCount"], partner.logins) == (1, 1, 0)
    assert "unknown or has changed" in ran.err and "3 of 3 file(s) were not delivered" in ran.err


def test_a_routes_host_key_is_the_only_one_trusted(partner, tmp_path):
    other = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode()
    assert routed(tmp_path, {"url": partner.url(), "host_key": other}).status == 1
    assert routed(tmp_path, {"url": partner.url(), "host_key": [other, f"host {partner.host_key}"]}).status == 0


@pytest.mark.parametrize(("typed", "status"), [("s3cret%2FPa55", 0), ("wrongPa55", 1)])
def test_a_password_in_the_url_is_used_and_kept_nowhere(partner, split, monkeypatch, typed, status):
    monkeypatch.delenv("BYTESAW_SFTP_PASSWORD")
    ran = split(ABC, "--deliver", partner.url().replace("@", f":{typed}@"))
    assert ran.status == status
    assert "Pa55" not in everything(ran)


@pytest.mark.parametrize("as_source", [False, True])
def test_a_password_that_could_pass_for_a_host_and_a_path_is_refused(partner, split, tmp_path, as_source):
    url = partner.url().replace("@", f":s3cret@127.0.0.1:{partner.port}/Pa55@")
    ran = run_job("split", f"{url}/in.txt", tmp_path / "out", records=1) if as_source else split(ABC, "--deliver", url)
    assert ran.status == 2 and "Percent-encode" in ran.err
    assert "Pa55" not in everything(ran)


def test_a_password_that_is_not_set_is_named_and_verify_says_which_run_it_stopped(partner, split, monkeypatch):
    monkeypatch.delenv("BYTESAW_SFTP_PASSWORD")
    ran = split(ABC, "--deliver", partner.url())
    assert "no password is set (BYTESAW_SFTP_PASSWORD" in ran.err
    started = ran.manifest["run"]["started_at"][:16].replace("T", " ")
    assert f"of {started} UTC) has not been delivered in full." in bytesaw("verify", ran.dest).err


def test_a_key_and_its_passphrase_can_come_from_the_environment(partner, tmp_path, monkeypatch):
    monkeypatch.delenv("BYTESAW_SFTP_PASSWORD")
    partner.client_key = asyncssh.generate_private_key("ssh-ed25519")
    deliver = {"url": partner.url(), "private_key": "env:LOGIN#key", "passphrase": "env:LOGIN#phrase"}
    assert "LOGIN is not set" in routed(tmp_path, deliver).err
    key = partner.client_key.export_private_key("pkcs8-pem", "Pa55").decode()
    for phrase, status in (("wrongPa55", 1), ("Pa55", 0)):
        monkeypatch.setenv("LOGIN", json.dumps({"key": key, "phrase": phrase}))
        ran = routed(tmp_path, deliver)
        assert ran.status == status
        assert "Pa55" not in everything(ran) and "PRIVATE KEY" not in everything(ran)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"url": "sftp://edi:Pa55@127.0.0.1:PORT/in"}, "hold no password"),
        ({"url": "sftp://edi:Pa55/x@127.0.0.1:PORT/in"}, "looks like"),
        ({"url": "scp://127.0.0.1:PORT/in"}, "looks like"),
        ({"url": "sftp://127.0.0.1:PORT/{key}"}, "takes {source}"),
        ({"password": "Pa55"}, "where a secret is"),
        ({"password": "env:AWS_SECRET_ACCESS_KEY"}, "AWS_ variable"),
        ({"host_key": "SHA256:abc"}, "ssh-keyscan"),
        ({"done_file": "../done"}, "relative path"),
        ({"conections": 2}, "Did you mean `connections`"),
    ],
)
def test_a_mistake_in_a_route_is_located_before_any_work(partner, tmp_path, change, words):
    deliver = {"url": partner.url()} | change
    ran = routed(tmp_path, deliver | {"url": deliver["url"].replace("PORT", str(partner.port))})
    assert (ran.status, ran.dest.exists()) == (2, False)
    assert words in ran.err and "line 1" in ran.err and "Pa55" not in ran.err
