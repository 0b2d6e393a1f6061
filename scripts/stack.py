"""The real template, deployed on an emulator, with a subscriber on its bus."""

import contextlib
import json
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import boto3

from scripts import emulator

Event = dict[str, Any]
OUTCOMES = ("file.processed.v2", "file.failed.v2")


class Stack:
    def __init__(self, folder: Path, endpoint: str) -> None:
        self.folder = folder
        self.endpoint = endpoint
        self.session = boto3.Session("test", "test", region_name=emulator.REGION)
        self.s3 = self.session.client("s3", endpoint_url=endpoint)
        self.sqs = self.session.client("sqs", endpoint_url=endpoint)
        self.template = folder / "build" / "template.yaml"
        self.received: list[Event] = []
        emulator.sam(folder, "build", "--build-dir", self.template.parent, LAYER_FOR="host")
        self.layer = folder / "layer"
        self._share_the_layer()
        self._cap_the_maps()
        self.outputs = self.deploy(self.template, "bytesaw")
        self._queue = self.sqs.create_queue(QueueName="subscriber")["QueueUrl"]
        self.subscribe(self.outputs["EventBusName"])

    def _share_the_layer(self) -> None:
        """The emulator unpacks a layer for every worker. Deploy one that only points at the built files."""
        built = self.template.parent / "CoreLayer" / "python"
        built.rename(self.layer)
        packages = built / "lib" / f"python{sys.version_info.major}.{sys.version_info.minor}" / "site-packages"
        packages.mkdir(parents=True)
        (packages / "layer.pth").write_text(f"import sys; sys.path.insert(0, {str(self.layer)!a})\n")

    def _cap_the_maps(self) -> None:
        """The emulator ignores MaxConcurrencyPath, and would start a process for each of a Map's items at once."""
        definition = (emulator.ROOT / "statemachine" / "pipeline.asl.json").read_text()
        capped = self.folder / "pipeline.asl.json"
        capped.write_text(re.sub(r'"MaxConcurrencyPath": "[^"]*"', '"MaxConcurrency": 4', definition))
        uri = f"DefinitionUri: {json.dumps(str(capped))}"
        self.template.write_text(re.sub(r"(?s)DefinitionUri: .*?\.asl\.json", lambda _: uri, self.template.read_text()))

    def client(self, service: str) -> Any:
        return self.session.client(service, endpoint_url=self.endpoint)  # type: ignore[call-overload]

    def deploy(self, template: Path, name: str, **parameters: str) -> dict[str, str]:
        """Runs `sam deploy`, and returns the stack's outputs."""
        overrides = [f"{key}={value}" for key, value in parameters.items()]
        emulator.sam(
            self.folder,
            *("deploy", "--template-file", template, "--stack-name", name, "--no-confirm-changeset"),
            *("--config-file", emulator.ROOT / "samconfig.toml"),
            *(["--parameter-overrides", *overrides] if overrides else []),
            AWS_ENDPOINT_URL=self.endpoint,
            SAM_CLI_POLL_DELAY="0.2",
        )
        (stack,) = self.client("cloudformation").describe_stacks(StackName=name)["Stacks"]
        self._allow_for_the_emulator()
        return {output["OutputKey"]: output["OutputValue"] for output in stack["Outputs"]}

    def resource(self, name: str) -> str:
        """The physical id of one of the template's resources. Other stacks may share the emulator."""
        found = self.client("cloudformation").describe_stack_resources(StackName="bytesaw")["StackResources"]
        return next(str(each["PhysicalResourceId"]) for each in found if each["LogicalResourceId"] == name)

    def _allow_for_the_emulator(self) -> None:
        # It speaks plain HTTP, which the buckets' TLS-only policies rightly refuse.
        for bucket in self.s3.list_buckets()["Buckets"]:
            self.s3.delete_bucket_policy(Bucket=bucket["Name"])
        # It checks DescribeEventBus against a rule's ARN, where AWS uses the bus's.
        iam = self.client("iam")
        allow = {
            "Effect": "Allow",
            "Action": "events:DescribeEventBus",
            "Resource": "arn:aws:events:*:*:rule/*",
        }
        document = json.dumps({"Version": "2012-10-17", "Statement": [allow]})
        for role in iam.list_roles()["Roles"]:
            iam.put_role_policy(RoleName=role["RoleName"], PolicyName="emulator", PolicyDocument=document)
            self._name_secrets_by_arn(role["RoleName"])

    def _name_secrets_by_arn(self, role: str) -> None:
        """The emulator's Ref of a secret is its name, where AWS gives the ARN that a policy needs."""
        iam, secrets = self.client("iam"), self.client("secretsmanager").list_secrets()["SecretList"]
        for name in iam.list_role_policies(RoleName=role)["PolicyNames"]:
            given = fixed = json.dumps(iam.get_role_policy(RoleName=role, PolicyName=name)["PolicyDocument"])
            for secret in secrets:
                fixed = fixed.replace(json.dumps(secret["Name"]), json.dumps(secret["ARN"]))
            if fixed != given:
                iam.put_role_policy(RoleName=role, PolicyName=name, PolicyDocument=fixed)

    def subscribe(self, bus: str) -> None:
        arn = self.sqs.get_queue_attributes(QueueUrl=self._queue, AttributeNames=["QueueArn"])["Attributes"]
        allow = {
            "Effect": "Allow",
            "Principal": {"Service": "events.amazonaws.com"},
            "Action": "sqs:SendMessage",
        }
        policy = {"Version": "2012-10-17", "Statement": [allow | {"Resource": arn["QueueArn"]}]}
        self.sqs.set_queue_attributes(QueueUrl=self._queue, Attributes={"Policy": json.dumps(policy)})
        events = self.client("events")
        pattern = json.dumps({"detail": {"fileExecutionId": [{"exists": True}]}})
        events.put_rule(Name="subscriber", EventBusName=bus, EventPattern=pattern)
        events.put_targets(Rule="subscriber", EventBusName=bus, Targets=[{"Id": "1", "Arn": arn["QueueArn"]}])

    def configure(self, files: dict[str, bytes]) -> None:
        """Makes `files` the whole of the settings bucket."""
        bucket = self.outputs["SettingsBucket"]
        self.remove_all(bucket)
        for key, body in files.items():
            self.s3.put_object(Bucket=bucket, Key=key, Body=body)

    def remove_all(self, bucket: str, prefix: str = "") -> None:
        for found in self.s3.list_objects_v2(Bucket=bucket, Prefix=prefix).get("Contents", []):
            self.s3.delete_object(Bucket=bucket, Key=found["Key"])

    @contextlib.contextmanager
    def faster_schedule(self, seconds: float) -> Iterator[None]:
        """The emulator fires the template's schedule each minute. This calls its target more often as well."""
        events, functions, stop = self.client("events"), self.client("lambda"), threading.Event()
        rules = (rule["Name"] for rule in events.list_rules()["Rules"] if rule.get("ScheduleExpression"))
        targets = (target for rule in rules for target in events.list_targets_by_rule(Rule=rule)["Targets"])
        (target,) = (target for target in targets if target["Arn"].endswith(self.resource("CollectFunction")))

        def fire() -> None:
            while not stop.wait(seconds):
                functions.invoke(FunctionName=target["Arn"], Payload=b"{}")

        thread = threading.Thread(target=fire)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def drop(self, key: str, body: bytes) -> None:
        self.s3.put_object(Bucket=self.outputs["InputBucket"], Key=key, Body=body)

    def run(self, key: str, body: bytes, seconds: float = 180) -> list[Event]:
        """Drops a file, and returns its run's events in order of arrival, with the outcome last."""
        since = len(self.receive())
        self.drop(key, body)
        return self.collect(key.rpartition("/")[2], since, seconds)

    def collect(self, name: str, since: int = 0, seconds: float = 180) -> list[Event]:
        """Waits for the outcome of the file called `name`, among the events from `since` on."""

        def outcome() -> Event | None:
            ended = (event for event in self.receive()[since:] if event["detail-type"] in OUTCOMES)
            return next((event for event in ended if event["detail"]["source"]["name"] == name), None)

        try:
            last = emulator.wait_for(outcome, f"the outcome of {name}", seconds)
        except emulator.EmulatorError as error:
            raise emulator.EmulatorError(f"{error} The functions logged:\n{self.logs()[-8000:]}") from None
        # The emulator delivers before PutEvents returns, so nothing of the run can arrive after its outcome.
        run_id = last["detail"]["fileExecutionId"]
        return [event for event in self.received[since:] if event["detail"]["fileExecutionId"] == run_id]

    def receive(self) -> list[Event]:
        """Every event that the subscriber has had so far."""
        while messages := self.sqs.receive_message(QueueUrl=self._queue, MaxNumberOfMessages=10).get("Messages"):
            self.received += [json.loads(message["Body"]) for message in messages]
            self.sqs.delete_message_batch(
                QueueUrl=self._queue,
                Entries=[{"Id": str(n), "ReceiptHandle": m["ReceiptHandle"]} for n, m in enumerate(messages)],
            )
        return self.received

    def logs(self) -> str:
        """Everything that the functions have logged, oldest first."""
        logs = self.client("logs")
        lines = [
            line
            for group in logs.describe_log_groups()["logGroups"]
            for page in logs.get_paginator("filter_log_events").paginate(logGroupName=group["logGroupName"])
            for line in page["events"]
        ]
        return "\n".join(line["message"] for line in sorted(lines, key=lambda line: line["timestamp"]))

    def read(self, url: str) -> bytes:
        bucket, _, key = url.removeprefix("s3://").partition("/")
        return self.s3.get_object(Bucket=bucket, Key=key)["Body"].read()


@contextlib.contextmanager
def deployed() -> Iterator[Stack]:
    with (
        tempfile.TemporaryDirectory(prefix="bytesaw-", ignore_cleanup_errors=True) as name,
        emulator.ministack(Path(name)) as endpoint,
    ):
        yield Stack(Path(name), endpoint)
