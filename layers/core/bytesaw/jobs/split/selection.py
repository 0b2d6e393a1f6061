"""Which records a run keeps."""

from operator import not_

from bytesaw.flat.dialect import Dialect
from bytesaw.flat.record_types import Matcher
from bytesaw.flat.records import RecordBlock
from bytesaw.jobs.split.options import Options, listed


class Filter:
    def __init__(self, options: Options, dialect: Dialect) -> None:
        types = options.preserve or options.omit
        self._matches = Matcher(listed(types), options.type_at, dialect) if types else None
        self._omits = bool(options.omit)

    def __call__(self, block: RecordBlock) -> list[bool]:
        """For each record, whether it is kept."""
        if self._matches is None:
            return [True] * len(block.records)
        return list(map(not_, self._matches(block))) if self._omits else self._matches(block)
