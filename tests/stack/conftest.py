import pytest

from scripts.stack import deployed


@pytest.fixture(scope="session")
def deployment():
    with deployed() as stack:
        yield stack


@pytest.fixture
def stack(deployment):
    """The template on ministack, deployed once. Each test starts with no settings, and with nothing a duplicate."""
    deployment.configure({})
    deployment.remove_all(deployment.outputs["OutputBucket"], ".bytesaw/sent/")
    return deployment


@pytest.fixture
def own_stack():
    """For a test that leaves something behind in the emulator."""
    with deployed() as stack:
        yield stack
