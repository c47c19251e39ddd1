"""NetworkX graphs, in and out."""

import runpy
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import networkx as nx
import pytest
from networks import follows, ids, store, tagged

import graphrec
from graphrec.errors import InputError, OptionError, UnknownUserError

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Member:
    name: str


def test_the_callers_own_objects_come_back():
    me, friend, far, alone = object(), Member("bo"), ("x", 1), frozenset()
    network = nx.DiGraph([(me, friend), (me, 1), (friend, far), (1, far), (1, "1"), (me, me)])
    network.add_node(alone)
    with graphrec.from_networkx(network) as graph:
        first, second = graph.recommend(me, strategy="fof")
        assert (first.id is far, set(first.via), second.id) == (True, {friend, 1}, "1")
        assert "Member(name='bo')" in first.reason
        assert graph.profile(me).id is me
        assert graph.why(me, far).id is far
        assert graph.batch([me], strategy="fof")[["user", "suggestion"]].values.tolist() == [
            [me, far],
            [me, "1"],
        ]
        assert graph.recommend(me, strategy="fof").to_pandas()["id"].tolist() == [far, "1"]
        own = graph.recommend(me, strategy=lambda network, user: {network.friends(friend)[0]: 2, alone: 1})
        assert ids(own) == [far, alone]
        assert set(graphrec.to_networkx(graph).edges) == set(network.edges) - {(me, me)}
        assert ids(graph.recommend(me, strategy="fof", exclude=[far])) == ["1"]
        assert set(ids(graph.similar(far))) <= set(network)
        graph.dismiss(me, far)
        assert ids(graph.recommend(me, strategy="fof")) == ["1"]
        with pytest.raises(UnknownUserError, match="no node 2"):
            graph.recommend(2)
        folder = graph.store.folder
    assert not folder.exists()


@pytest.mark.parametrize("seed", [0, 1])
def test_an_undirected_graph_gives_networkxs_common_neighbours(seed):
    network = nx.gnm_random_graph(25, 60, seed=seed)
    with graphrec.from_networkx(nx.MultiGraph([*network.edges, *network.edges])) as graph:
        rows = graph.batch(k=25, strategy="fof")
        assert ids(graph.recommend(0, strategy="fof")) == rows[rows["user"] == 0]["suggestion"].tolist()[:10]
    pairs = [pair for a, b in nx.non_edges(network) for pair in ((a, b), (b, a))]
    counts = {pair: len(list(nx.common_neighbors(network, *pair))) for pair in pairs}
    assert {(r.user, r.suggestion): r.score for r in rows.itertuples()} == {
        p: n for p, n in counts.items() if n
    }


def test_attributes_are_profiles_and_tags():
    network = nx.DiGraph([("a", "b"), ("b", "c"), ("b", "d"), ("b", "e")])
    held = {"a": "Jazz", "c": ["#jazz", "golf"], "d": {"jazz": 2}, "e": float("nan")}
    nx.set_node_attributes(network, held, "likes")
    nx.set_node_attributes(network, {"c": {"name": "Cy", "colour": object()}, "d": {"private": True}})
    with graphrec.from_networkx(network, tags="likes") as graph:
        found = graph.recommend("a", strategy="fof")
    assert [(each.id, each.name, each.shared) for each in found] == [("c", "Cy", ["jazz"]), ("e", None, [])]


def test_weights_are_interactions():
    network = nx.Graph([("a", "b", {"weight": 3}), ("b", "c", {"weight": 1}), ("c", "d")])
    with graphrec.from_networkx(network) as graph:
        rows = graph.store.rows("interactions").to_pylist()
    counts = {row["user"] + row["target"]: row["count"] for row in rows}
    assert counts == {"ab": 3, "ba": 3, "bc": 1, "cb": 1}


def test_what_cannot_be_read_is_named():
    with pytest.raises(OptionError, match="not this list"):
        graphrec.from_networkx([(1, 2)])
    with pytest.raises(InputError, match="no nodes"):
        graphrec.from_networkx(nx.Graph())
    network = nx.path_graph(2)
    nx.set_node_attributes(network, {0: 5, 1: "many"}, "followers")
    with pytest.raises(InputError, match="`followers`"):
        graphrec.from_networkx(network)


def test_to_networkx_and_back(graph):
    dated = {"follower": "d", "followee": "007", "since": datetime(2020, 1, 2)}
    users = [{"id": "007", "name": "Jay", "last_active": datetime(2020, 1, 2)}, {"id": "alone"}]
    store(graph, users=users, follows=[*follows("007>b b>c,d"), dated], user_tags=tagged(b="jazz"))
    whole = graph.to_networkx()
    assert set(whole) == {"007", "b", "c", "d", "alone"}
    assert (whole.nodes["007"]["name"], whole.nodes["b"]) == ("Jay", {"tags": {"jazz": 1.0}})
    assert whole.edges["d", "007"] == {"since": datetime(2020, 1, 2, tzinfo=UTC)}
    assert set(graph.to_networkx("007").edges) == {("007", "b"), ("b", "d"), ("d", "007")}
    with graphrec.from_networkx(whole) as copy:
        assert nx.utils.graphs_equal(copy.to_networkx(), whole)


def test_the_example_finds_the_bridge(capsys):
    example = runpy.run_path(ROOT / "examples" / "bridges.py", run_name="__main__")
    printed = capsys.readouterr().out
    assert printed.count("Bridges for") == 2
    assert "bridges" in printed.rpartition("nDCG")[2]
    # Two cliques, of 0 to 4 and 5 to 9, joined by 4-5 alone.
    with graphrec.from_networkx(nx.barbell_graph(5, 0)) as graph:
        assert [(each.id, each.score) for each in graph.recommend(0, strategy=example["bridges"])] == [(5, 4)]


def test_attributes_come_from_nodes_and_survive_a_round_trip():
    with (
        graphrec.from_networkx(karate := nx.karate_club_graph(), attributes=["club"]) as club,
        graphrec.from_networkx(club.to_networkx()) as copy,
    ):
        copy.set_rules({"same": ["club"]})
        clubs = nx.get_node_attributes(karate, "club")
        assert {clubs[each.id] for each in copy.recommend(33, 30)} == {"Officer"}
