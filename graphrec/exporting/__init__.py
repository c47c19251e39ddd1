"""Converts the stored graph to the graph types of other libraries."""
