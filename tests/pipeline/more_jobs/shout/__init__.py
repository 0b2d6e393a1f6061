"""A fourth job, as small as one can be: each 4 bytes of the source become a piece, in capitals."""
