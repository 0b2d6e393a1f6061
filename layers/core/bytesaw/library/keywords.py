"""The functions' keywords. These classes name them for type checkers; the options' own models check the values."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Required, TypedDict, TypeVar

import msgspec

from bytesaw import sizes
from bytesaw.document import suggestion
from bytesaw.errors import UsageError
from bytesaw.flat.dialect import LineEnd
from bytesaw.jobs.fragment import options as fragment
from bytesaw.jobs.partition import options as partition
from bytesaw.stored import Duplicates

T = TypeVar("T")
Location = str | os.PathLike[str]


class Reading(TypedDict, total=False):
    encoding: str | None
    duplicates: Duplicates | None
    workers: int | None


class Shared(Reading, total=False):
    overwrite: bool
    events: Location | None
    range_size: int | str | None
    stdin_name: str
    settle: int | None
    deliver: str | None
    done_file: str | None
    direct: bool
    connections: int | None


class Translating(TypedDict, total=False):
    guide: Location | None
    flat: Sequence[str]
    release: str | None
    validate: bool
    lenient: bool
    strict: bool


class Items(Reading, Translating, total=False):
    pass


class Fragment(Shared, Translating, total=False):
    loop: str | None
    batch_size: int | None
    fragments: bool
    to: fragment.Format
    first_control_number: int | None
    ack: fragment.Ack
    ack_deliver: str | None
    name: str


class Partition(Shared, total=False):
    by: Required[str | Sequence[str]]
    to: partition.Format
    layout: Location | None
    name: str | None
    delimiter: str | None
    quote: str | None
    escape: str | None
    skip_footer: int | None
    blank_key: Literal["keep", "carry"] | None
    verbatim: bool
    rejects: str | None


class Split(Shared, total=False):
    records: Required[int]
    preserve: str | Sequence[str]
    omit: str | Sequence[str]
    group: str | Sequence[str]
    type_at: int
    record_length: int | Literal["rdw"] | None
    csv: bool | None
    delimiter: str | None
    quote: str | None
    escape: str | None
    line_end: LineEnd | None
    max_bytes: int | str | None
    header: int
    name: str


def given(keywords: Mapping[str, object], known: Any) -> dict[str, Any]:
    """The keywords as the models take them. None stands for the default."""
    for name in keywords:
        if name not in known.__annotations__:
            raise UsageError(f"There is no keyword `{name}`.{suggestion(name, list(known.__annotations__))}")
    values = {name: plain(value) for name, value in keywords.items() if value is not None}
    for name in known.__required_keys__ - values.keys():
        raise UsageError(f"The keyword `{name}` is required.")
    if isinstance(values.get("range_size"), str):
        values["range_size"] = sizes.parse(values["range_size"])
    if type(values.get("max_bytes")) is int:
        values["max_bytes"] = str(values["max_bytes"])
    return values


def plain(value: object) -> Any:
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [plain(each) for each in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def convert(value: object, model: type[T], name: str = "") -> T:
    try:
        return msgspec.convert(value, model)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).replace(" | null", "").replace(" enum", "").partition(" - at `$.")
        raise UsageError(f"`{name or re.split(r'[^a-z_]', place)[0]}`: {problem[0].lower()}{problem[1:]}.") from None
