"""S3, EventBridge and Step Functions in memory, under the real handlers and the real definition.

Every call passes through `World.trouble`, which is where a test breaks things.
"""

import hashlib
import importlib
import io
import json
import zlib
from collections import Counter
from types import SimpleNamespace

from botocore.exceptions import ClientError
from botocore.response import StreamingBody

from bytesaw import ids
from bytesaw.pipeline import layout
from scripts import seed
from tests.aws.cloud import DEFINITION, Context, sample_event

OUTPUT, SETTINGS = seed.VARIABLES["OUTPUT_BUCKET"], seed.VARIABLES["SETTINGS_BUCKET"]
MACHINE = json.loads(DEFINITION)


class Killed(BaseException):
    """Lambda ended the function, so none of its `except` clauses ran."""


class Failed(Exception):
    """An execution's end."""


class NoBus(Exception):
    pass


class Exists(Exception):
    pass


def refusal(code, operation="Call"):
    return ClientError({"Error": {"Code": code}}, operation)


def etag(data):
    return hashlib.sha256(data).hexdigest()


def select(template, data, item=None):
    """Fills in the fields whose names end in `.$`."""

    def at(path):
        return item if path.startswith("$$") else data[path[2:]]

    return {to.removesuffix(".$"): at(value) if to.endswith(".$") else value for to, value in template.items()}


