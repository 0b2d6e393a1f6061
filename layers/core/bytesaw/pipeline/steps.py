"""Every step, in the order that a run takes them. Repeating any of them is harmless."""

from bytesaw.pipeline.deliver import deliver
from bytesaw.pipeline.process import merge, process
from bytesaw.pipeline.publish import fail, finish, publish, refuse
from bytesaw.pipeline.runs import start
from bytesaw.pipeline.scan import scan
from bytesaw.pipeline.seal import seal

__all__ = ["start", "scan", "process", "merge", "seal", "deliver", "publish", "finish", "fail", "refuse"]  # noqa: RUF022
