"""Sparse matrices, and the compiled loops under all scoring. Nothing here knows what a user is."""
