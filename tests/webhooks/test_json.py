import pytest

from bytesaw.events import to_json


@pytest.mark.parametrize("number", [7, 2**64, -(2**63) - 1, 10**40 + 1])
def test_an_integer_keeps_every_digit(number):
    assert to_json({"a": [(number, True, None, "é")]}) == f'{{"a":[[{number},true,null,"é"]]}}'.encode()
