"""Cut very large business files into pieces that downstream systems can take."""

__version__ = "0.1.0"
