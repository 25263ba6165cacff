"""Compiling the language tables. This needs the `train` extra."""
