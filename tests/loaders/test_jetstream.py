"""One load of Jetstream events."""

import io
import json
import random

import pytest

from .jetstream_events import ANA, BO, CY, HIDDEN, NOON, a_list, account, as_v2, commit, timed, uri
from .loaded import load, refusal, save


def story():
    facets = [{"features": [{"$type": "app.bsky.richtext.facet#tag", "tag": "ジャズ"}, {"did": BO}]}]
    post = {"text": "hi", "langs": ["pt-BR"], "tags": ["tea"], "facets": facets}
    return timed(
        commit(ANA, "feed.post", "p1", post | {"createdAt": "2024-03-25T12:00:00.0000000+01:00"}),
        commit(ANA, "feed.post", "p2", {"text": "oops"}),
        commit(ANA, "feed.post", "p2"),
        commit(ANA, "graph.follow", "f1", {"subject": BO}),
        commit(ANA, "graph.follow", "f2", {"subject": CY, "createdAt": "2999-01-01T00:00:00Z"}),
        commit(ANA, "graph.follow", "f1"),
        commit(ANA, "graph.block", "b1", {"subject": BO}),
        commit(ANA, "graph.block", "b1"),
        commit(BO, "graph.block", "b2", {"subject": CY}),
        commit(ANA, "actor.profile", "self", {"displayName": "Old", "description": "gone later"}),
        commit(ANA, "actor.profile", "self", {"displayName": "Ana", "labels": {"values": [{"val": "bot"}]}}),
        commit(CY, "feed.like", "l1", {"subject": {}}),
        {"did": ANA, "kind": "identity", "identity": {"handle": "ana.example"}},
        {"did": BO, "kind": "identity", "identity": {"handle": "handle.invalid"}},
        account(BO, "deactivated"),
        account(BO),
        account(CY, "takendown"),
        account(ANA, "throttled"),
    )


@pytest.mark.parametrize("frames", [dict, as_v2])
@pytest.mark.parametrize("seed", range(4))
def test_order_and_repeats_do_not_matter(seed, frames):
    rng = random.Random(seed)
    events = story() + rng.sample(story(), 5)
    rng.shuffle(events)
    loaded = load(
        save("1.jsonl", list(map(frames, events[:9]))), save("2.jsonl", list(map(frames, events[9:])))
    )
    post = {"author": ANA, "text": "hi", "created_at": NOON.replace(hour=11), "language": "pt"}
    post |= {"id": f"at://{ANA}/app.bsky.feed.post/p1", "tags": ["tea", "ジャズ"]}
    assert list(loaded["tweets"].values()) == [post]
    follow = {"follower": ANA, "followee": CY, "since": NOON.replace(microsecond=4), "key": "f2"}
    assert list(loaded["follows"].values()) == [follow]
    assert [(row["user"], row["target"]) for row in loaded["records"].values()] == [(BO, CY)]
    assert list(loaded["unfollows"].values()) == [
        {"user": ANA, "target": BO, "at": NOON.replace(microsecond=5)}
    ]
    link = f"https://bsky.app/profile/{ANA}"
    assert loaded["users"] == {
        ANA: {"id": ANA, "handle": "ana.example", "name": "Ana", "bio": "", "url": link, "bot": True},
        BO: {"id": BO, "handle": "", "suspended": False},
        CY: {"id": CY, "suspended": True},
    }


def test_opt_outs_count_wherever_they_come():
    events = timed(
        commit(ANA, "feed.post", "p1", {"text": "before hiding"}),
        commit(ANA, "graph.follow", "f1", {"subject": BO}),
        commit(ANA, "actor.profile", "self", {"displayName": "Ana", **HIDDEN}),
        commit(
            BO, "actor.contentVisibilityDeclaration", "self", {"hideFromAlgorithmicRecommendations": True}
        ),
        commit(BO, "actor.profile", "self", {}),
        commit(CY, "feed.post", "p2", {"text": "just this one", **HIDDEN}),
    )
    loaded = load(save("events.jsonl", events))
    assert (loaded["tweets"], loaded["follows"]) == ({}, {})
    assert loaded.column("users", "name")[0] == ""
    assert [loaded["users"][user]["discoverable"] for user in (ANA, BO)] == [False, False]


