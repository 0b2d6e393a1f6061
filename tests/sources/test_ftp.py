"""FTP and FTPS sources, against pyftpdlib on loopback."""

import gzip
import os
import socket
import ssl
from contextlib import ExitStack
from urllib.parse import quote

import pytest
import trustme
from pyftpdlib.handlers import FTPHandler

from bytesaw import sources
from bytesaw.errors import SourceError
from bytesaw.servers import ftp
from tests.delivery.ftp_server import serving_ftp
from tests.support import run_job

SECRET = "fake:p@ss/w#rd"
PIECES = {"in.txt_1": b"a\r\nb\n", "in.txt_2": b"c"}


@pytest.fixture
def home(tmp_path):
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / "in.txt").write_bytes(b"a\r\nb\nc")
    return folder


@pytest.fixture
def serve(tmp_path, home, monkeypatch):
    """Starts a server, whose handler has the given attributes, and gives the URL of in.txt."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv(ftp.PASSWORD_VARIABLE, SECRET)

    def start(scheme, issuer=authority, name="127.0.0.1", **attributes):
        certificate = issuer.issue_cert(name) if scheme == "ftps" else None
        server = serving_ftp(home, certificate, "elr", ("ann", SECRET), anonymous=True, **attributes)
        return f"{scheme}://ann@127.0.0.1:{stack.enter_context(server).port}/in.txt"

    with ExitStack() as stack:
        yield start


@pytest.fixture
def split(tmp_path):
    def run(url, *options):
        ran = run_job("split", url, tmp_path / "out", *options, records=2)
        stored = [path.read_text() for path in ran.dest.rglob("*") if path.is_file()]
        assert "fake" not in "".join([ran.out, ran.err, str(ran.events), *stored])
        return ran

    return run


def with_password(url, password=SECRET):
    return url.replace("ann@", f"ann:{quote(password, safe='')}@")


@pytest.mark.parametrize("scheme", ["ftp", "ftps"])
def test_the_password_comes_from_the_environment_or_the_url(serve, split, monkeypatch, scheme):
    url = serve(scheme)
    assert split(url).files == PIECES
    monkeypatch.setenv(ftp.PASSWORD_VARIABLE, "fake-other")
    assert "already done" in split(with_password(url)).out
    ran = split(with_password(url), "--overwrite")
    assert (ran.status, ran.files) == (0, PIECES)
    assert ran.outcome["detail"]["artifacts"][0]["url"] == url


def test_with_no_user_the_password_is_not_sent(serve, split):
    sent = []

    def log_in(self, line):
        sent.append(line)
        FTPHandler.ftp_PASS(self, line)

    assert split(serve("ftp", ftp_PASS=log_in).replace("ann@", "")).files == PIECES
    assert set(sent) == {"anonymous@"}


def test_gzip_under_an_escaped_name(serve, split, home):
    (home / "é #1.gz").write_bytes(gzip.compress(b"a\n"))
    assert split(serve("ftps").replace("in.txt", quote("é #1.gz"))).files == {"é #1_1": b"a\n"}


def test_implicit_tls(serve, split, monkeypatch):
    def handle(self):
        self.secure_connection(self.ssl_context)

    url = serve("ftps", handle=handle, handle_ssl_established=FTPHandler.handle)
    monkeypatch.setattr(ftp, "IMPLICIT_TLS_PORT", int(url.split(":")[2].split("/")[0]))
    assert split(url).files == PIECES


def test_the_data_channel_is_offered_the_control_channels_session(serve, split, monkeypatch):
    sessions, wrap = [], ssl.SSLContext.wrap_socket

    def spy(self, sock, **options):
        sessions.append(options.get("session"))
        return wrap(self, sock, **options)

    monkeypatch.setattr(ssl.SSLContext, "wrap_socket", spy)
    assert split(serve("ftps")).files == PIECES
    assert sessions[-1] is not None


@pytest.mark.parametrize("certificate", [{"issuer": trustme.CA()}, {"name": "other.example"}, None])
def test_a_server_that_is_not_verified_gets_no_login(serve, split, certificate):
    logins = []
    spy = {"ftp_USER": lambda self, line: logins.append(self.respond("530 No."))}
    url = serve("ftps", **certificate, **spy) if certificate else serve("ftp", **spy).replace("ftp:", "ftps:")
    ran = split(url)
    assert (ran.status, logins) == (1, [])
    assert ("not trusted" if certificate else "does not offer TLS") in ran.err


def test_a_refused_login_does_not_repeat_the_servers_words(serve, split):
    ran = split(with_password(serve("ftp", ftp_PASS=lambda self, line: self.respond(f"530 {line} is wrong."))))
    assert ran.status == 1
    assert ftp.PASSWORD_VARIABLE in ran.err


@pytest.mark.parametrize(
    "change",
    [
        ("in.txt", "absent.txt"),
        ("in.txt", "in.txt%0D%0ANOOP"),
        ("ann@", "ann:fake/word@"),
        ("ann@", "ann:fake#word@"),
        ("ann@", "ann:fake[word@"),
    ],
)
def test_a_wrong_url_is_wrong_usage(serve, split, change):
    assert split(serve("ftp").replace(*change)).status == 2


def test_a_server_that_is_down(split):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        ran = split(f"ftp://ann:fake@127.0.0.1:{unused.getsockname()[1]}/in.txt")
    assert ran.status == 1
    assert "Cannot read ftp://ann@127.0.0.1" in ran.err


@pytest.mark.parametrize("scheme", ["ftp", "ftps"])
@pytest.mark.parametrize("content", [b"a\n", b"x\r\ny\nz", b"a\r\nb\ncdef"])
def test_a_file_that_changes_during_the_read_fails_the_run(serve, split, home, scheme, content):
    def retrieve(self, file):
        (home / "in.txt").write_bytes(content)
        os.utime(file, (10**9, 10**9))
        FTPHandler.ftp_RETR(self, file)

    ran = split(serve(scheme, ftp_RETR=retrieve))
    assert (ran.status, ran.files, ran.outcome["detail-type"]) == (1, {}, "file.failed.v2")
    assert "changed while it was being read" in ran.err


def test_a_file_that_goes_after_it_is_found(serve, home):
    source = sources.find_source(serve("ftp"))
    (home / "in.txt").unlink()
    with pytest.raises(SourceError):
        list(sources.stream(source))


def test_a_short_transfer_that_claims_success_fails_the_run(serve, split):
    ran = split(serve("ftp", ftp_RETR=lambda self, file: self.push_dtp_data(b"a\r\n", cmd="RETR")))
    assert (ran.status, ran.files) == (1, {})
    assert "sent 3 of the 6 bytes" in ran.err


def test_without_dates_a_new_file_of_the_same_size_is_a_new_run(serve, split, home):
    url = serve("ftp", ftp_MDTM=lambda self, path: self.respond("502 No."))
    assert split(url).files == PIECES
    (home / "in.txt").write_bytes(b"x\r\ny\nz")
    assert "other content" in split(url).err
