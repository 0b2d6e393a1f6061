"""Flat files as a format: records, dialects, layouts and typed values. Nothing here knows of a store or a job."""
