"""Guides that were exported from Stedi."""
