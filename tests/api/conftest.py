from contextlib import ExitStack

import pytest

from bytesaw.api.links import PREFIX
from tests.api.support import serving


@pytest.fixture
def serve():
    """Starts a server for a DEST, and gives its versioned URL."""
    with ExitStack() as servers:
        yield lambda dest: servers.enter_context(serving(dest)) + PREFIX
