import pytest

from tests.webhooks.receivers import receivers


@pytest.fixture
def receiver():
    with receivers() as start:
        yield start
