"""The `bytesaw` command."""

import importlib
import os
import sys

import click

from bytesaw import __version__, jobs, kernel
from bytesaw.errors import UsageError, is_ordinary, is_out_of_room

# Each is a module here, loaded only when it is used.
_COMMANDS = ("run", "inspect", "verify", "deliver", "serve", "guides", "retry", "webhooks", "demo")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*jobs.names(), *_COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _COMMANDS:
            command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
            return command
        if cmd_name in jobs.names():
            from bytesaw.pipeline.local.workers import tune_memory

            tune_memory()  # before the rest is imported, which would set off the collector again and again
            from bytesaw.cli.running import job_command

            return job_command(cmd_name)
        return None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # as from `| head`, which click ends in silence
        except KeyboardInterrupt:
            click.echo("Interrupted. Run the same command again to go on.", err=True)
            ctx.exit(1)
        except Exception as error:
            if not is_ordinary(error):
                raise
            click.echo(f"Error: {_message(error)}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and is_out_of_room(error):
        return f"{error.strerror}. Make room, then run the same command again to go on."
    if isinstance(error, ChildProcessError):
        return f"{error.strerror}. Run the same command again to go on, perhaps with fewer --workers."
    return str(error)


def _version(context: click.Context, parameter: click.Parameter, asked: bool) -> None:
    if asked:
        click.echo(f"bytesaw {__version__} ({kernel.status()})")
        context.exit()


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: bytesaw fragment inventory.edi out/",
)
@click.option(
    "--version", is_flag=True, is_eager=True, expose_value=False, callback=_version, help="Show the version and exit."
)
def cli() -> None:
    """Cut very large business files into pieces that downstream systems can take."""


def _open_closed_streams() -> None:
    """Otherwise the next file to be opened would get a closed stream's number, and a message could land in a piece."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, stream := open(os.devnull, mode))  # noqa: PTH123, SIM115
            os.set_inheritable(stream.fileno(), True)


def main() -> None:
    _open_closed_streams()
    cli(sys.argv[1:], prog_name="bytesaw")
