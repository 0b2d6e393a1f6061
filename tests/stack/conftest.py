import pytest

from scripts.stack import deployed


@pytest.fixture(scope="session")
def deployment():
    with deployed() as stack:
        yield stack


@pytest.fixture
def stack(deployment):
    """The template on ministack, deployed once, and with no settings at the start of each test."""
    deployment.configure({})
    return deployment


@pytest.fixture
def own_stack():
    """For a test that leaves something behind in the emulator."""
    with deployed() as stack:
        yield stack
