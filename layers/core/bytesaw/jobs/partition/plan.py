"""What the scan tells process and merge."""

from msgspec import Struct

from bytesaw.flat.shape import Shape


class RangeDetail(Struct, frozen=True):
    start: int  # of the first row, which in the first range comes after the header
    line: int


class BucketedShape(Shape, frozen=True, kw_only=True):
    buckets: int = 0  # how many the keys are spread over, which is known when the scan ends
