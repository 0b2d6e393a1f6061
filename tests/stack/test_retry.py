"""`bytesaw retry` against the deployed stack, with the functions' roles enforced."""

import pytest

from tests.aws.inventory import error_of, inventory, kinds
from tests.support import bytesaw

pytestmark = pytest.mark.stack


def test_a_latin_1_file_fails_and_is_retried_with_corrected_settings(stack, monkeypatch):
    failed = stack.run("latin.edi", inventory(3).replace(b"WHSE", "DÉPÔT".encode("latin-1")))
    assert "encoding" in error_of(failed)

    stack.configure({"bytesaw.yaml": b"routes: [{match: '*', job: fragment, encoding: latin-1, batch_size: 2}]"})
    monkeypatch.setenv("AWS_ENDPOINT_URL", stack.endpoint)
    since = len(stack.receive())
    ran = bytesaw("retry", failed[0]["detail"]["fileExecutionId"], "--stack", "bytesaw", "--current-settings")
    assert ran.status == 0

    events = stack.collect("latin.edi", since, 60)
    assert kinds(events) == {"transaction.processed": 1, "fragment.processed": 2, "file.processed": 1}
    fragments = [event["detail"]["artifacts"][0]["url"] for event in events if "fragmentIndex" in event["detail"]]
    assert b"".join(map(stack.read, fragments)).decode().count("DÉPÔT") == 3
