"""The partition job's options, and how a route gives them."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from bytesaw import limits, names
from bytesaw.document import Document, ReadFile, read_text, suggestion
from bytesaw.errors import UsageError
from bytesaw.flat import delimited
from bytesaw.flat import layout as layouts
from bytesaw.flat.layout import Layout

Format = Literal["json", "jsonl", "csv"]


class _Common(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    to: Format = "json"
    name: str | None = None
    delimiter: str | None = None
    rejects: str | None = None
    quote: str | None = None
    escape: str | None = None
    skip_footer: Annotated[int, Meta(ge=0, le=limits.TITLE_ROWS)] | None = None
    blank_key: Literal["keep", "carry"] | None = None
    verbatim: bool = False


class RouteOptions(_Common, frozen=True, kw_only=True):
    by: str | Annotated[list[str], Meta(min_length=1)]
    layout: str | None = None


class Options(_Common, frozen=True, kw_only=True):
    by: list[str]
    layout: Layout | None = None

    LATER_FIELDS: ClassVar = ("quote", "escape", "skip_footer", "blank_key", "verbatim")

    @property
    def carries(self) -> bool:
        return self.blank_key == "carry"

    @property
    def stated(self) -> delimited.Stated:
        return delimited.Stated(self.delimiter, self.quote, self.escape)

    @property
    def template(self) -> str:
        return self.name or f"{{key}}.{self.to}"


def configure(route: Document, read: ReadFile) -> Options:
    return resolve(route.convert(RouteOptions), read)


def resolve(route: RouteOptions, read: ReadFile) -> Options:
    layout = layouts.parse(read_text(read, route.layout), route.layout) if route.layout else None
    by = [route.by] if isinstance(route.by, str) else route.by
    delimiter = delimited.delimiter_of(route.delimiter)
    resolved: dict[str, Any] = {"by": by, "layout": layout, "delimiter": delimiter}
    options = Options(**asdict(route) | resolved)
    names.check_template(options.template, {"key": "key"}, needs="key")
    if options.rejects:
        names.check_template(options.rejects, {})
    delimited.check_options(route.delimiter, route.quote, route.escape)
    if layout and (layout.is_fixed or not layout.header):
        known = [column.name for column in layout.columns]
        for name in by:
            if name.strip().casefold() not in map(str.casefold, known):
                raise UsageError(f"The layout has no column {name}.{suggestion(name, known)}")
    return options
