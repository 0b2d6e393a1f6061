"""Acknowledgments. The scan notes the envelopes, the process step adds the errors, and the seal has the verdicts."""
