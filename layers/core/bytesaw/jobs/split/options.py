"""The split job's options, which the command line and a route give alike."""

import re
import string
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from bytesaw import limits, names, sizes
from bytesaw.errors import UsageError
from bytesaw.flat import delimited
from bytesaw.flat.dialect import LineEnd

DEFAULT_NAME = "{source}_{number}"

Types = str | list[str]  # text is a list with commas
Length = Annotated[int, Meta(ge=1, le=limits.RECORD_BYTES)]


class Options(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    LATER_FIELDS: ClassVar = ("csv", "delimiter", "quote", "escape")

    records: Annotated[int, Meta(ge=1)]
    preserve: Types = []
    omit: Types = []
    group: Types = []
    type_at: Length = 1
    record_length: Length | Literal["rdw"] | None = None
    line_end: LineEnd | None = None
    max_bytes: str | None = None
    header: Annotated[int, Meta(ge=0, le=limits.TITLE_ROWS)] = 0
    name: str = DEFAULT_NAME
    csv: bool | None = None  # None leaves it to the source's name
    delimiter: str | None = None
    quote: str | None = None
    escape: str | None = None

    @property
    def has_types(self) -> bool:
        return bool(self.preserve or self.omit or self.group)

    @property
    def describes_csv(self) -> bool:
        return bool(self.csv or self.delimiter or self.quote or self.escape)

    def __post_init__(self) -> None:
        _check_name(self.name)
        if self.preserve and self.omit:
            raise UsageError("Choose either preserve or omit.")
        if self.record_length and self.line_end:
            raise UsageError("Choose either a record length or a line end.")
        delimited.check_options(self.delimiter, self.quote, self.escape)
        if self.describes_csv and (self.record_length or self.csv is False):
            raise UsageError("The options csv, delimiter, quote and escape do not go with no-csv or a record length.")
        every = [*listed(self.preserve), *listed(self.omit), *listed(self.group)]
        if not all(every):
            raise UsageError("A record type is empty. List them like this: AUD,HDR.")
        if self.type_at > 1 and not every:
            raise UsageError("The type's position needs types to look for. Give preserve, omit or group.")
        if self.max_bytes is not None:
            sizes.parse(self.max_bytes)


def listed(types: Types) -> list[str]:
    return re.split(", *", types) if isinstance(types, str) else types


def _check_name(template: str) -> None:
    names.check_template(template, {"number": 1}, needs="number")
    for _, field, form, conversion in string.Formatter().parse(template):
        # Other formats can give two numbers one name.
        if field == "number" and (conversion or not re.fullmatch("(0>?[0-9]{1,2})?d?", form or "")):
            raise UsageError(f"The name {template!r} may only pad the number with zeros, as in {{number:04}}.")
