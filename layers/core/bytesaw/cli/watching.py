"""Shows a batch as it goes: one file in full, or a line for each failure among many and the totals."""

import time
from contextlib import ExitStack
from typing import Self

import click

from bytesaw import sizes
from bytesaw.batch import Handled, Status, Summary, Watcher
from bytesaw.cli import deliver, report
from bytesaw.findings import and_more
from bytesaw.pipeline.local import runner


class Terminal(Watcher):
    def __init__(self, dest: str) -> None:
        self._dest = dest
        self._started = time.monotonic()
        self._bars = ExitStack()
        self._update: runner.Progress | None = None
        self._read = self._written = self._pieces = self._delivered = self._warned = self._otherwise = 0
        self._duplicates, self._first_duplicate = 0, ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._clear_bars()

    def waiting(self) -> None:
        report.waiting()

    def started(self) -> None:
        self._started = time.monotonic()

    def progress(self, step: str, done: int, total: int) -> None:
        self._update = self._update or self._bars.enter_context(report.progress())
        self._update(step, done, total)

    def notice(self, message: str) -> None:
        report.notice(message)

    def handled(self, file: Handled) -> None:
        if file.status is Status.FAILED:
            self._clear_bars()
            report.show_failure(file.name, _why_failed(file))
        if (result := file.result) and result.delivery:
            self._delivered += result.delivery.sent
        if result and result.manifest and not result.repeated:
            self._read += result.run.source.size
            self._written += result.manifest.output_bytes
            self._pieces += result.outcome.totals.pieces.announced
            self._warned += bool(result.outcome.warning_count)
            if result.outcome.duplicate_of:
                self._duplicates, self._first_duplicate = self._duplicates + 1, self._first_duplicate or file.name
        self._otherwise += file.had_other_settings

    def ran(self, summary: Summary) -> None:
        self._clear_bars()
        seconds = time.monotonic() - self._started
        deliver.show(list(summary.earlier))
        if summary.only:
            report.show(summary.only, self._dest, seconds)
        else:
            self._show_totals(summary, seconds)

    @report.unless_unread()
    def _show_totals(self, summary: Summary, seconds: float) -> None:
        counts = ", ".join(f"{count:,} {status.value}" for status, count in summary.counts.items() if count)
        click.echo(f"{sum(summary.counts.values()):,} file(s): {counts}." if counts else "No file was found.")
        if self._written:
            change = f"{sizes.show(self._read)} became {self._pieces:,} piece(s), {sizes.show(self._written)},"
            click.echo(f"{change} in {report.printable(self._dest)}, in {seconds:.1f} s.")
        if self._delivered:
            click.echo(f"Delivered: {self._delivered:,} file(s).")
        if self._duplicates:
            which = report.printable(self._first_duplicate) + " and others" * (self._duplicates > 1)
            click.echo(
                f"{self._duplicates:,} file(s) had duplicates: {which}. Pass --duplicates allow to take them again."
            )
        if self._otherwise:
            click.echo(
                f"{self._otherwise:,} file(s) were delivered under other settings. Name one alone to send it again."
            )
        if self._warned:
            click.echo(f"{self._warned:,} file(s) had warnings, which `bytesaw serve` shows.")
        if summary.counts[Status.CHANGING]:
            click.echo("What is still changing is left for the next time.")

    def _clear_bars(self) -> None:
        self._bars.close()
        self._update = None


def _why_failed(file: Handled) -> str:
    if file.error:
        return runner.why_failed(file.error)
    assert file.result is not None
    outcome = file.result.outcome
    more = and_more(outcome.fault_count)
    return "Failed earlier: " * (file.result.repeated and not file.result.delivery) + outcome.faults[0].message + more
