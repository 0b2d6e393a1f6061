"""`bytesaw deliver`, and how late deliveries are shown."""

from pathlib import Path

import click
from msgspec.structs import replace

from bytesaw import stores
from bytesaw.cli import report
from bytesaw.delivery.destination import checked
from bytesaw.errors import UsageError
from bytesaw.names import HIDDEN_FOLDER
from bytesaw.pipeline.delivery_state import Recipient, recipients
from bytesaw.pipeline.local import event_file, owed
from bytesaw.stored import Destination
from bytesaw.stores import folder, lock
from bytesaw.stores.base import Store


@click.command("deliver", epilog="Example: bytesaw deliver out/")
@click.argument("dest")
@click.option("--events", type=click.Path(dir_okay=False), help="Write the events here, one a line.")
@click.option("--overwrite", is_flag=True, help="Replace files on the server, but never a newer run's.")
@click.option("--direct", is_flag=True, help="Deliver with no rename, for servers that allow none.")
@click.option(
    "--redirect", nargs=2, metavar="RUN URL", help="Deliver this run's pieces to another sftp, ftps or ftp URL."
)
@click.option("--forget", multiple=True, metavar="RUN", help="Give up what this run owes, and send nothing now.")
def command(
    dest: str,
    events: str | None,
    overwrite: bool,
    direct: bool,
    redirect: tuple[str, str] | None,
    forget: tuple[str, ...],
) -> None:
    """Send what earlier runs into DEST still owe to their servers, oldest first."""
    store = stores.open_store(dest)
    if isinstance(store, folder.FolderStore) and not Path(store.root, HIDDEN_FOLDER).is_dir():
        raise UsageError(f"{report.printable(dest)} holds no run. Give the DEST that a run wrote to.")
    if forget and (events or overwrite or direct or redirect):
        raise UsageError("--forget sends nothing, so it takes no other option.")
    with lock.exclusive(store, report.waiting):
        for run_id in forget:
            owed.give_up(store, run_id)
            click.echo(f"Run {run_id} will not be delivered.")
        if not forget:
            _change_destinations(store, redirect, overwrite, direct)
            with event_file.opened(events) as log, report.progress() as progress:
                show(owed.send(store, log.send if log else lambda events: None, progress))
        damaged, count = owed.unreadable(store), len(owed.owing_runs(store))
    with report.unless_unread():
        for run_id in damaged:
            problem = f"Run {run_id} may owe a delivery, but its records are damaged or missing."
            remedy = f"Run it again with --overwrite, or give it up with --forget {run_id}."
            click.secho(report.printable(f"{problem} {remedy}"), fg="red", err=True)
        count += len(damaged)
        click.echo(f"{count:,} run(s) still owe a delivery." if count else "Nothing is owed.")
    if count:
        raise click.exceptions.Exit(1)


def _change_destinations(store: Store, redirect: tuple[str, str] | None, overwrite: bool, direct: bool) -> None:
    owing = [each for run in owed.owing_runs(store) for each in recipients(store, run) if each.is_owed()]
    if redirect:
        _check_redirect(redirect[0], [each for each in owing if each.run.id == redirect[0]])
    for recipient in owing:
        new = recipient.destination
        if redirect and recipient.run.id == redirect[0] and recipient.takes_pieces:
            # A route's secrets never go to another server.
            new = Destination(url=redirect[1], done_file=new.done_file, direct=new.direct, overwrite=new.overwrite)
        new = checked(replace(new, overwrite=new.overwrite or overwrite, direct=new.direct or direct))
        if new != recipient.destination:
            owed.redirect(recipient, new)


def _check_redirect(run_id: str, owing: list[Recipient]) -> None:
    if not owing:
        raise owed.owes_nothing(run_id)
    if not any(each.takes_pieces for each in owing):
        remedy = f"Send them yourself, and then pass --forget {run_id}."
        raise UsageError(f"Run {run_id} owes only acknowledgments, and --redirect is for pieces. {remedy}")


@report.unless_unread()
def show(sent: list[owed.Sent]) -> None:
    for each in sent:
        run, delivery = each.run, each.delivery
        name = owed.label(run)
        report.show_faults(name, delivery.findings.faults, delivery.findings.fault_count)
        counts = f"{delivery.delivered:,} of {delivery.files:,} file(s)"
        click.echo(report.printable(f"Late delivery of {name}: {counts} delivered to {' and '.join(each.urls)}."))
        if delivery.findings.fault_count:
            click.echo(f"`bytesaw deliver DEST` tries again, and with `--forget {run.id}` gives this run up.")
