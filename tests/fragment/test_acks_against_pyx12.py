"""Acknowledgments are read back, and set beside pyx12's on seeded damage.

BYTESAW_ORACLE_ROUNDS=N takes every file, and N kinds of damage to each transaction. The default is a sample.
"""

import io
import random
import re
from collections import Counter

from pyx12 import params, x12n_document

from tests.fragment.test_acks import X12, acks
from tests.fragment.test_corpus import index
from tests.x12.test_against_pyx12 import ROUNDS, damaged, transactions, x12valid  # noqa: F401

SAMPLE = 20
# An answer must repeat their invalid GS06, ST02 and ISA06, or the sender could not match it.
INVALID_IDS = {"bad-header.edi", "x12.850.issue135.edi", "X091A1_HP835_Health_Care_Claim_Payment_Advice__case__1.edi"}


def rows(text):
    return [segment.strip().split(text[3]) for segment in text.split(text[105])]


def test_acknowledgments_are_read_back_clean(fragment, shared, x12valid):  # noqa: F811
    sources = [shared / "corpus" / row["file"] for row in index(shared)] + sorted(X12.glob("*.edi"))
    read, mapped, unclean = 0, 0, []
    for source in sources if ROUNDS else random.Random(15).sample(sources, SAMPLE):
        for data in acks(fragment(source, "--ack", "--validate")).values():
            read += 1
            back, text = fragment(data, "--validate", "--strict"), data.decode("latin-1")
            if back.status:
                unclean.append((source.name, back.outcome["detail"]["errors"][0]["message"]))
            # Its maps of the 997 and 999 take only health care groups, and it has no 997 for 5010.
            if re.search(r"00401.*\W004010\W+ST\W997\W0001\W+AK1\W(H.|BE)|ST\W999", text, re.DOTALL):
                mapped += 1
                if not x12valid(text):
                    unclean.append((source.name, "x12valid"))
    print(f"{read} were read back, {mapped} of them by x12valid too.", *unclean, sep="\n")
    assert {name for name, _ in unclean} <= INVALID_IDS
    assert mapped


def told(text):
    """Whether it accepts, and the positions of the segments in error."""
    accepts = all(row[1] == "A" for row in rows(text) if row[0] in ("AK5", "IK5"))
    return accepts, {int(row[2]) for row in rows(text) if row[0] in ("AK3", "IK3")}


def test_verdicts_and_positions_agree_with_pyx12s_on_nearly_all_damage(fragment, shared, x12valid):  # noqa: F811
    chance, corpus = random.Random(15), [each for each in transactions(shared / "corpus") if "FA" not in each.gs[:6]]
    tally = Counter()
    for each in corpus if ROUNDS else chance.sample(corpus, SAMPLE):
        if not x12valid(each.text()) or fragment(each.text().encode("latin-1"), "--validate").status:
            continue
        for case in (damaged(each, chance) for _ in range(ROUNDS or 6)):
            if x12valid(case.text()) is None:
                continue
            x12n_document.x12n_document(params.params(), io.StringIO(case.text()), written := io.StringIO(), None)
            if "IEA*" not in written.getvalue():
                continue  # it gives up on a 5010 transaction with no ST03
            (data,) = acks(fragment(case.text().encode("latin-1"), "--ack", "--validate")).values()
            ours, theirs = told(data.decode("latin-1")), told(written.getvalue())
            tally.update(cases=1, verdicts=ours[0] == theirs[0], positions=ours == theirs)
            if ours != theirs:
                print(f"{case.name}: ours {ours}, pyx12's {theirs}")
    print(dict(tally))
    assert tally["cases"] >= 10
    assert tally["verdicts"] >= 0.9 * tally["cases"]
    assert tally["positions"] >= 0.75 * tally["cases"]
