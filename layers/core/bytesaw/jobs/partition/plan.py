"""What the scan tells process and merge."""

from msgspec import Struct

from bytesaw.flat.shape import Shape


class RangeDetail(Struct, frozen=True):
    start: int  # of the first row, which in the first range comes after the header
    line: int
    key: tuple[str, ...] = ()  # to carry down into the first row


class BucketedShape(Shape, frozen=True, kw_only=True):
    buckets: int = 0  # how many the keys are spread over, which is known when the scan ends
    end: int | None = None  # of the rows, if a footer follows them
    footer: int = 0  # how many lines at `end` look like a footer, where the options do not say
    last_row: int | None = None  # where it starts

    def rows_end(self, size: int) -> int:
        return size if self.end is None else self.end
