"""Runs graphrec on the graph of another library."""
