import pytest

from bytesaw.delivery import connections
from bytesaw.servers.credentials import typed_credentials
from tests.delivery.servers import PASSWORD, serving
from tests.support import run_job


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps tests from the keys and agent of whoever runs them."""
    (tmp_path / "home" / ".ssh").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("SSH_AUTH_SOCK", "BYTESAW_SFTP_PASSWORD"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(connections, "PAUSES", (0, 0))
    yield tmp_path / "home"
    typed_credentials.clear()


@pytest.fixture
def partner(tmp_path, home, monkeypatch):
    with serving(tmp_path / "server") as partner:
        (home / ".ssh" / "known_hosts").write_text(f"[127.0.0.1]:{partner.port} {partner.host_key}\n")
        monkeypatch.setenv("BYTESAW_SFTP_PASSWORD", PASSWORD)
        yield partner


@pytest.fixture
def split(tmp_path):
    """Splits in.txt into out/, a record a piece. With no text, it repeats the last run."""

    def run(text, *options, dest="out"):
        if text is not None:
            (tmp_path / "in.txt").write_text(text)
        return run_job("split", tmp_path / "in.txt", tmp_path / dest, *options, records=1)

    return run
