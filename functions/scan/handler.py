"""Plans a run's ranges. The state machine calls it again until it is done."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws.states import RunState, step
from bytesaw.events import Json
from bytesaw.pipeline import layout, runs, steps
from bytesaw.stores.s3 import S3Store

# Enough to finish a block and write the checkpoint, even when S3 is slow.
RESERVE_MILLISECONDS = 120_000


@step(RunState)
def handler(store: S3Store, state: RunState, context: LambdaContext) -> Json:
    if store.size(layout.manifest(state.run_id)) is not None:
        # A retry of a sealed run needs neither the source nor scratch.
        return {"sealed": True}
    done = steps.scan(store, state.run_id, lambda: context.get_remaining_time_in_millis() < RESERVE_MILLISECONDS)
    return {
        "sealed": False,
        "done": done,
        "itemsKey": layout.map_input(state.run_id, "process"),
        "merging": done and runs.load_plan(store, state.run_id).buckets > 0,
        "bucketsKey": layout.map_input(state.run_id, "merge"),
    }
