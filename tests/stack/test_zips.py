"""A zip dropped in the deployed stack, with the functions' roles enforced."""

import pytest

from tests.aws.inventory import inventory, kinds
from tests.faults.inputs import zipped

pytestmark = pytest.mark.stack


def test_a_zip_with_no_route_has_its_members_routed(stack):
    stack.configure({"bytesaw.yaml": b"routes: [{match: '*.edi', job: fragment, batch_size: 2}]"})
    since = len(stack.receive())
    stack.drop("day.zip", zipped(("in/stock.edi", inventory(3)), ("notes.txt", b"hello")))
    events = stack.collect("stock.edi", since, 60)
    assert kinds(events) == {"transaction.processed": 1, "fragment.processed": 2, "file.processed": 1}
    assert kinds(stack.collect("notes.txt", since, 60)) == {"file.failed": 1}
