"""Damaged input, and tests of it that cannot pass by refusing everything."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.effort import scaled


def fuzz(examples, *strategies, accepted):
    """Makes a test of a check that returns whether its input gave a result. At least the share `accepted` must."""
    enough = min(examples, round(10 / accepted))  # with fewer, the share would be down to chance

    def decorate(check):
        def test():
            results = []

            @settings(max_examples=max(scaled(examples), enough))
            @given(st.tuples(*strategies))
            def run(arguments):
                results.append(bool(check(*arguments)))

            run()
            assert sum(results) >= accepted * len(results), f"only {sum(results)} of {len(results)} gave a result"

        return test

    return decorate


@st.composite
def damaged(draw, seeds, scraps):
    """A seed with a few spans cut out, repeated, or replaced by scraps of the format."""
    data = draw(st.sampled_from(seeds))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        end = start + draw(st.sampled_from([0, 0, 1, 1, 3, 20]))
        other = draw(st.integers(0, len(data)))
        new = draw(st.sampled_from(scraps) | st.binary(max_size=2) | st.just(data[other : other + 30]))
        data = data[:start] + new + data[end:]
    return data
