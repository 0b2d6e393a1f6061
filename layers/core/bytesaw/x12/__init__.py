"""The X12 format. It knows no store and no job, and gets its bytes through a `Reader`."""

MEDIA_TYPE = "application/edi-x12"
SEGMENT_ID = "[A-Z][A-Z0-9]{1,2}"  # a pattern
