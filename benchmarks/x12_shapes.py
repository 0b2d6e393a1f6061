"""The X12 inputs: clean, odd, small and real. Each takes its size, and is made from the run's seed."""

import csv
import random
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import MB, Bench
from bytesaw import samples


@dataclass(frozen=True)
class Shape:
    title: str
    loop: str  # the segment that opens an item
    make: Callable[[int, int], Iterable[bytes]] | None = None  # from a size and a seed
    unit: str = "MB"
    base: "Shape | None" = None  # or else another shape's one transaction, with a pattern replaced
    change: tuple[bytes, bytes] = (b"", b"")
    has_guide: bool = True

    def file(self, bench: Bench, size: float) -> Path:
        amount = round(size * bench.scale * (MB if self.unit == "MB" else 1))
        name = f"{re.sub('[^a-z0-9]+', '-', self.title.lower())}-{amount}-{bench.seed}.edi"
        return bench.input(
            name, _in_production(self.make(amount, bench.seed)) if self.make else self._changed(bench, size)
        )

    def label(self, bench: Bench, size: float) -> str:
        return f"{self.title}, {size * bench.scale:,g} {self.unit}"

    def _changed(self, bench: Bench, size: float) -> Iterator[bytes]:
        assert self.base is not None
        body, _, trailer = re.sub(*self.change, self.base.file(bench, size).read_bytes()).rpartition(b"~SE*")
        yield body
        yield b"~SE*%d*%s" % (body.count(b"~"), trailer.partition(b"*")[2])


def _in_production(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Test data would be spared the search for duplicates."""
    chunks = iter(chunks)
    yield next(chunks).replace(b"*0*T*", b"*0*P*")
    yield from chunks


def _family(members: int, seed: int) -> Iterator[bytes]:
    chance = random.Random(seed)
    heading = ["BGN*00*E1*20260115*0930****4", "N1*P5*EMPLOYER*FI*310000002", "N1*IN*PLAN*FI*310000003"]
    family = (
        [
            "INS*N*19*030*XN*A" if number else "INS*Y*18*030*XN*A***FT",
            "REF*0F*S1",
            f"NM1*IL*1*LI*ANA****34*9{chance.randrange(10**8):08}",
            "HD*030**HLT",
            "DTP*348*D8*20250101",
        ]
        for number in range(members)
    )
    return samples.interchange("BE", "005010X220A1", [[heading, *family]], "834")


def _an_interchange_each(count: int, seed: int) -> Iterator[bytes]:
    envelope, _, rest = b"".join(_in_production(samples.orders(count, seed))).partition(b"ST*")
    for number, order in enumerate(re.findall(rb"ST\*850.*?~SE\*[^~]*~", b"ST*" + rest), 1):
        control = b"%09d" % number
        yield envelope.replace(b"000000001", control) + order + b"GE*1*1~IEA*1*%b~" % control


def from_corpus(corpus: Path) -> Shape:
    """The corpus's 837Ps of one release and spelling, drawn at random."""

    def make(count: int, seed: int) -> Iterator[bytes]:
        with (corpus / "index.tsv").open() as index:
            rows = [row for row in csv.DictReader(index, delimiter="\t") if row["envelope_ok"] == "yes"]
        paths = [corpus / row["file"] for row in rows if row["release"] == "005010X222A2"]
        texts = (re.sub("[\r\n]", "", path.read_text("latin-1")) for path in paths)
        bodies = [body.split("~") for text in texts for body in re.findall(r"~ST\*837[^~]*~(.*?)~SE\*", text)]
        drawn = random.Random(seed).choices(bodies, k=count)
        return samples.interchange("HC", "005010X222A2", ([body] for body in drawn), "837")

    return Shape("837Ps from the corpus", "CLM", make, "transactions")


INVENTORY = Shape("846", "LIN", samples.inventory)
CLAIMS = Shape("837P", "CLM", samples.claims)
CLEAN = (INVENTORY, CLAIMS)
ODD = (
    Shape("846, an unknown segment in every item", "LIN", base=INVENTORY, change=(rb"~QTY\*", b"~ZZZ*1*X~QTY*")),
    Shape("846, a misfit value in every item", "LIN", base=INVENTORY, change=(rb"~QTY\*33\*\d+", b"~QTY*33*N/A")),
    Shape("846, padded numbers", "LIN", base=INVENTORY, change=(rb"\*EA~", b"  *EA~")),
    Shape("A set with no guide", "LIN", base=INVENTORY, change=(rb"~ST\*846", b"~ST*893"), has_guide=False),
    Shape("837P, a missing element in every claim", "CLM", base=CLAIMS, change=(rb":B:1\*Y\*A", b":B:1**A")),
)
SMALL = (
    Shape("Small 850s", "PO1", samples.orders, "transactions"),
    Shape("One-claim 837Ps", "CLM", samples.single_claims, "transactions"),
)
FAMILY = Shape("834, one family", "INS", _family, "members")
INTERCHANGES = Shape("Small 850s, an interchange each", "PO1", _an_interchange_each, "transactions")
