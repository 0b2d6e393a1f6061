"""Byte sizes as people write and read them. MB is a million, so that a cap holds whichever size its receiver means."""

import re

from bytesaw.errors import UsageError


def parse(text: str) -> int:
    found = re.fullmatch(r"([0-9]{1,18}) ?(?:([KMG])(I?))?B?", text.upper())
    if not found or not int(found[1]):
        raise UsageError(f"{text!r} is not a size. Give a positive number of bytes, such as 4096, 10MB or 10MiB.")
    scale: int = (1024 if found[3] else 1000) ** " KMG".index(found[2] or " ")
    return int(found[1]) * scale


def show(count: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("KB", 10**3)):
        if count >= scale:
            return f"{count / scale:,.1f} {unit}"
    return f"{count} bytes"