class World:
    exceptions = SimpleNamespace(ResourceNotFoundException=NoBus, ExecutionAlreadyExists=Exists)

    def __init__(self, settings):
        self.objects, self.events, self.executions, self.waiting = {}, [], [], []
        self.violations, self.raised, self.writes = [], [], Counter()
        self.has_bus, self.milliseconds = True, 900_000
        self.configure(settings)

    def trouble(self, moment, key):
        """May raise, or act. At `body` and `entry`, true cuts the read short or refuses the event."""

    # S3

    def _find(self, bucket, key, pin):
        self.trouble("read", key)
        if (data := self.objects.get((bucket, key))) is None:
            raise refusal("NoSuchKey")
        if pin and pin.strip('"') != etag(data):
            raise refusal("PreconditionFailed")
        return data

    def head_object(self, Bucket, Key, IfMatch=None, VersionId=None):
        data = self._find(Bucket, Key, IfMatch)
        return {"ContentLength": len(data), "ETag": etag(data)}

    def get_object(self, Bucket, Key, Range=None, IfMatch=None, VersionId=None):
        data = whole = self._find(Bucket, Key, IfMatch)
        if Range:
            first, last = map(int, Range.removeprefix("bytes=").split("-"))
            data = data[first : last + 1]
        sent = data[: len(data) // 2] if self.trouble("body", Key) else data
        return {"Body": _Body(io.BytesIO(sent), len(data)), "ContentLength": len(data), "ETag": etag(whole)}

    def put_object(self, Bucket, Key, Body, IfNoneMatch=None):
        self.trouble("before", Key)
        if IfNoneMatch and (Bucket, Key) in self.objects:
            raise refusal("PreconditionFailed")
        self.objects[Bucket, Key] = Body
        self.writes[Key] += 1
        self.trouble("after", Key)

    def delete_object(self, Bucket, Key):
        self.trouble("before", "delete")
        self.objects.pop((Bucket, Key), None)
        self.trouble("after", "delete")

    def get_paginator(self, name):
        return self

    def paginate(self, Bucket, Prefix, StartAfter=""):
        keys = sorted(key for bucket, key in self.objects if bucket == Bucket and key.startswith(Prefix))
        return [{"Contents": [{"Key": key, "Size": 0} for key in keys if key > StartAfter]}]

    # EventBridge

    def describe_event_bus(self, Name):
        if not self.has_bus:
            raise NoBus

    def put_events(self, Entries):
        self.trouble("before", "events")
        results = []
        for number, entry in enumerate(Entries):
            refused = self.trouble("entry", str(number))
            results.append({"ErrorCode": "InternalFailure"} if refused else {})
            if self.has_bus and not refused:
                self._receive({"detail-type": entry["DetailType"], "detail": json.loads(entry["Detail"])})
        self.trouble("after", "events")
        return {"Entries": results}

    def _receive(self, event):
        self.events.append(event)
        if event["detail-type"] not in ("file.processed.v2", "file.failed.v2"):
            self.violations += self.unsound(event)

    def unsound(self, event):
        """The pieces that an event names and that are missing, changed or not sealed."""
        run_id = ids.parse_execution_id(event["detail"]["fileExecutionId"])
        manifest = json.loads(self.objects.get((OUTPUT, layout.manifest(run_id)), '{"receipts": []}'))
        receipts = (json.loads(self.objects[OUTPUT, layout.receipt(run_id, e["item"])]) for e in manifest["receipts"])
        sealed = {f"runs/{run_id}/{p['name']}": p["crc32"] for receipt in receipts for p in receipt["pieces"]}
        for artifact in event["detail"]["artifacts"]:
            key = artifact["url"].removeprefix(f"s3://{OUTPUT}/")
            data = self.objects.get((OUTPUT, key))
            if data is None or len(data) != artifact["sizeBytes"] or zlib.crc32(data) != sealed.get(key):
                yield key

    # Step Functions and Lambda

    def start_execution(self, stateMachineArn, name, input):
        self.trouble("before", "execution")
        if name in self.executions:
            raise Exists
        self.executions.append(name)
        self.waiting.append({"name": name, "input": input})
        self.trouble("after", "execution")

    def call(self, name, event):
        handler = importlib.import_module(f"functions.{name}.handler").handler
        return json.loads(json.dumps(handler(event, Context(self.milliseconds))))

    def attempt(self, name, event, tries):
        for _ in range(tries):
            try:
                return self.call(name, event)
            except (Exception, Killed) as error:
                self.raised.append(error)
                if type(error).__name__ in ("UsageError", "SourceError"):
                    break
        raise Failed(type(self.raised[-1]).__name__)

    def _interpret(self, machine, data):
        name = machine["StartAt"]
        while name:
            state = machine["States"][name]
            name = state.get("Next")
            if state["Type"] == "Task":
                function = state["Parameters"]["FunctionName"][2:].removesuffix("Function}").lower()
                payload = select(state["Parameters"]["Payload"], data) if "Payload" in state["Parameters"] else data
                result = self.attempt(function, payload, 1 + state["Retry"][-1]["MaxAttempts"])
                data = result if "OutputPath" in state else data
            elif state["Type"] == "Choice":
                chosen = (each["Next"] for each in state["Choices"] if data[each["Variable"][2:]])
                name = next(chosen, state["Default"])
            else:
                key = data[state["ItemReader"]["Parameters"]["Key.$"][2:]]
                if not self.objects.get((OUTPUT, key)):
                    raise Failed("States.ItemReaderFailed")
                for item in self.order(json.loads(self.objects[OUTPUT, key])):
                    self._interpret(state["ItemProcessor"], select(state["ItemSelector"], data, item))

    def order(self, items):
        return items

    def settle(self):
        """Run every execution that has been started."""
        while self.waiting:
            execution = self.waiting.pop(0)
            try:
                self._interpret(MACHINE, json.loads(execution["input"]))
            except Failed as error:
                self.notify("fail", {"detail": execution | {"status": "FAILED", "error": str(error)}})

    def notify(self, name, event):
        try:
            self.attempt(name, event, 3)
        except Failed:
            self.replay(name, event)

    def replay(self, name, event):
        """An operator mends the cause, and sends the dead letter again."""
        self.has_bus = True
        self.call(name, event)

    # What a user does

    def configure(self, settings):
        self.objects[SETTINGS, "bytesaw.yaml"] = settings.encode()

    def upload(self, key, data):
        self.objects[seed.INPUT_BUCKET, key] = data
        event = sample_event("start")
        event["detail"]["object"].update(key=key, size=len(data), etag=etag(data))
        return event

    def drop(self, key, data):
        event = self.upload(key, data)
        self.notify("start", event)
        self.settle()
        return event

    def retry(self, **more):
        return self.call("start", {"retry": {"executionId": self.events[0]["detail"]["fileExecutionId"], **more}})

    def expire(self, chosen=lambda key: True):
        for bucket, key in list(self.objects):
            if key.startswith(layout.SCRATCH) and chosen(key):
                del self.objects[bucket, key]

    @property
    def outcomes(self):
        return [event for event in self.events if "attempt" in event["detail"]]

    @property
    def outcome(self):
        assert self.outcomes, "The run never said how it ended."
        return max(reversed(self.outcomes), key=lambda event: event["detail"]["attempt"])

    @property
    def pieces(self):
        return {key: data for (_, key), data in self.objects.items() if key.startswith("runs/")}

    @property
    def announced(self):
        """Each distinct event for a piece, as text, without its time."""
        details = (event["detail"] for event in self.events if "attempt" not in event["detail"])
        return {json.dumps(detail | {"processedAt": None}) for detail in details}


class _Body(StreamingBody):
    def __enter__(self):
        return self
