"""Keeps every test away from real AWS, and finds the public test files."""

import functools
import itertools
import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests.effort import EFFORT

for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="test",
    AWS_SECRET_ACCESS_KEY="test",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    SAM_CLI_TELEMETRY="0",
)

# Every run flushes its file system, and on a disk that would take most of the suite's time.
MEMORY = Path("/dev/shm")
if MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 4 * 2**30 and not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC:
    os.environ.setdefault("TMPDIR", str(MEMORY))
    tempfile.tempdir = None

settings.register_profile(
    "seeded", derandomize=EFFORT <= 1, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis draws on the constants in whatever modules are loaded, so earlier tests would change the examples.
if EFFORT <= 1:
    mock.patch.object(providers, "_get_local_constants", providers.Constants).start()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes a whole file, or a whole folder whose fixture is costly. The slowest folders go first."""
    slow = ["stack", "console", "released", "faults", "tests"]
    items.sort(key=lambda item: [*slow, item.path.parent.name].index(item.path.parent.name))
    for item in items:
        shares_a_fixture = item.path.parent.name in ("stack", "console")
        item.add_marker(
            pytest.mark.xdist_group(item.path.parent.name + ("" if shares_a_fixture else f"-{item.path.stem}"))
        )


@pytest.fixture(scope="session", autouse=True)
def only_loopback():
    """A call to AWS that no mock caught fails here, before it is sent."""
    from botocore.httpsession import URLLib3Session

    send = URLLib3Session.send

    def guarded(session, request):
        host = urlsplit(request.url).hostname
        assert host in ("127.0.0.1", "localhost", "::1"), f"A test tried to reach {host}."
        return send(session, request)

    with mock.patch.object(URLLib3Session, "send", guarded):
        yield


@pytest.fixture(scope="session", autouse=True)
def one_model_loader():
    """moto starts a new boto3 session for each test, which would read every service's model again."""
    from botocore import session

    with mock.patch.object(session, "create_loader", functools.cache(session.create_loader)):
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's test files, which are not part of this repository."""
    folder = os.environ.get("BYTESAW_SHARED")
    if not folder:
        pytest.skip("BYTESAW_SHARED does not name the folder of public test files")
    return Path(folder)


@pytest.fixture
def job(tmp_path):
    """Runs a job on a path, or on text or bytes saved as a file, into a new DEST."""
    from tests.support import run_job

    numbers = itertools.count()

    def run(name, content, *options, file_name="in.txt", **more):
        folder = tmp_path / f"run{next(numbers)}"
        folder.mkdir()
        source = content if isinstance(content, Path) else folder / file_name
        if source is not content:
            source.write_bytes(content.encode() if isinstance(content, str) else content)
        return run_job(name, source, folder / "out", *options, **more)

    return run


@pytest.fixture
def fragment(job):
    return functools.partial(job, "fragment", file_name="in.edi")
