"""Other libraries' graphs are made from one state of the store."""

import pytest
from networks import follows, store

import graphrec
from graphrec.errors import StoreError


def test_each_attribute_is_a_property_of_its_own(embedded):
    embedded.record([{"type": "user", "user": "ann", "name": "Ann", "attributes": {"name": "x", "ws": 1}}])
    expected = {"name": "Ann", "attributes.name": "x", "attributes.ws": "1"}
    assert embedded.to_networkx().nodes["ann"] == expected
    assert [dict(node) for node in embedded.to_py2neo("ann").nodes] == [expected | {"id": "ann"}]


def test_a_load_between_two_reads_gives_no_mixed_graph(embedded, embedded_db, monkeypatch):
    store(embedded, follows=follows("ann>bo"))
    read_ids = embedded.store.ids

    def ids_then_a_load(table):
        ids = read_ids(table)
        with graphrec.connect(embedded_db) as other:
            store(other, follows=follows("bo>ann,cy"))
        return ids

    monkeypatch.setattr(embedded.store, "ids", ids_then_a_load)
    with pytest.raises(StoreError, match="ran meanwhile"):
        embedded.to_networkx()
    assert set(embedded.to_networkx().edges) == {("ann", "bo"), ("bo", "ann"), ("bo", "cy")}
