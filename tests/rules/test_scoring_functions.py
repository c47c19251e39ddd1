"""A caller's scoring function, on top of attributes and `auto`."""

from live_answers import BYSTANDERS
from networks import follows, ids, store

from rules.members import member


def test_a_function_adjusts_auto_by_attributes_and_keeps_its_reasons(graph):
    people = [member(name, team=team) for name, team in {"me": "red", "a": "blue", "b": "red"}.items()]
    store(graph, users=people, follows=follows("me>f,g f>a,b g>a") + BYSTANDERS)

    def team_first(network, user):
        assert "attributes" not in network.profile("a")
        return {
            account: score + (network.attributes(account) == user.attributes)
            for account, score in user.candidates.items()
        }

    plain = graph.recommend("me")
    assert ids(plain)[:2] == ["a", "b"]
    assert graph.recommend("me", strategy=lambda network, user: user.candidates) == plain
    adjusted = graph.recommend("me", 2, strategy=team_first)
    assert [(each.id, each.reason) for each in adjusted] == [
        ("b", "followed by f"),
        ("a", "followed by g and f"),
    ]
    assert graph.batch(["me"], 2, strategy=team_first)["suggestion"].to_pylist() == ["b", "a"]

    index = graph.index_directory.held
    store(graph, users=[member("a", team="red")])
    assert ids(graph.recommend("me", 2, strategy=team_first)) == ["a", "b"]
    assert graph.index_directory.held is index
