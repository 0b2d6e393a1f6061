"""Sets what a trailer states against the records that came before it."""

from decimal import Context, Decimal
from operator import add

from bytesaw.findings import Fault, Findings
from bytesaw.flat.layout import Check, Layout
from bytesaw.jobs.partition.orders.plan import Scope, Totals, Trailer

EXACT = Context(prec=3_000)  # more digits than any sum of typed values has


def checks_of(layout: Layout, scope: Scope) -> list[tuple[str, Check]]:
    """Each check of the scope with its trailer's type, in the order of `Totals.values`."""
    return [(code, check) for code, each in layout.records.items() if each.closes == scope for check in each.checks]


class Audit:
    """Follows one order after another, or the file. Use it in the decimal context EXACT."""

    def __init__(self, layout: Layout, scope: Scope, findings: Findings) -> None:
        self._scope, self._findings = scope, findings
        self._counted_in = layout.counted_in
        self._checks = checks_of(layout, scope)
        self.trailers = [code for code, record in layout.records.items() if record.closes == scope]
        self.open: Totals | None = None

    def add(self, totals: Totals) -> None:
        if self.open is None:
            self.open = totals
        else:
            self.open.values = list(map(add, self.open.values, totals.values))
            self.open.has_bad_record |= totals.has_bad_record

    def close(self, trailer: Trailer) -> None:
        totals, self.open = self.open, None
        if totals is None or trailer.stated is None or not self._checks:
            return
        if totals.has_bad_record:
            if self._scope == "file":
                message = "The file's totals were not checked, because a record was rejected."
                self._findings.warn("UNCHECKED_TOTALS", message, trailer.byte)
            return
        own = (pair for pair in zip(self._checks, totals.values, strict=True) if pair[0][0] == trailer.code)
        for ((_, check), total), stated in zip(own, trailer.stated, strict=True):
            if stated != (Decimal(total) % 10**check.digits if check.digits else total):
                what = f"the sum of {check.sum} in" if check.sum else "the count of"
                self._fault(
                    trailer,
                    f"{check.column} is not {what} the {self._scope}'s records of type {' and '.join(check.of)}",
                )

    def end(self) -> None:
        """No more records belong to what is open."""
        if self.open and self.trailers:
            types = " or ".join(self.trailers)
            self._fault(self.open, f"the {self._scope} that starts here has no closing record of type {types}")
        self.open = None

    def _fault(self, note: Totals | Trailer, problem: str) -> None:
        message = f"{self._counted_in} {note.line:,}: {problem}. Ask the sender for a whole file, or check the layout."
        self._findings.fault(Fault("FAILED_TO_PARSE", message, note.byte))
