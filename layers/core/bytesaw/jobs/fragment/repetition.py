"""Notices a batch size so small that the output is mostly what each fragment says again.

A fragment is judged on its own, so the warnings do not depend on where ranges begin.
"""

from bytesaw import limits
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar.spans import Fragment, Span

_TIMES = 4  # what is repeated, against what is new
_WORTH_SAYING = limits.MB  # of repeated bytes, if each fragment so far was like this one


def advice(fragment: Fragment, repeated: list[Span], batch_size: int) -> Finding | None:
    """Names the least power of ten at which the items would outweigh the repeated spans."""
    again = _size(repeated)
    # A short fragment, such as the last, says nothing of the batch size.
    if again * fragment.index < _WORTH_SAYING or fragment.items < batch_size:
        return None
    new = _size(fragment.body)
    if again < _TIMES * new:
        return None
    better = 10 ** len(str(again * fragment.items // new))
    return Finding(Kind.REPEATED_ANCESTORS, fragment.body[0].start, fragment.body[0].position, subject=str(better))


def _size(spans: list[Span]) -> int:
    return sum(span.end - span.start for span in spans)
