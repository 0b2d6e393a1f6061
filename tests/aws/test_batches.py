import logging

import pytest

from bytesaw.aws import batches
from bytesaw.aws.observability import logger


def failures(queue, groups, failing):
    handled = []

    def handle(record):
        handled.append(record.message_id)
        if record.message_id in failing:
            raise ValueError(record.body)

    records = [
        {"messageId": str(at), "body": "PRIVATE", "eventSourceARN": queue, "attributes": {"MessageGroupId": group}}
        for at, group in enumerate(groups)
    ]
    response = batches.process({"Records": records}, handle)
    return "".join(handled), "".join(each["itemIdentifier"] for each in response["batchItemFailures"])


def test_only_the_record_that_failed_comes_again():
    assert failures("queue", "aaa", "1") == ("012", "1")


def test_a_failure_in_a_fifo_queue_holds_back_the_rest_of_its_group():
    assert failures("lanes.fifo", "abab", "0") == ("013", "02")


@pytest.mark.parametrize("queue", ["queue", "lanes.fifo"])
def test_a_batch_that_fails_whole_is_reported_and_logs_no_contents(queue, monkeypatch, caplog):
    for name in (logger.name, "aws_lambda_powertools"):
        monkeypatch.setattr(logging.getLogger(name), "handlers", [caplog.handler])
    caplog.set_level(logging.DEBUG, "aws_lambda_powertools")
    assert failures(queue, "a", "0") == ("0", "0")
    assert "Unexpected ValueError" in caplog.text
    assert "PRIVATE" not in str([vars(record) for record in caplog.records])
