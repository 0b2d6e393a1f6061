"""All that the scan knows at an offset. A checkpoint is this, encoded."""

from msgspec import Raw, Struct, field

from bytesaw.jobs.fragment.plan import Loose
from bytesaw.jobs.fragment.scan.ranges import OpenRange
from bytesaw.jobs.fragment.scan.transactions import OpenTransaction
from bytesaw.stored import NOTHING
from bytesaw.x12.syntax import bare
from bytesaw.x12.syntax.envelopes import Nesting
from bytesaw.x12.syntax.isa import Delimiters


class ScanState(Struct):
    offset: int = 0
    delimiters: Delimiters | None = None
    nesting: Nesting = field(default_factory=Nesting)
    open: OpenTransaction | None = None
    loose: Loose | None = None
    skipping: bool = False  # through a transaction that is outside any group
    seen_isa: bool = False  # or the first segment of a source that may go without
    search: bare.DelimiterSearch | None = None
    unused: set[str] = set()  # options that the command line gave, and that no transaction has had a use for
    headers: list[tuple[int, int]] = []  # where the open ISA and GS are
    planner: Raw = NOTHING
    range: OpenRange = field(default_factory=OpenRange)
