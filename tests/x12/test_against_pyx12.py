"""`--validate` beside pyx12's x12valid, on the health care corpus and on seeded damage to it.

BYTESAW_ORACLE_ROUNDS=N takes every transaction, with N kinds of damage to each. The default is a sample.
"""

import csv
import functools
import io
import json
import logging
import os
import random
import re
from collections import Counter
from dataclasses import dataclass, replace

import pytest
from pyx12 import map_if, params, x12n_document

ROUNDS = int(os.environ.get("BYTESAW_ORACLE_ROUNDS", "0"))
SAMPLE = 34
# The conventions that x12valid has a map for.
CONVENTIONS = re.compile("004010X(061|09[1-8])A1|005010X(214|218|22[012]A1|223A2|231A1)")


@dataclass(frozen=True)
class Transaction:
    name: str
    isa: str
    gs: str
    segments: list  # from ST up to SE

    def text(self):
        """In an interchange of its own, whose trailers agree."""
        mark, end = self.isa[3], self.isa[105]
        trailers = [
            ("SE", str(len(self.segments) + 1), self.segments[0].split(mark)[2]),
            ("GE", "1", self.gs.split(mark)[6]),
            ("IEA", "1", self.isa.split(mark)[13]),
        ]
        return self.isa + end.join([self.gs, *self.segments, *map(mark.join, trailers), ""])


def transactions(corpus):
    with (corpus / "index.tsv").open(encoding="utf-8") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    for row in rows:
        if row["format"] != "x12" or row["envelope_ok"] != "yes" or not CONVENTIONS.search(row["release"]):
            continue
        text = (corpus / row["file"]).read_text("latin-1")
        isa = text[:106]
        if not isa.startswith("ISA") or isa[103] != isa[3]:
            continue  # x12valid reads only an ISA of the standard's width
        for segment in filter(None, (re.sub("[\r\n]", "", each).lstrip() for each in text[106:].split(isa[105]))):
            segment_id = segment.split(isa[3])[0]
            if segment_id == "GS":
                gs = segment
            elif segment_id == "ST":
                segments = [segment]
            elif segment_id == "SE" and CONVENTIONS.fullmatch(gs.split(isa[3])[8]):
                yield Transaction(row["file"], isa, gs, segments)
            elif segment_id not in ("SE", "GE", "IEA", "ISA", "TA1"):
                segments.append(segment)


def damaged(transaction, chance):
    segments, mark = transaction.segments.copy(), transaction.isa[3]
    index = chance.randrange(1, len(segments))
    row = segments[index].split(mark)
    position = chance.randrange(1, len(row))
    before, value, after = row[:position], row[position], row[position + 1 :]
    ways = {
        "lost": [],
        "twice": [row, row],
        "stranger": [row, ["ZZZ", "1"]],
        "emptied": [[*before, "", *after]],
        "lengthened": [[*before, value + "9" * 90, *after]],
        "shortened": [[*before, value[:1], *after]],
        "replaced": [[*before, "QZ", *after]],
        "extended": [[*row, "X"]],
    }
    way = chance.choice(sorted(ways))
    segments[index : index + 1] = [mark.join(each).rstrip(mark) for each in ways[way]]
    return replace(transaction, name=f"{transaction.name}: {row[0]}{position:02} {way}", segments=segments)


@pytest.fixture
def x12valid(monkeypatch):
    """Its verdict, or None where it crashes."""
    maps, load = {}, map_if.load_map_file

    def load_once(name, *more):
        if name not in maps:
            maps[name] = load(name, *more)
        return maps[name]

    def accepts(text):
        try:
            return x12n_document.x12n_document(params.params(), io.StringIO(text), None, None)
        except Exception:
            return None

    monkeypatch.setattr(map_if, "load_map_file", load_once)
    logging.disable(logging.CRITICAL)
    yield functools.cache(accepts)
    logging.disable(logging.NOTSET)


def reasons(ran):
    """Why items were rejected or, if none was, why the transaction was held back."""
    lines = [line for name, text in ran.files.items() if "/rejected-" in name for line in text.splitlines()]
    errors = [error for line in lines for error in json.loads(line)["errors"]] or ran.outcome["detail"]["errors"]
    return {error["message"] for error in errors}


def test_validate_and_x12valid_agree_on_nearly_all_transactions(fragment, shared, x12valid):
    chance = random.Random(14)
    corpus = list(transactions(shared / "corpus"))
    if not ROUNDS:
        corpus = chance.sample(corpus, SAMPLE)
    # Damage to what is already invalid would agree for nothing.
    sound = [each for each in corpus if x12valid(each.text())]
    cases = corpus + [damaged(each, chance) for each in sound for _ in range(ROUNDS or 2)]
    verdicts, unbalanced = Counter(), 0
    for case in cases:
        if (theirs := x12valid(case.text())) is None:
            print(f"x12valid crashes on {case.name}")
            continue
        ran = fragment(case.text().encode("latin-1"), "--validate")
        assert ran.status in (0, 1), ran.err
        verdicts[ran.status == 0, theirs] += 1
        if theirs and ran.status:
            why = reasons(ran)
            unbalanced += all("does not equal the sum" in each for each in why)
            print(f"Only x12valid accepts {case.name}: {sorted(why)}")
        elif not theirs and not ran.status:
            print(f"Only --validate accepts {case.name}")
    accepted, refused, total = verdicts[True, True], verdicts[False, False], verdicts.total()
    print(f"Of {total}, both accept {accepted} and both refuse {refused}. In {unbalanced}, only money is wrong.")
    assert min(accepted, refused) >= total / 5
    # x12valid adds up no money, so it has no verdict on that.
    assert accepted + refused >= 0.97 * (total - unbalanced)
