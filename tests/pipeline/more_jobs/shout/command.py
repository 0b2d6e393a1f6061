import click

from .job import Options


@click.command("shout", epilog="Example: bytesaw shout in.txt out/ --mark '?'")
@click.argument("source")
@click.argument("dest")
@click.option("--mark", default="!", help="Ends every piece.")
def command(mark):
    """Write each 4 bytes in capitals."""
    return Options(mark)
