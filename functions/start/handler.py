"""Starts a run for a file that was dropped in the input bucket."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws import bus, drops, states
from bytesaw.aws.environment import output_store
from bytesaw.aws.observability import count_outcome, logger, observed
from bytesaw.errors import SourceError, UsageError
from bytesaw.events import Json
from bytesaw.pipeline import steps


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    source = drops.source_of(event)
    if source is None:
        logger.info("Ignored a folder marker or a temporary upload")
        return {}
    store = output_store()
    try:
        task = drops.current_settings().task_for(event["detail"]["object"]["key"])
        run = steps.start(store, source, task, own_prefix=True)
    except (UsageError, SourceError) as error:
        count_outcome(steps.refuse(store, source, str(error), bus.send))
        logger.warning(str(error), source=source.url)
        return {}
    states.start_execution(run.id, run.attempt)
    logger.info("Run started", runId=run.id, source=source.url, sizeBytes=source.size)
    return {"runId": run.id}
