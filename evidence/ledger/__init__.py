"""The Python API: the only door to the data."""
