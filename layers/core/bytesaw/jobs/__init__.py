"""The jobs. Each is a folder here whose `job` module has a `JOB`, and whose `command` module has its CLI."""

import importlib
import pkgutil
from typing import Any

from bytesaw.jobs.base import Job


def names() -> list[str]:
    return [
        module.name for module in pkgutil.iter_modules(__path__) if module.ispkg and not module.name.startswith("_")
    ]


def get(name: str) -> Job[Any]:
    job: Job[Any] = importlib.import_module(f"{__name__}.{name}.job").JOB
    return job
