"""Rows written in any syntax are found and read back, wherever the data is cut."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bytesaw.errors import UsageError
from bytesaw.flat.boundaries import Block, Boundaries
from bytesaw.flat.delimited import Syntax, check_options
from tests.effort import scaled

SYNTAXES = st.builds(
    Syntax,
    st.sampled_from([",", "\t", "~|~", "§"]),
    st.sampled_from(['"', "'", None]),
    st.sampled_from([None, "\\"]),
    st.booleans(),
)
ROWS = st.lists(st.lists(st.text("a ,\"'\\\r\n§¢|", max_size=4), min_size=2, max_size=3), min_size=1, max_size=5)


def written(syntax, value):
    """The value that can be held, and its text."""
    if syntax.quote:
        text = value.replace("\\", "\\\\") if syntax.escape else value
        text = text.replace(syntax.quote, (syntax.escape or syntax.quote) + syntax.quote)
        return value, value if value.isalpha() else " " * syntax.padded + syntax.quote + text + syntax.quote
    value = value.replace("\r", "")
    for mark in ("\\", syntax.delimiter, "\n"):
        value = value if syntax.escape else value.replace(mark, "")
    text = value
    for mark in ("\\", syntax.delimiter, "\n"):
        text = text.replace(mark, "\\" + mark)
    return value, text


@settings(max_examples=scaled(300))
@given(SYNTAXES, ROWS, st.sampled_from(["\n", "\r\n", "\r"]), st.integers(0, 60), st.integers(0, 90))
def test_rows_are_found_and_read_back(syntax, rows, end, target, cut):
    rows = [[written(syntax, value) for value in row] for row in rows]
    lines = [(syntax.delimiter.join(text for _, text in row) + end).encode() for row in rows]
    data, boundaries = b"".join(lines), Boundaries(syntax)
    records = list(boundaries.records(Block(0, data)))
    assert [(record.data, record.bad_quote) for record in records] == [(line, None) for line in lines]
    assert list(syntax.rows(data.decode())) == [[value for value, _ in row] for row in rows]
    expected = next((record.end for record in records if record.end > target), len(data)), None
    assert boundaries.find(data, 0, target, True) == expected
    assert boundaries.find(data[:cut], 0, target, False) in (None, expected)


@settings(max_examples=scaled(500))
@given(st.text('a,,""\r\n', max_size=14), st.integers(0, 14))
def test_another_quote_follows_the_rules_of_the_usual_one(text, target):
    usual = Boundaries(",").find(text.encode(), 0, target, True)
    assert Boundaries(Syntax(",", "'")).find(text.replace('"', "'").encode(), 0, target, True) == usual


def test_an_escape_before_an_ordinary_character_is_text():
    text = '"shelf 36\\" wide",\\N,C:\\temp,a\\,b,\n\n'
    assert list(Syntax(",", escape="\\").rows(text)) == [['shelf 36" wide', "\\N", "C:\\temp", "a,b", ""], []]


@pytest.mark.parametrize(
    "options", [("", None, None), ('"', None, None), (",", "ab", None), (",", None, '"'), ("\\", None, "\\")]
)
def test_marks_that_clash_are_refused(options):
    with pytest.raises(UsageError):
        check_options(*options)
