"""`make seed`: an emulator for `sam local invoke`, holding what env.json and events/ refer to."""

import contextlib
import json
import os
import signal
import tempfile
from pathlib import Path

import boto3
import click
from msgspec.structs import replace

from bytesaw import settings
from bytesaw.pipeline import layout, steps
from bytesaw.servers import s3
from bytesaw.sources import s3 as s3_source
from bytesaw.stored import Task, encode
from bytesaw.stores.s3 import S3Store
from scripts import emulator

VARIABLES = json.loads((emulator.ROOT / "env.json").read_text())["Parameters"]
INPUT_BUCKET = "bytesaw-input"
RUN_ID = "0123456789abcdef0123"
PARTITION_RUN_ID = "fedcba9876543210fedc"
SAMPLE = emulator.ROOT / "tests" / "data" / "inventory.edi"
IDLE = json.dumps({"StartAt": "Idle", "States": {"Idle": {"Type": "Succeed"}}})


def seed(definition: str = IDLE) -> str:
    """Fills the account that boto3 is pointed at, and returns the state machine's ARN."""
    for bucket in (INPUT_BUCKET, VARIABLES["OUTPUT_BUCKET"], VARIABLES["SETTINGS_BUCKET"]):
        s3.client().create_bucket(Bucket=bucket)
    boto3.client("events").create_event_bus(Name=VARIABLES["EVENT_BUS"])
    boto3.client("secretsmanager").create_secret(Name=VARIABLES["API_KEY_SECRET"], SecretString="sample-key")
    for variable in ("WEBHOOK_QUEUE", "WEBHOOK_LANES", "WEBHOOK_ERRORS"):
        name = VARIABLES[variable].rpartition("/")[2]
        boto3.client("sqs").create_queue(QueueName=name, Attributes={"FifoQueue": "true"} if ".fifo" in name else {})

    # The sample event for `start` runs the same file, which must not make this run a duplicate.
    task = replace(settings.default().task_for(SAMPLE.name), duplicates="allow")
    _start(RUN_ID, SAMPLE.name, SAMPLE.read_bytes(), task)
    # Only `partition` has anything to merge.
    routes = settings.parse(b"routes: [{match: '*', job: partition, by: id}]", "the seed", lambda _: b"")
    store = _start(PARTITION_RUN_ID, "orders.csv", b"id,sku\nA,1\nB,2\nA,3\n", routes.task_for("orders.csv"))
    steps.scan(store, PARTITION_RUN_ID, lambda: False)
    steps.process(store, PARTITION_RUN_ID, 0)

    trust = {"Effect": "Allow", "Principal": {"Service": "states.amazonaws.com"}, "Action": "sts:AssumeRole"}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [trust]})
    role = boto3.client("iam").create_role(RoleName="pipeline", AssumeRolePolicyDocument=policy)["Role"]
    return boto3.client("stepfunctions").create_state_machine(
        name="bytesaw-pipeline", definition=definition, roleArn=role["Arn"]
    )["stateMachineArn"]


def _start(run_id: str, name: str, content: bytes, task: Task) -> S3Store:
    inputs, store = S3Store(INPUT_BUCKET), S3Store(VARIABLES["OUTPUT_BUCKET"])
    inputs.write(name, content)
    run = steps.start(store, s3_source.find(inputs.url(name)), task)
    # A real id changes with the built-in guides, and the sample events need one that does not.
    store.write(layout.run(run_id), encode(replace(run, id=run_id, prefix=f"runs/{run_id}/")))
    return store


@click.command()
@click.option("--port", default=4566, show_default=True, help="The port that env.json names.")
def main(port: int) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory() as folder, emulator.ministack(Path(folder), port) as endpoint:
            variables = emulator.environment(Path(folder))
            os.environ.clear()
            os.environ.update(variables, AWS_ENDPOINT_URL=endpoint)
            seed()
            with contextlib.suppress(KeyboardInterrupt):
                click.echo(f"A seeded emulator is listening on {endpoint}. Ctrl-C stops it.")
                signal.pause()
    except emulator.EmulatorError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
