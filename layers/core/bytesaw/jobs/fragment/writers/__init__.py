"""The piece formats. Each is a module here whose `WRITER` is a `Writer`, and its name is a value of `--to`."""

import importlib

from bytesaw.jobs.fragment.writers.base import Writer

__all__ = ["Writer", "get"]


def get(name: str) -> type[Writer]:
    writer: type[Writer] = importlib.import_module(f"{__name__}.{name}").WRITER
    return writer
