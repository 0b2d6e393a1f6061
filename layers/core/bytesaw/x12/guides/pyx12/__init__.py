"""The health care guides, made from pyx12's maps."""
