"""Runs the real handlers and definition on an emulator (moto), and counts what AWS would bill."""

import contextlib
import io
import json
import logging
from collections import Counter

import pytest

import tests.conftest  # noqa: F401  (fake credentials)
from bytesaw.aws import bus, states
from bytesaw.aws.environment import output_store
from bytesaw.pipeline import layout, runs
from bytesaw.servers import s3
from tests.aws.cloud import account

_READS = {"GetObject", "HeadObject"}


def count(job: str, route: dict[str, object], data: bytes) -> tuple[tuple[int, ...], Counter[str]]:
    """The run's size, windows, ranges, buckets and pieces, and its counts."""
    seen: list[str] = []

    def request(model, **_) -> None:
        seen.append("reads" if model.name in _READS else "writes")

    def put_events(params, **_) -> None:
        seen.extend(["events"] * len(params["Entries"]))

    with pytest.MonkeyPatch.context() as patch, account(patch) as cloud, contextlib.redirect_stdout(io.StringIO()):
        patch.setattr(logging.root.manager, "disable", logging.INFO)
        cloud.configure("bytesaw.yaml", json.dumps({"routes": [{"match": "*", "job": job, **route}]}))
        drop = cloud.upload("source.txt", data)
        s3.client().meta.events.register("before-call.s3", request)
        bus.client().meta.events.register("provide-client-params.events.PutEvents", put_events)
        run_id = cloud.invoke("start", drop)["runId"]
        execution = cloud.wait(run_id)
        counts = Counter(seen, invocations=len(cloud.calls))
        pages = states.client().get_paginator("get_execution_history").paginate(executionArn=execution["executionArn"])
        entered = [event for page in pages for event in page["events"] if event["type"].endswith("StateEntered")]
        counts["states"] = len(entered)
        # Every other invocation is a Map's child, but for the one that starts the execution.
        counts["children"] = len(cloud.calls) - 1 - sum(event["type"] == "TaskStateEntered" for event in entered)

        store = output_store()
        plan, manifest = runs.load_plan(store, run_id), runs.load_manifest(store, run_id)
        if manifest.findings.fault_count or store.size(layout.outcome(run_id, 1)) is None:
            raise AssertionError(f"The {job} run failed.")
        pieces = [piece for sealed in runs.load_sealed(store, manifest) for piece in sealed.pieces]
        made = sum(piece.role == "piece" for piece in pieces)
    return (len(data), cloud.calls.count("survey"), plan.ranges, plan.buckets, made), counts
