"""Where a table's rows end. Only the end of the source is read, and it is read by lines."""

from bytesaw import limits
from bytesaw.flat import edges
from bytesaw.flat.blanks import BLANK
from bytesaw.flat.boundaries import Block, Boundaries
from bytesaw.flat.shape import Shape, Unusable, sample_rows
from bytesaw.reader import Reader

_TAIL = limits.MB
_SUSPECTS = 10  # lines at the end


def last_lines(source: Reader, shape: Shape, encoding: str, count: int) -> list[Block]:
    """Up to `count` lines that hold anything, from the last upwards."""
    start = max(shape.start, source.size - _TAIL)
    lines = source.read(start, source.size).splitlines(keepends=True)
    found, end = list[Block](), source.size
    for line in reversed(lines if start == shape.start else lines[1:]):
        end -= len(line)
        if line.decode(encoding, "replace").replace(shape.delimiter or " ", "").strip(BLANK + '"'):
            found.append(Block(end, line))
            if len(found) == count:
                break
    return found


def skipped(source: Reader, shape: Shape, encoding: str, count: int) -> int:
    """Where the last `count` lines start."""
    lines = last_lines(source, shape, encoding, count)
    if len(lines) < count:
        where = "" if source.size - shape.start <= _TAIL else f" in the last {_TAIL // limits.MB} MB"
        raise Unusable(f"--skip-footer is {count:,}, but there are only {len(lines):,} row(s){where}.", shape.line)
    return lines[-1].start


def suspected(source: Reader, shape: Shape, encoding: str) -> list[Block]:
    """The lines from the first that looks like a footer to the end, if no ordinary row follows it."""
    syntax = shape.syntax
    if syntax is None:
        return []
    head = Block(shape.start, source.read(shape.start, shape.start + limits.MB))
    first = list(sample_rows(head, syntax, encoding, head.end == source.size))
    lines, count = last_lines(source, shape, encoding, _SUSPECTS), 0
    for number, line in enumerate(lines, 1):
        found = Boundaries(syntax, encoding).find(line.data, 0, 0, final=True)
        if not found or found[1] is not None or (syntax.quote and line.data.count(syntax.quote.encode()) % 2):
            break  # it may be part of a quoted field
        row = [cell.strip(BLANK) for cell in next(syntax.rows(line.data.decode(encoding, "replace")))]
        above = [cells for record, cells in first if record.start < line.start and not shape.is_header(cells)]
        sample = edges.Sample(above, shape.width, shape.key, is_whole=bool(first) and first[-1][0].end > line.start)
        if shape.is_header(row) or not above:
            break
        if sample.is_footer(row):
            count = number
        elif sample.is_ordinary(row):
            break
    return lines[:count][::-1]
