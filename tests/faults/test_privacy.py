"""A marker in record contents reaches the pieces, and nothing else."""

import gzip
import logging
import traceback

import pytest

from bytesaw.aws.observability import logger
from bytesaw.pipeline import layout
from tests.aws.inventory import inventory
from tests.faults.inputs import CASES, CSV, LINES, MARKER, route

X12, M = inventory(6, 3), MARKER.encode()
ODD = X12.replace(b"SDQ*EA*92*WHSE*9", b"QTY*33*%s*%s*%s*%s*%s*%s" % ((M,) * 6)).replace(b"*20220912*", b"*%s*" % M)
RUNS = CASES | {
    "values that do not fit": (route("fragment"), ODD),
    "strict": (route("fragment", "strict: true"), ODD),
    "a terminator in a value": (route("fragment"), X12.replace(b"*SK*", b"*SK*~")),
    "X12 cut short": (route("fragment"), X12[:330]),
    "X12 undecodable": (route("fragment"), X12.replace(M, M + b"\xff")),
    "text around X12": (route("fragment"), M + b"\n" + X12 + M),
    "not X12": (route("fragment"), LINES),
    "ragged": (route("partition"), CSV + b"1,%s,%s\n" % (M, M)),
    "open quote": (route("partition"), CSV + b'1,"' + M),
    "stray quote": (route("partition"), CSV + b'1,"%s"%s\n' % (M, M)),
    "CSV undecodable": (route("partition"), CSV + b"1,%s\xff\n" % M),
    "no key": (route("partition"), CSV + b",%s\n" % M),
    "no such column": (route("partition"), CSV.replace(b"id,", b"no,")),
    "nothing kept": (route("split", "preserve: [HDR]"), LINES),
    "gzip cut short": (route("split"), gzip.compress(LINES)[:-9]),
}


@pytest.mark.parametrize("crashing", [False, True])
@pytest.mark.parametrize("case", RUNS)
def test_record_contents_stay_in_the_pieces(make, monkeypatch, capsys, caplog, case, crashing):
    monkeypatch.setattr(logging.getLogger(logger.name), "handlers", [caplog.handler])
    world = make(RUNS[case][0])

    def crash(moment, key):
        if crashing and moment == "before" and "receipts/" in key:
            raise ValueError(RUNS[case][1], MARKER)

    world.trouble = crash
    world.drop("in", RUNS[case][1])
    assert world.executions
    places = {
        "events": world.events,
        "logs": [vars(record) for record in caplog.records if record.name == logger.name],
        "metrics": capsys.readouterr().out,
        "records": [data for (_, key), data in world.objects.items() if key.startswith(layout.RUNS)],
    }
    assert all(places.values())
    places["errors"] = [traceback.format_exception(error) for error in world.raised]
    assert [name for name, held in places.items() if MARKER in str(held).upper()] == []
