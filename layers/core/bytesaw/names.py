"""Name templates, and the escaping that keeps users' text from acting as a path."""

import hashlib
import re
import string
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from bytesaw import limits
from bytesaw.errors import UsageError

HIDDEN_FOLDER = ".bytesaw"
RUN_FIELDS: Mapping[str, str] = {"source": "source", "date": "2000-01-01", "run": "run"}

# What Windows, macOS or Linux refuses or hides, and % itself, so that no two texts share a name.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f\ud800-\udfff<>:"/\\|?*%]|\A[. ]|[. ]\Z')
_ORDINARY = re.compile(r"[A-Za-z0-9_-]+")
_DEVICE = re.compile(r"(?:CON|PRN|AUX|NUL|COM[0-9¹²³]|LPT[0-9¹²³]|CONIN\$|CONOUT\$) *(?:\.|\Z)", re.IGNORECASE)


def safe(text: str) -> str:
    """A visible file name that is safe on every system. Ordinary text is its own name."""
    # With no dot, space or $ in it, the longest name of a device has four characters.
    if len(text) <= limits.NAME_BYTES and _ORDINARY.fullmatch(text) and (len(text) > 4 or not _DEVICE.match(text)):
        return text
    name = _UNSAFE.sub(lambda found: _escape(found[0]), text) or "%empty"
    if _DEVICE.match(name):
        name = _escape(name[0]) + name[1:]
    encoded = name.encode()
    if len(encoded) > limits.NAME_BYTES:
        start = encoded[: limits.NAME_BYTES // 2].decode(errors="ignore")
        return f"{start}%~{hashlib.sha256(encoded).hexdigest()[:20]}"
    return name


def _escape(character: str) -> str:
    return "".join(f"%{byte:02X}" for byte in character.encode(errors="surrogatepass"))


def uncompressed(name: str) -> str:
    """A file's name without a final .gz, .bz2, .xz or .zst, unless that is all of it."""
    return re.sub(r"\.(gz|bz2|xz|zst)\Z", "", name) or name


def folded(text: str) -> str:
    """The same for any two texts that some file system takes for one name."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", text).upper().casefold())


def reshapes(template: str) -> bool:
    """Whether any field is padded, shortened or converted, so that two values might give one name."""
    return any(form or conversion for _, _, form, conversion in string.Formatter().parse(template))


def fields(template: str) -> set[str]:
    return {field for _, field, _, _ in string.Formatter().parse(template) if field is not None}


def check_template(template: str, own: Mapping[str, object], needs: str | None = None) -> None:
    """Refuse a template that is malformed or leaves DEST. `own` has a sample of each of the job's fields."""
    _check_template(template, tuple(own.items()), needs)


@lru_cache(maxsize=64)  # every step decodes its options, and so checks them again
def _check_template(template: str, own: tuple[tuple[str, object], ...], needs: str | None) -> None:
    samples = {**dict(own), **RUN_FIELDS}
    try:
        used = fields(template)
        if unknown := used - samples.keys():
            known = ", ".join(f"{{{field}}}" for field in samples)
            raise UsageError(f"The name {template!r} has an unknown field {{{min(unknown)}}}. Use {known}.")
        sample = template.format_map(samples)
    except (ValueError, KeyError, IndexError) as error:
        raise UsageError(f"The name {template!r} is not a valid template: {error}.") from None
    if needs and needs not in used:
        raise UsageError(f"The name {template!r} needs {{{needs}}}, or all pieces would share one name.")
    if any(part.startswith(".") or safe(part.replace("%", "")) != part.replace("%", "") for part in sample.split("/")):
        raise UsageError(f"The name {template!r} must be a relative path of plain, visible names.")
