"""Atomic file output, and the scratch folders in which files are drafted."""
