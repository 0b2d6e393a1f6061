"""The fragment job's options, and how bytesaw.yaml gives them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict, force_setattr, replace

from bytesaw import limits, names
from bytesaw.document import Document, ReadFile, suggestion
from bytesaw.errors import UsageError
from bytesaw.stored import Destination
from bytesaw.x12.guides import catalog
from bytesaw.x12.guides.model import Guide
from bytesaw.x12.guides.outline import Outline
from bytesaw.x12.syntax import bare

SECTIONS = frozenset({"profiles", "guides", "partnerships"})
DEFAULT_NAME = "{source}.pieces/{transaction}"
NAME_FIELDS = {"transaction": "000001-846-0001", "set": "846", "sender": "A", "receiver": "B", "interchange": "1"}

Format = Literal["json", "jsonl", "x12"]  # each is a module in writers/
Id = Annotated[str, Meta(min_length=1, max_length=100)]
Ack = bool | Literal[997, 999]  # True chooses by the group
BatchSize = Annotated[int, Meta(ge=1, le=limits.BATCH_SIZE)]


class Profile(Struct, frozen=True, forbid_unknown_fields=True):
    """A trading partner, as envelopes name it. What is left out matches anything."""

    id: Id
    isa_id: str
    qualifier: str | None = None
    application_code: str | None = None


class TransactionSetting(Struct, frozen=True, forbid_unknown_fields=True):
    set: Annotated[str, Meta(pattern="^[0-9A-Z]{3}$")]
    id: Id | None = None
    guide: Id | None = None
    fragments: bool | None = None
    loop: str | None = None
    batch_size: BatchSize | None = None
    convention: Annotated[str, Meta(pattern="^X[0-9]{3}$")] | None = None

    LATER_FIELDS: ClassVar = ("convention",)

    def conventions(self, guides: Iterable[Guide]) -> Collection[str | None]:
        """Those that it is for, given its guide's releases. None stands for any."""
        if self.convention:
            return {self.convention}
        return {catalog.convention_of(guide.release) for guide in guides} or {None}


class Partnership(Struct, frozen=True, forbid_unknown_fields=True):
    sender: Id
    receiver: Id
    id: Id | None = None
    transactions: list[TransactionSetting] = []
    ack: Ack | None = None  # None leaves it to the route
    ack_deliver: str | Destination | None = None

    LATER_FIELDS: ClassVar = ("ack", "ack_deliver")

    @property
    def name(self) -> str:
        return self.id or f"{self.sender}_{self.receiver}"


class _GuideFile(Struct, frozen=True, forbid_unknown_fields=True):
    id: Id
    file: str


class _Sections(Struct, frozen=True):
    profiles: list[Profile] = []
    guides: list[_GuideFile] = []
    partnerships: list[Partnership] = []


class RouteOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What holds for a transaction that no partnership has a setting for."""

    guide: Id | None = None
    fragments: bool = True
    loop: str | None = None
    batch_size: Annotated[int, Meta(ge=1, le=limits.LINES_BATCH_SIZE)] | None = None  # None stands for the format's own
    to: Format = "json"
    first_control_number: Annotated[int, Meta(ge=1, le=limits.CONTROL_NUMBER)] | None = None
    lenient: bool = False
    strict: bool = False
    name: str = DEFAULT_NAME
    validate: bool = False
    release: str | None = None  # of a source with no envelope
    ack: Ack = False
    ack_deliver: str | Destination | None = None
    flat: tuple[str, ...] = ()  # sets to read without their built-in guides

    LATER_FIELDS: ClassVar = ("validate", "release", "ack", "ack_deliver", "flat")

    @property
    def items_in_a_piece(self) -> int:
        return self.batch_size or (250_000 if self.to == "jsonl" else 800)

    def __post_init__(self) -> None:
        force_setattr(self, "batch_size", self.items_in_a_piece)  # a run's id derives from the number
        if self.to != "jsonl" and self.items_in_a_piece > limits.BATCH_SIZE:
            raise UsageError(f"--batch-size is at most {limits.BATCH_SIZE:,}, except for JSON Lines.")
        names.check_template(self.name, NAME_FIELDS, needs="transaction")
        if self.to == "jsonl" and "interchange" in names.fields(self.name):
            raise UsageError("A piece of JSON Lines spans interchanges, so its name cannot have {interchange}.")
        if self.first_control_number and self.to != "x12":
            raise UsageError("A first control number is for X12 output.")
        if self.release is not None and not re.fullmatch(bare.RELEASE, self.release):
            raise UsageError("A release is written as in GS08, such as 004010 or 005010X222A1.")
        if self.release and self.to == "x12":
            raise UsageError(
                "X12 pieces copy the source's envelope, so a release for a source with none needs JSON output."
            )
        for set_id in (each for each in self.flat if not re.fullmatch("[0-9]{3}", each)):
            raise UsageError(f"Flat segments are asked for by a set's number, such as 214, not by `{set_id}`.")
        if self.lenient and self.strict:
            raise UsageError("Choose either lenient or strict.")
        if self.loop and not self.fragments:
            raise UsageError("A loop is for cutting fragments, so it cannot go with fragments turned off.")


class Options(RouteOptions, frozen=True, kw_only=True):
    profiles: list[Profile] = []
    partnerships: list[Partnership] = []
    guides: dict[str, str] = {}  # the text of each, by id
    insist: bool = False  # that the source has a use for `guide` and `loop`. A route takes many kinds of file.

    @property
    def acknowledges(self) -> bool:
        """Whether any partner may be due an acknowledgment."""
        return bool(self.ack) or any(partnership.ack for partnership in self.partnerships)

    def ack_destinations(self) -> dict[str, Destination]:
        """By the partnership's name, and under "" for the route."""
        given = {"": self.ack_deliver} | {each.name: each.ack_deliver for each in self.partnerships if each.ack_deliver}
        return {name: _destination(each) for name, each in given.items() if each}

    def with_ack_destinations(self, check: Callable[[Destination], Destination]) -> "Options":
        def checked(given: str | Destination | None) -> Destination | None:
            return None if given is None else check(_destination(given))

        partnerships = [replace(each, ack_deliver=checked(each.ack_deliver)) for each in self.partnerships]
        return replace(self, ack_deliver=checked(self.ack_deliver), partnerships=partnerships)


