from functools import partial
from types import SimpleNamespace

import pytest

from bytesaw.aws import bus, queues, states
from bytesaw.pipeline import runs
from bytesaw.servers import s3
from scripts import seed
from tests.faults.world import World


@pytest.fixture
def make(monkeypatch):
    """Makes a world, and points the handlers at it."""
    for name, value in seed.VARIABLES.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(bus, "time", SimpleNamespace(sleep=lambda seconds: None))
    # Small blocks, so that a scan of a small file has somewhere to stop.
    # Events are queued for webhooks while the settings cannot be read.
    monkeypatch.setattr(queues, "client", lambda: SimpleNamespace(send_message_batch=lambda **request: {}))
    monkeypatch.setattr(runs, "Context", partial(runs.Context, block_size=256))

    def make(*arguments, kind=World):
        world = kind(*arguments)
        for module in (s3, bus, states):
            monkeypatch.setattr(module, "client", lambda: world)
        return world

    return make
