"""What X12 looks like whatever its transaction set: delimiters, segments, envelopes and values."""
