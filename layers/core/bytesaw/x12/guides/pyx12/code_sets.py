"""The code lists that are kept outside X12, such as states and currencies, as pyx12 ships them."""

from functools import cache
from xml.etree import ElementTree

from bytesaw.x12.guides.pyx12.maps import folder


def codes(name: str) -> frozenset[str]:
    return _sets()[name]


@cache
def _sets() -> dict[str | None, frozenset[str]]:
    return {
        each.findtext("id"): frozenset(code.text.strip() for code in each.iter("code") if code.text)
        for each in ElementTree.parse(folder() / "codes.xml").getroot()
    }