def test_when_a_profile_was_made():
    events = timed(commit(ANA, "actor.profile", "self", {"createdAt": "2023-04-12T04:53:57Z"}))
    assert str(load(save("events.jsonl", events))["users"][ANA]["created_at"]) == "2023-04-12 04:53:57"


def test_only_curated_lists_are_interests():
    members = [commit(ANA, "graph.listitem", f"i{k}", {"list": uri(ANA, k), "subject": BO}) for k in "cmpu"]
    events = timed(
        *members,
        a_list(ANA, "c", "curatelist"),
        a_list(ANA, "m", "modlist"),
        commit(ANA, "graph.starterpack", "s", {"name": "Start here", "list": uri(ANA, "p")}),
        commit(CY, "graph.listitem", "intruder", {"list": uri(ANA, "c"), "subject": CY}),
    )
    loaded = load(save("events.jsonl", events))
    assert loaded.column("lists", "name") == ["c", "Start here"]
    assert list(loaded["list_members"]) == [(uri(ANA, "c"), BO), (uri(ANA, "p"), BO)]


def test_standard_input_with_a_torn_end(monkeypatch):
    monkeypatch.setattr("graphrec_loaders.batching.ROWS_PER_BATCH", 100)
    monkeypatch.setattr("graphrec_loaders.jetstream.state.EVENTS_PER_BLOCK", 70)
    events = timed(*(commit(ANA, "graph.follow", f"f{n}", {"subject": f"did:plc:{n}"}) for n in range(1000)))
    text = "\n".join(map(json.dumps, events))[:-20]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    loaded = load("-")
    assert len(loaded["follows"]) == 999
    assert loaded.notices == ["standard input: torn lines skipped: 1, the first on line 1000."]


def test_an_unknown_kind_of_event_is_counted():
    loaded = load(save("events.jsonl", timed({"did": ANA, "kind": "Commit"})))
    assert (loaded.rows, loaded.notices) == ({}, ["Left out events of an unknown kind: 1."])


def test_bad_records():
    path = save("events.jsonl", timed(account(ANA), commit(ANA, "graph.follow", "f", {"subject": "bo"})))
    assert "line 2: 'bo' is not a DID" in refusal(path)
    assert "it lacks 'subject'" in refusal(save(path, timed(commit(ANA, "graph.block", "b", {}))))
    assert "not JSON, like most lines" in refusal(save("a.csv", "a,b\nc,d\n"), format="jetstream")


def test_likes_reposts_replies_quotes_and_mentions_are_interactions():
    def post(user, collection="feed.post"):
        return {"uri": f"at://{user}/app.bsky.{collection}/1"}

    mentions = [{"features": [{"did": user} for user in (ANA, BO, "did:plc:di", "junk")]}]
    events = timed(
        commit(
            ANA,
            "feed.post",
            "p",
            {"reply": {"parent": post(BO)}, "embed": {"record": post(CY)}, "facets": mentions},
        ),
        commit(BO, "feed.like", "l1", {"subject": post(ANA)}),
        commit(BO, "feed.repost", "r1", {"subject": post(CY)}),
        commit(BO, "feed.like", "of-a-feed", {"subject": post(CY, "feed.generator")}),
        commit(BO, "feed.like", "undone", {"subject": post(CY)}),
        commit(BO, "feed.like", "undone"),
        commit(CY, "feed.post", "hidden", {"reply": {"parent": post(BO)}, **HIDDEN}),
    )
    assert set(load(save("events.jsonl", events))["interactions"]) == {
        (ANA, BO, "reply", NOON),
        (ANA, CY, "quote", NOON),
        (ANA, "did:plc:di", "mention", NOON),
        (BO, ANA, "like", NOON.replace(microsecond=1)),
        (BO, CY, "repost", NOON.replace(microsecond=2)),
    }
