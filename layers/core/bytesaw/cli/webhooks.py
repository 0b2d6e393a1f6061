"""`bytesaw webhooks`: what failed, in a DEST or in a stack's error queue."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bytesaw import settings, stores
from bytesaw.cli import report
from bytesaw.errors import UsageError
from bytesaw.pipeline import layout
from bytesaw.stored import encode
from bytesaw.stores import lock
from bytesaw.webhooks.message import UNHANDLED, Message
from bytesaw.webhooks.outbox import Outbox

if TYPE_CHECKING:
    from bytesaw.aws.queues import ErrorQueue

_dest = click.argument("dest", required=False)
_stack = click.option("--stack", metavar="NAME", help="Use this stack's error queue instead of a DEST.")
_name = click.option("--name", metavar="WEBHOOK", help="Only this webhook's events.")


@click.group("webhooks", epilog="Example: bytesaw webhooks list out/")
def command() -> None:
    """List and replay the webhooks that failed."""


@command.command("list", epilog="Example: bytesaw webhooks list --stack bytesaw")
@_dest
@_stack
@_name
@click.option("--json", "as_json", is_flag=True, help="One object a line, with the whole event.")
def list_failed(dest: str | None, stack: str | None, name: str | None, as_json: bool) -> None:
    """List the events that a receiver has not accepted, and why."""
    count = 0
    for message in _open(dest, stack).failed(name):
        click.echo(encode(message) if as_json else _line(message))
        count += 1
    click.echo(f"{count:,} failed event(s).", err=as_json)


@command.command(epilog="Example: bytesaw webhooks replay out/ --config bytesaw.yaml")
@_dest
@_stack
@_name
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The settings, for a DEST.  [default: bytesaw.yaml]",
)
def replay(dest: str | None, stack: str | None, name: str | None, config: Path | None) -> None:
    """Send the failed events again, with today's URLs and secrets."""
    if stack and config:
        raise UsageError("--config is for a DEST. A stack uses the settings in its bucket.")
    kept = _open(dest, stack)
    if isinstance(kept, Outbox):
        with lock.exclusive(kept.store, report.waiting):
            _replay_here(kept, str(dest), name, config or Path("bytesaw.yaml"))
    else:
        click.echo(f"{kept.replay(name):,} event(s) queued again. Any that fail will return to the error queue.")


def _replay_here(outbox: Outbox, dest: str, name: str | None, config: Path) -> None:
    from bytesaw.webhooks import local  # slow to import

    waiting = Counter(str(message.destination) for message in outbox.failed(name))
    if not waiting:
        click.echo("0 failed event(s).")
        return
    webhooks = {each.name: each for each in settings.load_webhooks(config) if each.name in waiting}
    with report.counter("Sending", waiting.total()) as advance:
        sendings = local.deliver(outbox, {each: outbox.failed(each.name) for each in webhooks.values()}, advance)
    for gone in sorted(waiting.keys() - webhooks.keys()):
        sendings.append(local.Sending(gone, failed=waiting[gone], reason=f"{config} has no webhook of this name"))
    report.show_webhooks(sendings, dest)
    if any(sending.failed for sending in sendings):
        raise click.exceptions.Exit(1)


def _open(dest: str | None, stack: str | None) -> "Outbox | ErrorQueue":
    if stack and not dest:
        from bytesaw.aws.queues import ErrorQueue  # slow to import

        return ErrorQueue.of_stack(stack)
    if stack or not dest:
        raise UsageError("Give either a DEST or --stack NAME.")
    store = stores.open_store(dest)
    if next(store.keys(layout.INDEX), None) is None:
        raise UsageError(f"{dest} holds no run. Give the DEST that `bytesaw run` wrote to.")
    outbox = Outbox(store)
    if dest.startswith("s3://") and next(outbox.failed(), None) is None:
        click.echo("If this is a stack's output bucket, its failures are in its error queue: use --stack.", err=True)
    return outbox


def _line(message: Message) -> str:
    event = message.event
    # With no reason, it was put there by SQS or EventBridge, not by the sender.
    reason = message.reason or UNHANDLED
    columns = message.failed_at or event["time"], message.destination or "-", event["detail-type"], message.key
    return report.printable("  ".join([*columns, f"{message.attempts} attempt(s)", reason]))
