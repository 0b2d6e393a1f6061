"""Whether an interchange was wrapped to a width, judged from its start. If so, no line break in it is data."""

import re

from bytesaw.x12.syntax.isa import Header

SAMPLE_BYTES = 2**16
_FULL = 0.9  # of the longest line. Wrapping may count characters rather than bytes, or trim spaces.
_LONG_LINE = 4096  # so few of these fit in the sample that all may end at a terminator by chance
_LINE = re.compile("([^\r\n]+)([\r\n]*)")


def before_trailer(text: str, header: Header) -> str | None:
    """None if the text does not reach IEA."""
    marks = header.delimiters
    found = re.search(f"IEA(?<=[\r\n{re.escape(marks.segment)}]IEA){re.escape(marks.element)}", text)
    return text[: found.start()] if found else None


def is_wrapped(sample: str, header: Header, starts_the_file: bool) -> bool:
    """Wrapping breaks only full lines. Where a break could be either wrapping or data, it is wrapping."""
    terminator, isa_length = header.delimiters.segment, header.end - header.start
    if not has_breaks(without_line_ends(sample, terminator), terminator):
        breaks = sample.count("\n") or sample.count("\r")
        return breaks > 0 and len(sample) > _LONG_LINE * (breaks + 1)
    if re.search("[\r\n]", sample[: isa_length - 1].rstrip("\r")):
        return True
    lines = _LINE.findall(sample)
    is_cut = [
        bool(end) and terminator not in end and not line.rstrip(" \t").endswith(terminator) for line, end in lines
    ]
    if is_cut[0] and not starts_the_file:  # the line may have begun before ISA
        return True
    if all(terminator not in line.rstrip(" \t").removesuffix(terminator) for line, _ in lines):
        width = max(len(line) for line, _ in lines)
    else:  # segments run on, though ISA may have a line to itself
        width = max(len(line) for line, _ in lines[len(lines[0][0]) <= isa_length :] or lines)
    return any(cut and len(line) >= _FULL * width for cut, (line, _) in zip(is_cut, lines, strict=True))


def without_line_ends(text: str, terminator: str) -> str:
    """Quickly drops the usual line break beside each terminator. Others may remain."""
    if terminator in "\r\n":
        return text.replace("\r\n", terminator)
    return text.replace(terminator + ("\r\n" if "\r" in text else "\n"), terminator) if "\n" in text else text


def has_breaks(text: str, terminator: str) -> bool:
    return (terminator != "\n" and "\n" in text) or (terminator != "\r" and "\r" in text)
