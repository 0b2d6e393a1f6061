"""Sends a run's pieces and acknowledgments to their servers. The state machine calls it again until it is done."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws import bus
from bytesaw.aws.states import RunState, publishing, step
from bytesaw.events import Json
from bytesaw.pipeline import duplicates, runs, steps
from bytesaw.pipeline.delivery_state import recipients
from bytesaw.stores.s3 import S3Store

# Enough to finish the writes in flight, rename a page of files and announce them, even on a slow link.
RESERVE_MILLISECONDS = 240_000


@step(RunState)
def handler(store: S3Store, state: RunState, context: LambdaContext) -> Json:
    def out_of_time() -> bool:
        return context.get_remaining_time_in_millis() < RESERVE_MILLISECONDS

    run = runs.load_run(store, state.run_id)
    duplicates.mark_announced(store, run.id)  # the pieces are out, even if this attempt never reaches `finish`
    delivering = bool(recipients(store, run)) and steps.deliver(store, run, bus.send, out_of_time) is None
    return {"delivering": delivering, **publishing(store, run.id)}
