"""Fetching new files from partners' servers into the input bucket, on a schedule."""
