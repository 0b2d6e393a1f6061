"""An FTP or FTPS server on loopback, in a thread. Keyword arguments become attributes of pyftpdlib's handler."""

import contextlib
import threading

from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler, TLS_FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer

from tests.delivery.servers import PASSWORD, Partner


class FtpPartner(Partner):
    scheme = "ftp"

    def url(self, folder="/in"):
        return f"{self.scheme}://edi@127.0.0.1:{self.port}{folder}"


@contextlib.contextmanager
def serving_ftp(root, certificate=None, rights="elradfmw", login=("edi", PASSWORD), anonymous=False, **attributes):
    root.mkdir(exist_ok=True)
    partner, users = FtpPartner(root), DummyAuthorizer()
    users.add_user(*login, str(root), perm=rights)
    if anonymous:
        users.add_anonymous(str(root))
    partner.commands = []

    def hear(self, line, verb, argument):
        partner.commands.append(line)
        FTPHandler.pre_process_command(self, line, verb, argument)

    def count(self, user):
        partner.logins += 1

    attributes |= {"authorizer": users, "auth_failed_timeout": 0.001, "pre_process_command": hear, "on_login": count}
    if certificate:
        certificate.private_key_and_cert_chain_pem.write_to_path(pem := root.with_suffix(".pem"))
        attributes |= {"certfile": str(pem), "ssl_context": None}
        attributes = {"tls_control_required": True, "tls_data_required": True} | attributes
        partner.scheme = "ftps"
    handler = type("Handler", (TLS_FTPHandler if certificate else FTPHandler,), attributes)
    server, stop = FTPServer(("127.0.0.1", 0), handler, ioloop=IOLoop()), threading.Event()
    partner.port = server.address[1]

    def loop():
        while not stop.is_set():
            server.ioloop.loop(timeout=0.01, blocking=False)
        server.close_all()

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield partner
    finally:
        stop.set()
        thread.join()
