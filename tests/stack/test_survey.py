"""A source of several windows, under the template's roles."""

import pytest

from bytesaw import ids
from bytesaw.pipeline import layout
from tests.aws.inventory import inventory, kinds

pytestmark = pytest.mark.stack


@pytest.mark.parametrize(
    ("route", "data", "pieces"),
    [
        ("job: fragment, range_size: 30000", inventory(2000), 3),
        ("job: partition, by: id, range_size: 2000", b"id,n\n" + b"a,1\nb,2\n" * 600, 2),
        ("job: split, records: 1000, range_size: 3000", b"DTL\n" * 2000, 2),
    ],
    ids=["fragment", "partition", "split"],
)
def test_each_window_is_surveyed_and_the_pieces_are_announced(stack, route, data, pieces):
    stack.configure({"bytesaw.yaml": f"routes: [{{match: '*', {route}}}]".encode()})
    events = stack.run("surveyed", data)
    assert kinds(events)["file.processed"] == 1
    assert events[-1]["detail"]["totals"]["pieces"] == {"announced": pieces, "heldBack": 0}
    folder = layout.summaries(ids.parse_execution_id(events[-1]["detail"]["fileExecutionId"]), 1)
    assert stack.s3.list_objects_v2(Bucket=stack.outputs["OutputBucket"], Prefix=folder)["KeyCount"] == 3
