"""X12 out: each piece is a whole interchange, made of the source's own bytes wherever they still hold."""
