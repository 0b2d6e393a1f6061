"""Delimited or fixed-width text to one file per key."""
