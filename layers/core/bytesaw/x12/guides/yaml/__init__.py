"""bytesaw's own guide format, and the supply-chain guides that are written in it."""