def _destination(given: str | Destination) -> Destination:
    return Destination(url=given) if isinstance(given, str) else given


def configure(route: Document, settings: Document, read: ReadFile) -> Options:
    defaults = route.convert(RouteOptions)
    sections = settings.convert(_Sections)
    _check_distinct(settings.at("profiles"), "profile", [profile.id for profile in sections.profiles])
    _check_distinct(settings.at("guides"), "guide", [guide.id for guide in sections.guides])

    texts, guides = {}, {}
    for index, guide in enumerate(sections.guides):
        with settings.at("guides", index).blamed():
            texts[guide.id] = catalog.load(read, guide.file)
        guides[guide.id] = catalog.parse(texts[guide.id], guide.file)
        check_loop(guides[guide.id], None)
    _check_known(route.at("guide"), "guide", list(guides))
    for index, partnership in enumerate(sections.partnerships):
        document = settings.at("partnerships", index)
        for role in ("sender", "receiver"):
            _check_known(document.at(role), "profile", [profile.id for profile in sections.profiles])
        kinds = [
            f"{setting.set} {convention or ''}".strip()
            for setting in partnership.transactions
            for convention in setting.conventions(guides.get(setting.guide or "", ()))
        ]
        _check_distinct(document, "set", kinds)
        for number, setting in enumerate(partnership.transactions):
            _check_setting(document.at("transactions", number), setting, guides)
    pairs = [f"{partnership.sender} to {partnership.receiver}" for partnership in sections.partnerships]
    _check_distinct(settings.at("partnerships"), "partnership", pairs)
    # An acknowledgment finds its server by this name, so two that share it would answer the wrong partner.
    delivering = [partnership.name for partnership in sections.partnerships if partnership.ack_deliver]
    _check_distinct(settings.at("partnerships"), "partnership id", delivering)

    options = Options(**asdict(defaults), profiles=sections.profiles, partnerships=sections.partnerships, guides=texts)
    if options.ack_deliver and not options.acknowledges:
        raise route.at("ack_deliver").error("there is nothing to deliver without `ack`.")
    return options


def check_loop(guides: Iterable[Guide], loop: str | None) -> None:
    """Refuse a loop that none of the guides can be cut on. With none given, check each guide's own."""
    errors = []
    for guide in guides:
        try:
            Outline(guide, loop or guide.fragment_on)
            return
        except UsageError as error:
            errors.append(error)
    if errors:
        raise errors[0]


def _check_setting(document: Document, setting: TransactionSetting, guides: dict[str, list[Guide]]) -> None:
    _check_known(document.at("guide"), "guide", list(guides))
    if setting.guide and (other := guides[setting.guide][0].transaction_set) != setting.set:
        raise document.at("guide").error(f"the guide `{setting.guide}` is for the {other}, not the {setting.set}.")
    if setting.guide and setting.convention and not catalog.taking(guides[setting.guide], setting.convention):
        raise document.at("guide").error(f"the guide `{setting.guide}` is not for the convention {setting.convention}.")
    if setting.loop:
        if not setting.guide and not any(catalog.built_in(setting.set)):
            raise document.at("loop").error(f"the {setting.set} has no built-in guide, so a loop needs a `guide`.")
        with document.at("loop").blamed():
            check_loop(guides[setting.guide] if setting.guide else _built_in(setting), setting.loop)


def _built_in(setting: TransactionSetting) -> Iterable[Guide]:
    own = catalog.find(setting.set, f"005010{setting.convention}") if setting.convention else None
    return [own] if own else catalog.built_in(setting.set)


def _check_known(document: Document, kind: str, known: list[str]) -> None:
    if document.value is not None and document.value not in known:
        hint = suggestion(document.value, known)
        raise document.error(f"there is no {kind} with the id `{document.value}` under `{kind}s`.{hint}")


def _check_distinct(document: Document, kind: str, values: list[str]) -> None:
    for value in (value for value, count in Counter(values).items() if count > 1):
        raise document.error(f"the {kind} `{value}` is given twice.")
