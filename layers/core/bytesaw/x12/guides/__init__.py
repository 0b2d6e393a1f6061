"""Guides: what a transaction set holds, in what order, and under which JSON keys."""
