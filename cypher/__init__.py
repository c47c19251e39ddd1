"""Whole Cypher statements, one a file."""
