"""Times in a query, as places in the index of runs, where the latest sorts first."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

from bytesaw.api.problems import bad_request

PLACE = "[0-9]{17}"
EARLIEST = "9" * 17


def place_of(moment: datetime) -> str:
    """The first part of `layout.parse_started` for a run that started then."""
    digits = re.sub(r"\D", "", moment.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="milliseconds"))
    return f"{int(EARLIEST) - int(digits):017}"


def asked(query: Mapping[str, str], name: str) -> str | None:
    if not (text := query.get(name)):
        return None
    try:
        moment = datetime.fromisoformat(text)
        return place_of(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        raise bad_request(f"{name} must be a date or a time, such as 2026-01-31 or 2026-01-31T18:00:00Z.") from None
