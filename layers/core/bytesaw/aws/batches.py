"""Handles a batch of SQS records, and tells Lambda which of them to deliver again."""

from collections.abc import Callable

from aws_lambda_powertools.utilities.batch import (
    BatchProcessor,
    EventType,
    SqsFifoPartialProcessor,
    process_partial_response,
)
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord

from bytesaw.aws.failures import redact
from bytesaw.aws.observability import logger
from bytesaw.events import Json


def is_fifo(record: SQSRecord) -> bool:
    return record.event_source_arn.endswith(".fifo")


def process(event: Json, handle: Callable[[SQSRecord], None]) -> Json:
    """In a FIFO queue, a record that fails also holds back the later records of its group, to keep their order."""

    def redacting(record: SQSRecord) -> None:
        try:
            return handle(record)
        except Exception as error:
            safe = redact(error)
        # Powertools may log what is raised. Raised out here, it has no original chained to it.
        logger.error(str(safe), messageId=record.message_id)
        raise safe

    fifo = is_fifo(SQSRecord(event["Records"][0]))  # a batch comes from one queue
    processor = SqsFifoPartialProcessor(skip_group_on_error=True) if fifo else BatchProcessor(EventType.SQS)
    # Otherwise one failure in a batch of one would count as an error of the function.
    processor.raise_on_entire_batch_failure = False
    return dict(process_partial_response(event, redacting, processor))
