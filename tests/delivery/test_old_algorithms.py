"""An old SSH algorithm is used only if ~/.ssh/config allows it."""

import pytest

from tests.delivery.servers import PASSWORD, serving
from tests.support import run_job


@pytest.mark.parametrize(
    ("line", "server"),
    [
        ("Ciphers +aes128-cbc", {"encryption_algs": ["aes128-cbc"]}),
        ("Ciphers 3des-cbc", {"encryption_algs": ["3des-cbc"]}),
        ("KexAlgorithms +diffie-hellman-group1-sha1", {"kex_algs": ["diffie-hellman-group1-sha1"]}),
        ("MACs +hmac-md5", {"encryption_algs": ["aes128-ctr"], "mac_algs": ["hmac-md5"]}),
        ("HostKeyAlgorithms +ssh-rsa", {"key_type": "ssh-rsa", "server_host_key_algs": ["ssh-rsa"]}),
    ],
)
def test_it_works_for_sources_and_delivery_once_it_is_allowed(tmp_path, home, monkeypatch, split, line, server):
    monkeypatch.setenv("BYTESAW_SFTP_PASSWORD", PASSWORD)
    with serving(tmp_path / "server", **server) as partner:
        (home / ".ssh/known_hosts").write_text(f"[127.0.0.1]:{partner.port} {partner.host_key}\n")
        (home / ".ssh/config").write_text(f"Host other.example\n  {line}\n")
        assert (split("a\n", "--deliver", partner.url()).status, partner.logins) == (1, 0)
        (home / ".ssh/config").write_text(f"Host 127.0.0.1\n  {line}\n")
        assert split(None, "--deliver", partner.url()).status == 0
        back = run_job("split", partner.url("/in/in.txt_1"), tmp_path / "back", records=1)
        assert list(back.files.values()) == [b"a\n"]
