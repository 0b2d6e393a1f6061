"""How many examples and schedules the seeded tests try.

The counts in the tests are CI's, which sets BYTESAW_EFFORT=1. With 50 they are fifty times as many, and Hypothesis
draws new examples each time.
"""

import math
import os

EFFORT = float(os.environ.get("BYTESAW_EFFORT", "0.35"))


def scaled(count):
    return max(round(count * EFFORT), 1)


def stride(step=1):
    """For going through a fixed list of cases."""
    return math.ceil(step / EFFORT)
