from contextlib import suppress
from pathlib import Path

import click

from bytesaw import storage
from bytesaw.cli.report import printable
from bytesaw.errors import UsageError
from bytesaw.pipeline import layout

_PORT = 8846


@click.command("serve", epilog="Example: bytesaw serve out/ --port 8080")
@click.argument("dest")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=_PORT, metavar="N", help=f"0 picks one.  [default: {_PORT}]"
)
def command(dest: str, port: int) -> None:
    """Serve the console and the API for what is in DEST, to this machine only."""
    from bytesaw.api.server import Server  # slow to import

    store = storage.open_store(dest)
    if "://" not in dest and not Path(dest).is_dir():
        raise UsageError(
            f"{printable(dest)} is not a folder. Give the DEST that a command such as `fragment` wrote to."
        )
    is_empty = next(store.keys(layout.STARTED), None) is None  # and a bucket that cannot be read says so now
    try:
        server = Server(store, port)
    except OSError as error:
        raise UsageError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None
    with server, suppress(KeyboardInterrupt):
        click.echo(f"Serving {printable(dest)} at {server.url}")
        click.echo("It has no runs yet. " * is_empty + "Press Ctrl-C to stop.", err=True)
        server.serve_forever()
