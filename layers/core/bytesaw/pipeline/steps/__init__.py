"""Every step, for those who drive a run. Repeating any of them is harmless. docs/architecture.md has their order."""

from bytesaw.pipeline.runs import start
from bytesaw.pipeline.steps.delivering import deliver
from bytesaw.pipeline.steps.processing import merge, process
from bytesaw.pipeline.steps.publishing import fail, fail_to_place, finish, publish, publish_all, refuse
from bytesaw.pipeline.steps.scanning import scan
from bytesaw.pipeline.steps.sealing import seal
from bytesaw.pipeline.steps.surveying import survey, unsurveyed

__all__ = [
    "deliver",
    "fail",
    "fail_to_place",
    "finish",
    "merge",
    "process",
    "publish",
    "publish_all",
    "refuse",
    "scan",
    "seal",
    "start",
    "survey",
    "unsurveyed",
]
