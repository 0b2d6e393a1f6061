"""Every option of a route, once in the deployed stack with its roles enforced, against the same route run locally."""

import json

import asyncssh
import pytest
import yaml

from bytesaw import samples, settings
from bytesaw.jobs.fragment.options import RouteOptions
from bytesaw.jobs.partition.options import RouteOptions as PartitionRouteOptions
from bytesaw.jobs.split.options import Options
from bytesaw.pipeline import layout
from bytesaw.stored import Destination
from scripts import emulator
from tests.aws.inventory import inventory, kinds
from tests.delivery.ftp_server import serving_ftp
from tests.delivery.servers import PASSWORD, serving
from tests.support import DATA, bytesaw, files

pytestmark = pytest.mark.stack

LAYOUT = b"columns: [{name: id, lift: true}, {name: amount, type: number}]"
[GUIDE] = (emulator.ROOT / "layers").rglob("846*.yaml")
STOCK = (DATA / "inventory.edi").read_bytes()
CASES = {
    "rejects": (
        {"job": "partition", "by": "id", "layout": "layout.yaml", "rejects": "bad.csv", "delimiter": ":"},
        b"id:amount\nA:1\nB:2\nA:many\nB:3:4\nA:5\n",
    ),
    "utf-16": (
        {"job": "partition", "by": ["id"], "to": "csv", "name": "o/{key}", "encoding": "utf-16", "range_size": "20"},
        "id,name\nA,é\nB,b\nA,c\n".encode("utf-16"),
    ),
    "groups": (
        {"job": "split", "records": 2, "preserve": ["H", "D"], "group": ["H"], "type_at": 2, "line_end": "cr"}
        | {"header": 1, "max_bytes": "1KB", "name": "p{number:02}"},
        b"title\r.H1\r.D1\r.X\r.H2\r.D2\r",
    ),
    "untidy": (
        {"job": "partition", "by": "id", "to": "csv", "delimiter": "||", "quote": "'", "escape": "\\"}
        | {"skip_footer": 1, "blank_key": "carry", "verbatim": True},
        b"id||note\nA||'x||y'\n||=1\nB||a\\'b\nTotal||3\n",
    ),
    "rows": (
        {"job": "split", "records": 1, "csv": True, "delimiter": ";", "quote": "'", "escape": "\\"},
        b"1;'a\nb'\n2;c\\'d\n",
    ),
    "fixed": ({"job": "split", "records": 1, "omit": ["X"], "record_length": 2}, b"A1X2B3"),
    "x12": (
        {"job": "fragment", "to": "x12", "first_control_number": 900, "loop": "LIN", "batch_size": 9, "guide": "ours"}
        | {"lenient": True, "name": "t/{transaction}"},
        STOCK.replace(b"SENDERID", b"OPTIONS0").replace(b"SE*37*", b"SE*99*"),
    ),
    "lines": (
        {"job": "fragment", "to": "jsonl", "batch_size": 7, "range_size": "2KB"},
        b"".join(samples.claims(20_000)),
    ),
    "bare": (
        {"job": "fragment", "release": "004010", "validate": True},
        (DATA / "cases/x12/no-envelope.edi").read_bytes(),
    ),
    "flat": ({"job": "fragment", "flat": ["214"]}, (DATA / "cases/x12/214.edi").read_bytes()),
    "twice": ({"job": "fragment", "duplicates": "allow"}, inventory(2) * 2),
    "whole": ({"job": "fragment", "fragments": False, "strict": True}, inventory(2)),
}

# An acknowledgment has the time and the store's next control number in it, so it has a test of its own.
ANSWERING = {"job": "fragment", "ack": True, "ack_deliver": None}


def settings_files(route):
    text = yaml.safe_dump({"guides": [{"id": "ours", "file": "ours.yaml"}], "routes": [{"match": "*"} | route]})
    return {"bytesaw.yaml": text.encode(), "layout.yaml": LAYOUT, "ours.yaml": GUIDE.read_bytes()}


def stored(stack, outcome):
    assert outcome["detail-type"] == "file.processed.v2", outcome["detail"]["errors"]
    bucket = stack.outputs["OutputBucket"]
    prefix = json.loads(stack.read(outcome["detail"]["manifestUrl"]))["run"]["prefix"]
    keys = [found["Key"] for found in stack.s3.list_objects_v2(Bucket=bucket, Prefix=prefix)["Contents"]]
    return {key.removeprefix(prefix): stack.read(f"s3://{bucket}/{key}") for key in keys}


@pytest.mark.parametrize(
    ("job", "model"), [("fragment", RouteOptions), ("partition", PartitionRouteOptions), ("split", Options)]
)
def test_no_option_lacks_a_case(job, model):
    routes = [route for route, _ in CASES.values()] + [ANSWERING]
    assert set(model.__struct_fields__) <= {key for route in routes if route["job"] == job for key in route}
    assert set(settings._Route.__struct_fields__) <= {"match", "deliver"}.union(*routes)


