"""Every step, for those who drive a run. Repeating any of them is harmless. docs/architecture.md has their order."""

from bytesaw.pipeline.deliver import deliver
from bytesaw.pipeline.process import merge, process
from bytesaw.pipeline.publish import fail, fail_to_place, finish, publish, refuse
from bytesaw.pipeline.runs import start
from bytesaw.pipeline.scan import scan
from bytesaw.pipeline.seal import seal

__all__ = [
    "deliver",
    "fail",
    "fail_to_place",
    "finish",
    "merge",
    "process",
    "publish",
    "refuse",
    "scan",
    "seal",
    "start",
]
