import pytest


@pytest.fixture
def split(job):
    return lambda content, records, *options, **more: job("split", content, *options, records=records, **more)