@pytest.mark.parametrize("case", CASES)
def test_a_route_gives_the_pieces_that_it_gives_locally(stack, case, tmp_path):
    route, body = CASES[case]
    for name, content in (settings_files(route) | {case: body}).items():
        (tmp_path / name).write_bytes(content)
    ran = bytesaw("run", tmp_path / case, tmp_path / "out", "--config", tmp_path / "bytesaw.yaml", "--workers", 1)
    assert ran.status == 0, ran.err

    stack.configure(settings_files(route))
    assert stored(stack, stack.run(case, body, 60)[-1]) == files(tmp_path / "out")


def connections(events, field):
    return [event["detail"]["connection"][field] for event in events if event["detail-type"] == "file.delivered.v2"]


def test_every_delivery_option_works(stack, tmp_path):
    with serving(tmp_path / "server") as partner:
        partner.client_key = asyncssh.generate_private_key("ecdsa-sha2-nistp256")
        locked = partner.client_key.export_private_key("pkcs8-pem", "open sesame").decode()
        secrets = {"password": PASSWORD, "private_key": locked, "passphrase": "open sesame"}
        deliver = {"url": partner.url(), "host_key": partner.host_key, "id": "erp", "connections": 1}
        deliver |= {"done_file": "done", "direct": True, "overwrite": True}
        for name, secret in secrets.items():
            stack.client("secretsmanager").create_secret(Name=f"bytesaw/sftp/options/{name}", SecretString=secret)
            deliver[name] = f"secretsmanager:bytesaw/sftp/options/{name}"
        assert deliver.keys() == set(Destination.__struct_fields__)

        stack.configure(settings_files({"job": "split", "records": 1, "deliver": deliver}))
        assert kinds(stack.run("daily", b"a\nb\n", 60))["file.delivered"] == 2
        events = stack.run("daily", b"c\n", 60)
        assert partner.files() == stored(stack, events[-1]) | {"done": b""} == {"daily_1": b"c\n", "done": b""}
        assert (connections(events, "connectionId"), partner.peak) == (["erp"], 1)


def test_a_route_delivers_by_ftp(stack, tmp_path):
    stack.client("secretsmanager").create_secret(Name="bytesaw/sftp/by-ftp", SecretString=PASSWORD)
    with serving_ftp(tmp_path / "server") as partner:
        deliver = {"url": partner.url(), "password": "secretsmanager:bytesaw/sftp/by-ftp", "done_file": "done"}
        stack.configure(settings_files({"job": "split", "records": 1, "deliver": deliver}))
        events = stack.run("by-ftp", b"a\nb\n", 60)
        assert partner.files() == {"by-ftp_1": b"a\n", "by-ftp_2": b"b\n", "done": b""}
        assert connections(events, "connectionType") == ["FTP", "FTP"]


def test_a_claim_file_is_answered_on_its_senders_server_and_goes_out_once(stack, tmp_path):
    claims = (DATA / "cases/x12/837i.edi").read_bytes()
    stack.client("secretsmanager").create_secret(Name="bytesaw/sftp/sender", SecretString=PASSWORD)
    with serving(tmp_path / "server") as sender:
        server = {"url": sender.url(), "host_key": sender.host_key, "password": "secretsmanager:bytesaw/sftp/sender"}
        stack.configure(settings_files(ANSWERING | {"ack_deliver": server}))
        first = stack.run("claims.edi", claims, 60)
        [answer] = [content for name, content in stored(stack, first[-1]).items() if "ack-" in name]
        assert list(sender.files().values()) == [answer]
        assert b"ST*999*" in answer
        assert b"IK5*A~" in answer
        assert kinds(first)["transaction.processed"] == kinds(first)["acknowledgment.created"] == 1

        second = stack.run("claims.edi", claims, 60)
        assert kinds(second) == {"acknowledgment.created": 1, "file.delivered": 1, "file.processed": 1}
        assert second[-1]["detail"]["duplicateOf"] == [first[-1]["detail"]["fileExecutionId"]]
        assert [b"IK5*A~" in content for content in sender.files().values()] == [True, True]


@pytest.mark.parametrize(("function", "case", "item"), [("Process", "fixed", 0), ("Merge", "rejects", 1)])
def test_a_repeated_step_may_look_at_the_pieces_that_it_wrote(stack, function, case, item):
    route, body = CASES[case]
    stack.configure(settings_files(route))
    url = stack.run(case, body, 60)[-1]["detail"]["manifestUrl"]
    run_id = json.loads(stack.read(url))["run"]["id"]
    stack.s3.delete_object(Bucket=stack.outputs["OutputBucket"], Key=layout.manifest(run_id))  # as before the seal
    payload = json.dumps({"runId": run_id, "item": item})
    answer = stack.client("lambda").invoke(FunctionName=stack.resource(f"{function}Function"), Payload=payload)
    assert json.load(answer["Payload"]) == {}
