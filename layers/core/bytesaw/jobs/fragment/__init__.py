"""X12 to named, typed JSON, cut on a repeating loop."""
