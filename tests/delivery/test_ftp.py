"""Delivery to ftps:// and ftp://, against pyftpdlib on loopback."""

import asyncio
import os
import socket
from contextlib import ExitStack

import pytest
import trustme
from pyftpdlib.handlers import FTPHandler

from bytesaw.delivery import ftp
from bytesaw.delivery.remote import Denied
from bytesaw.pipeline.steps import delivering
from bytesaw.servers.ftp import Login
from tests.delivery.ftp_server import serving_ftp
from tests.delivery.servers import PASSWORD
from tests.delivery.test_deliver import ABC, everything, routed
from tests.delivery.test_odd_servers import LARGE, PIECES, sealed
from tests.support import DATA, bytesaw, run_job


@pytest.fixture
def serve(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("BYTESAW_FTP_PASSWORD", PASSWORD)

    def start(scheme="ftp", issuer=authority, name="127.0.0.1", **options):
        certificate = issuer.issue_cert(name) if scheme == "ftps" else None
        return stack.enter_context(serving_ftp(tmp_path / "server", certificate, **options))

    with ExitStack() as stack:
        yield start


def answer(reply):
    return lambda self, *arguments: self.respond(reply)


@pytest.mark.parametrize("direct", [(), ("--direct",)])
@pytest.mark.parametrize("scheme", ["ftp", "ftps"])
def test_pieces_arrive_once_and_the_event_names_the_protocol(serve, split, scheme, direct):
    partner = serve(scheme)
    options = "--deliver", partner.url("/in/{source}"), "--done-file", "done", *direct
    ran = split(ABC + LARGE, *options)
    assert (ran.status, partner.files("in/in.txt")) == (0, ran.files | {"done": b""})
    detail = ran.details("file.delivered")[0]
    assert detail["connection"] == {"connectionType": scheme.upper(), "connectionId": "127.0.0.1"}
    assert detail["delivery"]["url"] == partner.url("/in/in.txt/in.txt_1")
    partner.commands.clear()
    assert (split(None, *options).status, partner.commands) == (0, [])


@pytest.mark.parametrize(
    "server", [{}, {"rights": "eadfmw"}, {"ftp_SIZE": answer("502 No."), "ftp_MDTM": answer("502 No.")}]
)
def test_a_file_in_the_way_is_replaced_only_on_request(serve, split, server):
    partner = serve(**server)
    (partner.root / "in").mkdir()
    (partner.root / "in/in.txt_1").write_bytes(b"theirs")
    assert split("a\n", "--deliver", partner.url()).status == 1
    assert partner.files() == {"in.txt_1": b"theirs"}
    assert split(None, "--deliver", partner.url(), "--overwrite").status == 0
    assert partner.files() == {"in.txt_1": b"a\n"}


def test_a_shorter_run_removes_a_longer_ones_last_pieces(serve, split):
    partner = serve("ftps")
    split(ABC, "--deliver", partner.url())
    assert split("z\n", "--deliver", partner.url(), "--overwrite").status == 0
    assert partner.files() == {"in.txt_1": b"z\n"}


def test_what_is_owed_is_sent_by_deliver(serve, split, monkeypatch):
    partner = serve("ftps")
    monkeypatch.setenv("BYTESAW_FTP_PASSWORD", "wrong")
    ran = split(ABC, "--deliver", partner.url())
    assert (ran.status, partner.commands.count("PASS wrong")) == (1, 1)
    monkeypatch.setenv("BYTESAW_FTP_PASSWORD", PASSWORD)
    bytesaw("deliver", ran.dest)
    assert partner.files() == PIECES


def test_acknowledgments_go_with_a_typed_password_that_is_kept_nowhere(serve, tmp_path, monkeypatch):
    partner = serve("ftps")
    monkeypatch.delenv("BYTESAW_FTP_PASSWORD")
    url = partner.url().replace("@", ":s3cret%2FPa55@")
    ran = run_job("fragment", DATA / "cases/x12/837i.edi", tmp_path / "out", "--ack", "--ack-deliver", url)
    [acknowledgment] = partner.files().values()
    assert b"ST*999*" in acknowledgment
    assert "Pa55" not in everything(ran)


@pytest.mark.parametrize("setting", [{"host_key": "ssh-ed25519 AAAA"}, {"url": "ftp://edi:pw@127.0.0.1/in"}])
def test_a_route_has_no_ssh_settings_and_no_password(serve, tmp_path, setting):
    partner = serve()
    assert (routed(tmp_path, {"url": partner.url()} | setting).status, partner.commands) == (2, [])


@pytest.mark.parametrize(
    ("server", "words"),
    [
        ({"scheme": "ftps", "issuer": trustme.CA()}, "is not trusted"),
        ({"scheme": "ftps", "name": "other.example"}, "is not trusted"),
        ({"scheme": "ftp"}, "does not offer TLS"),
        ({"scheme": "ftps", "ftp_PROT": answer("536 No.")}, "does not offer TLS for files"),
    ],
)
def test_ftps_sends_nothing_without_trusted_tls(serve, split, server, words):
    partner = serve(**server)
    partner.scheme = "ftps"
    ran = split(ABC, "--deliver", partner.url())
    assert (ran.status, list(partner.root.iterdir())) == (1, [])
    assert words in ran.err
    assert (f"PASS {PASSWORD}" in partner.commands) == ("ftp_PROT" in server)


def test_a_line_end_in_a_name_is_never_a_command(serve, split, tmp_path):
    partner = serve()
    assert split(ABC, "--deliver", partner.url("/in%0D%0AMKD%20x")).status == 2
    (source := tmp_path / "a\r\nMKD x").write_text(ABC)
    ran = run_job(
        "split", source, tmp_path / "other", "--name", "p{number}", "--deliver", partner.url("/{source}"), records=1
    )
    assert (ran.status, len(partner.files(""))) == (0, 3)
    assert "MKD x" not in partner.commands
    with pytest.raises(Denied, match="control character"):
        asyncio.run(remove(partner, "a\nMKD x"))


async def remove(partner, name):
    server = await ftp.connect(Login(False, "127.0.0.1", partner.port, "edi"))
    try:
        await server.remove(name)
    finally:
        await server.close()


def test_a_passive_reply_cannot_name_another_host(serve, split, monkeypatch):
    partner, connect = serve(masquerade_address="127.0.0.2"), socket.create_connection

    def only_to_the_server(address, *arguments, **options):
        assert address[0] == "127.0.0.1"
        return connect(address, *arguments, **options)

    monkeypatch.setattr(socket, "create_connection", only_to_the_server)
    assert (split(ABC, "--deliver", partner.url()).status, partner.files()) == (0, PIECES)


def test_an_upload_that_the_server_cut_short_is_not_delivered(serve, split):
    partner = serve(on_file_received=lambda self, path: os.truncate(path, 0))
    ran = split(ABC, "--deliver", partner.url())
    assert (ran.status, partner.files()) == (1, {})
    assert "kept 0 of 2 bytes" in ran.err


@pytest.mark.parametrize("append", [FTPHandler.ftp_APPE, answer("502 No."), FTPHandler.ftp_STOR])
def test_a_step_with_no_time_goes_on_inside_a_piece_or_starts_it_over(serve, tmp_path, append):
    partner = serve(ftp_APPE=append)
    store, run = sealed(partner, tmp_path)
    assert any(delivering.deliver(store, run, list, lambda: True) for _ in range(20))
    assert partner.files() == PIECES | {"in.txt_4": LARGE.encode()}
    assert any(command.startswith("APPE") for command in partner.commands)
