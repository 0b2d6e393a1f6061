"""X12 to smaller X12: each piece is a whole interchange, made of the source's own bytes wherever they still hold."""
