"""The characters that count as no text."""

BLANK = " \t\r\n\x1a\xa0"
SPACES = " \t\xa0"  # which do not count around a key
