import os
from contextlib import suppress
from pathlib import Path

import click

from bytesaw import stores
from bytesaw.cli.report import printable
from bytesaw.errors import UsageError
from bytesaw.pipeline import layout

_PORT = 8846


@click.command("serve", epilog="Example: bytesaw serve out/ --port 8080")
@click.argument("dest")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=_PORT, metavar="N", help=f"0 picks one.  [default: {_PORT}]"
)
@click.option("--no-key", is_flag=True, help="Let anyone with an account on this machine read DEST and its sources.")
def command(dest: str, port: int, no_key: bool) -> None:
    """Serve the console and the API for what is in DEST, to this machine only.

    Requests need a key: BYTESAW_API_KEY, or else a new one, which is in the address that is printed.
    """
    from bytesaw.api import access
    from bytesaw.api.server import Server  # slow to import

    given = None if no_key else _given_key()
    made = None if no_key or given else access.new_key()
    store = stores.open_store(dest)
    if "://" not in dest and not Path(dest).is_dir():
        raise UsageError(
            f"{printable(dest)} is not a folder. Give the DEST that a command such as `fragment` wrote to."
        )
    is_empty = next(store.keys(layout.STARTED), None) is None  # and a bucket that cannot be read says so now
    try:
        server = Server(store, port, given or made)
    except OSError as error:
        raise UsageError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None
    with server, suppress(KeyboardInterrupt):
        # A browser never sends what follows the #. A key of the user's own stays out of terminals and logs.
        click.echo(f"Serving {printable(dest)} at {server.url}" + (f"#key={made}" if made else ""))
        if given:
            click.echo("The key is the one in BYTESAW_API_KEY.", err=True)
        click.echo("It has no runs yet. " * is_empty + "Press Ctrl-C to stop.", err=True)
        server.serve_forever()


def _given_key() -> str:
    key = os.environ.get("BYTESAW_API_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError("BYTESAW_API_KEY goes in a header, so it must be printable ASCII. Change it, or unset it.")
    return key
