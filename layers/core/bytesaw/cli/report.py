"""What a person sees: progress, warnings and faults on standard error, and the summary on standard output."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count as numbers
from typing import TYPE_CHECKING

import click

from bytesaw import jobs, sizes
from bytesaw.findings import Fault, Location, WarningCount
from bytesaw.pipeline.local.runner import Progress, Result
from bytesaw.stored import Delivery

if TYPE_CHECKING:
    from bytesaw.webhooks.local import Sending

SHOWN = 10


@contextmanager
def progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield lambda step, done, total: None
        return
    from rich import progress as bars  # slow to import
    from rich.console import Console

    columns = bars.TextColumn("{task.description:<11}"), bars.BarColumn(), bars.TaskProgressColumn()
    with bars.Progress(*columns, bars.TimeRemainingColumn(), console=Console(stderr=True), transient=True) as display:
        tasks: dict[str, bars.TaskID] = {}

        def update(step: str, done: int, total: int) -> None:
            if step not in tasks:
                tasks[step] = display.add_task(step)
            display.update(tasks[step], completed=done, total=total)

        yield update


@contextmanager
def counter(step: str, total: int) -> Iterator[Callable[[], None]]:
    done = numbers(1)
    with progress() as update:
        yield lambda: update(step, next(done), total)


@contextmanager
def unless_unread() -> Iterator[None]:
    """A reader that has left, as `| head` does, or a log that is full, changes neither the work nor the exit status."""
    try:
        yield
    except OSError:
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@unless_unread()
def waiting() -> None:
    click.echo("Waiting for another bytesaw command to finish with DEST.", err=True)


def notice(message: str) -> None:
    _complain("Note", message, "yellow")


@unless_unread()
def show(result: Result, dest: str, seconds: float) -> None:
    name, manifest = result.run.source.name, result.manifest
    show_warnings(name, list(manifest.findings.warnings.values()) if manifest else [])
    show_faults(name, result.outcome.faults, result.outcome.fault_count)
    if manifest is None:
        return
    for line in jobs.get(result.run.task.job).summary(manifest):
        click.echo(line)
    if answers := result.acknowledgments:
        more = f", and {len(answers) - 1:,} more" * (len(answers) > 1)
        click.echo(printable(f"The answer is {answers[0]}{more}."))
    if earlier := ", ".join(manifest.duplicate_of[:SHOWN]):
        click.echo(f"What is duplicate went out with run {earlier}. Pass --duplicates allow to take it again.")
    if result.repeated:
        click.echo("This run was already done, so no piece was written. Pass --overwrite to write them again.")
    elif manifest.output_bytes:
        change = f"{sizes.show(manifest.run.source.size)} became {sizes.show(manifest.output_bytes)}"
        click.echo(f"{change} in {printable(dest)}, in {seconds:.1f} s.")
    if result.delivery:
        _show_delivery(name, result.delivery, " and ".join(result.urls))


def _show_delivery(name: str, delivery: Delivery, url: str) -> None:
    earlier = delivery.delivered - delivery.sent
    note = f", {earlier:,} of them earlier" if earlier else ""
    click.echo(printable(f"Delivered: {delivery.delivered:,} of {delivery.files:,} file(s) to {url}{note}."))
    if delivery.findings.fault_count:
        click.echo("Once the cause is mended, the same command sends only what is missing.")


@unless_unread()
def show_webhooks(sendings: "list[Sending]", dest: str) -> None:
    for sending in sendings:
        if sending.failed:
            _complain(f"webhook {sending.destination}", f"{sending.failed:,} event(s) failed: {sending.reason}.", "red")
        accepted = sending.sent + sending.earlier
        note = f", {sending.earlier:,} of them earlier" if sending.earlier else ""
        click.echo(
            f"Webhook {sending.destination}: {accepted:,} of {accepted + sending.failed:,} event(s) accepted{note}."
        )
    if any(sending.failed for sending in sendings):
        click.echo(f"What failed is kept in {printable(dest)}. `bytesaw webhooks replay` sends it again.")


def show_warnings(name: str, warnings: list[WarningCount]) -> None:
    for warning in sorted(warnings, key=lambda warning: -warning.count)[:SHOWN]:
        shown = list(map(_location, warning.locations)) or [f"{byte:,}" for byte in warning.bytes]
        places = ", at byte " + "; ".join(shown) + "; ..." * (warning.count > len(shown)) if shown else ""
        _complain(name, f"warning: {warning.message} ({warning.count:,} time(s){places}).", "yellow")
    if len(warnings) > SHOWN:
        _complain(name, f"{len(warnings) - SHOWN} more kind(s) of warning are in the manifest.", "yellow")


def _location(location: Location) -> str:
    transaction = f" in transaction {location.control}" if location.transaction else ""
    return f"{location.byte:,}{transaction}" + (f", fragment {location.fragment}" if location.fragment >= 0 else "")


def show_failure(name: str, message: str) -> None:
    _complain(name, message, "red")


def show_faults(name: str, faults: list[Fault], count: int) -> None:
    for fault in faults[:SHOWN]:
        _complain(name, fault.message, "red")
    if count > SHOWN:
        _complain(name, f"{count - SHOWN:,} more fault(s).", "red")


def printable(text: str) -> str:
    """Names and identifiers come from files, and must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: ascii(found[0])[1:-1], text)


@unless_unread()
def _complain(name: str, message: str, colour: str) -> None:
    click.secho(printable(f"{name}: {message}"), fg=colour, err=True)
