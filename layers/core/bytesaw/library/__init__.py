"""The Python API. Programs take its names from `bytesaw` itself."""
