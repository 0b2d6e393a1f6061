"""Logs and metrics for a handler. Neither holds an event, a response or a raw exception."""

import traceback
from collections.abc import Callable
from typing import cast

from aws_lambda_powertools import Logger, single_metric
from aws_lambda_powertools.metrics import MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws.environment import environment
from bytesaw.aws.failures import redact
from bytesaw.events import Json
from bytesaw.stored import Outcome

Handler = Callable[[Json, LambdaContext], Json]

logger = Logger(service="bytesaw")


def count_outcome(outcome: Outcome) -> None:
    count("RunsFailed" if outcome.failed else "RunsProcessed")


def count(name: str) -> None:
    with single_metric(name, MetricUnit.Count, 1, namespace="bytesaw") as metric:
        metric.add_dimension("stack", environment().stack_name)


def observed(handler: Handler) -> Handler:
    def guarded(event: Json, context: LambdaContext) -> Json:
        try:
            return handler(event, context)
        except Exception as error:
            safe = redact(error)
            logger.error(str(safe), frames=traceback.format_tb(error.__traceback__))
        # Raised out here, so that the original is not chained to it.
        raise safe

    return cast(Handler, logger.inject_lambda_context(guarded, log_event=False, clear_state=True))
