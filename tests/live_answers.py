"""For tests of live answers: every way that they read the store, and an index that can fall behind."""

from itertools import permutations

import pytest

on_every_read_path = pytest.mark.parametrize("db", ["embedded", "embedded_all_reads", "neo4j"], indirect=True)
"""For a test that asks while the index is current, when the embedded store would skip most of its reads."""

BYSTANDERS = [{"follower": f"by{a}", "followee": f"by{b}"} for a, b in permutations(range(16), 2)]
"""Follows among unrelated accounts. Without them a tiny graph's index is rebuilt at every change."""
