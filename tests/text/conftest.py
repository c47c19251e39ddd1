import pytest
from networks import store

import graphrec


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    """Loads a network into a store that all tests of a module share, and only read."""
    opened = []

    def load(**network):
        opened.append(graphrec.connect(str(tmp_path_factory.mktemp("store") / "db")))
        store(opened[-1], **network)
        return opened[-1]

    yield load
    for graph in opened:
        graph.close()
