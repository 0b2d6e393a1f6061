"""The characters that count as no text."""

BLANK = " \t\r\n\x1a\xa0"
SPACES = " \t\xa0"  # which do not count around a key
CTRL_Z = b"\x1a"
ENDINGS = "\r\n\x85\x1a"  # CR, LF, NEL and Ctrl-Z, which may follow a record's text
