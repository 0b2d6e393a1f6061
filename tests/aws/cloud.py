"""An account on moto, in which the real definition runs the real handlers on moto's interpreter."""

import contextlib
import importlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer

import boto3
from moto import mock_aws

from bytesaw.aws import bus, queues, states
from bytesaw.servers import s3
from bytesaw.stores.s3 import S3Store
from scripts import emulator, seed

DEFINITION = (emulator.ROOT / "statemachine" / "pipeline.asl.json").read_text()


def sample_event(name):
    return json.loads((emulator.ROOT / "events" / f"{name}.json").read_text())


@dataclass
class Context:
    milliseconds: int
    function_name = "test"
    memory_limit_in_mb = 1769
    invoked_function_arn = "arn:aws:lambda:us-east-1:000000000000:function:test"
    aws_request_id = "test"

    def get_remaining_time_in_millis(self):
        return self.milliseconds


@dataclass
class Cloud:
    machine: str
    queue: str
    milliseconds: int = 900_000
    calls: list = field(default_factory=list)

    def invoke(self, name, event):
        self.calls.append(name)
        return importlib.import_module(f"functions.{name}.handler").handler(event, Context(self.milliseconds))

    def configure(self, key, text):
        S3Store(seed.VARIABLES["SETTINGS_BUCKET"]).write(key, text.encode())

    def upload(self, key, body):
        """Returns the notification that S3 would send."""
        etag = s3.client().put_object(Bucket=seed.INPUT_BUCKET, Key=key, Body=body)["ETag"].strip('"')
        event = sample_event("start")
        event["detail"]["object"].update(key=key, size=len(body), etag=etag)
        return event

    def run(self, key, body):
        self.wait(self.invoke("start", self.upload(key, body))["runId"])
        return self.events()

    def executions(self):
        return states.client().list_executions(stateMachineArn=self.machine)["executions"]

    def wait(self, run_id):
        def ended():
            found = (e for e in self.executions() if e["name"].startswith(run_id) and e["status"] != "RUNNING")
            return next(found, None)

        return emulator.wait_for(ended, "the execution to end", 60)

    def events(self):
        """What the bus has carried since the last call."""
        sqs, events = boto3.client("sqs"), []
        while messages := sqs.receive_message(QueueUrl=self.queue, MaxNumberOfMessages=10).get("Messages"):
            for message in messages:
                events.append(json.loads(message["Body"]))
                sqs.delete_message(QueueUrl=self.queue, ReceiptHandle=message["ReceiptHandle"])
        return events


class _Lambda(BaseHTTPRequestHandler):
    """Lambda's Invoke call. moto's own would need Docker."""

    def do_POST(self):
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        try:
            result = self.server.cloud.invoke(self.path.split("/")[-2], event)
        except Exception as error:
            result = {"errorType": type(error).__name__, "errorMessage": str(error)}
            self.send_header("X-Amz-Function-Error", "Unhandled")
        self.end_headers()
        self.wfile.write(json.dumps(result).encode())

    def log_message(self, *arguments):
        pass


def _subscribe():
    sqs, events = boto3.client("sqs"), boto3.client("events")
    queue = sqs.create_queue(QueueName="subscriber")["QueueUrl"]
    arn = sqs.get_queue_attributes(QueueUrl=queue, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
    on_bus = {"EventBusName": seed.VARIABLES["EVENT_BUS"]}
    events.put_rule(Name="all", EventPattern=json.dumps({"source": [{"prefix": ""}]}), **on_bus)
    events.put_targets(Rule="all", Targets=[{"Id": "1", "Arn": arn}], **on_bus)
    return queue


def _forget_clients():
    for module in (s3, bus, states, queues):
        module.client.cache_clear()


@contextlib.contextmanager
def account(monkeypatch):
    definition = DEFINITION.replace("${OutputBucket}", seed.VARIABLES["OUTPUT_BUCKET"])
    definition = re.sub(r"\$\{(\w+)Function\}", lambda match: match[1].lower(), definition)
    with (
        HTTPServer(("127.0.0.1", 0), _Lambda) as server,
        mock_aws(config={"stepfunctions": {"execute_state_machine": True}}),
    ):
        for name, value in seed.VARIABLES.items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("AWS_ENDPOINT_URL")
        monkeypatch.setenv("AWS_ENDPOINT_URL_LAMBDA", f"http://127.0.0.1:{server.server_port}")
        _forget_clients()
        server.cloud = Cloud(seed.seed(definition), _subscribe())
        monkeypatch.setenv("STATE_MACHINE_ARN", server.cloud.machine)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.cloud
        finally:
            server.shutdown()
            _forget_clients()
