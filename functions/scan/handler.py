"""Plans a run's ranges. The state machine calls it again until it is done, and surveys in between if asked."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws.states import ScanState, concurrency, step
from bytesaw.events import Json
from bytesaw.pipeline import layout, runs, steps
from bytesaw.stores.s3 import S3Store

# Enough to finish a block and write the checkpoint, even when S3 is slow.
RESERVE_MILLISECONDS = 120_000


@step(ScanState)
def handler(store: S3Store, state: ScanState, context: LambdaContext) -> Json:
    if store.size(layout.manifest(state.run_id)) is not None:
        # A retry of a sealed run needs neither the source nor scratch.
        return {"sealed": True}

    def out_of_time() -> bool:
        return context.get_remaining_time_in_millis() < RESERVE_MILLISECONDS

    done = steps.scan(store, state.run_id, out_of_time, may_survey=state.may_survey)
    plan = runs.load_plan(store, state.run_id) if done else None
    ranges, buckets = (plan.ranges, plan.buckets) if plan else (0, 0)
    return {
        "sealed": False,
        "done": done,
        "concurrency": concurrency("CONCURRENCY"),
        "surveying": not done and bool(steps.unsurveyed(store, state.run_id)),
        "windowsKey": layout.map_input(state.run_id, "survey"),
        "itemsKey": layout.map_input(state.run_id, "process"),
        "merging": buckets > 0,
        "bucketsKey": layout.map_input(state.run_id, "merge"),
        # A single range or bucket gets a Task, and no Map.
        "oneRange": ranges == 1,
        "range": 0,
        "oneBucket": buckets == 1,
        "bucket": ranges,
    }
