import pytest

from tests.aws.cloud import account


@pytest.fixture
def cloud(monkeypatch):
    with account(monkeypatch) as cloud:
        yield cloud
