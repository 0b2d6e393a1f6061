"""Segments to JSON, under a guide's keys."""
