"""The included mapping for Mastodon, read by a role that has only the grants in the manual."""

import re
from datetime import datetime
from pathlib import Path

import pytest

from graphrec.tables import TABLES
from graphrec.text.markup import shown_bio

from .loaded import load, refusal, save

HERE = Path(__file__).resolve().parent
MANUAL = (HERE.parent.parent / "docs" / "databases.md").read_text("utf-8")
GRANTS = "".join(re.findall(r"^GRANT [^;]*;", MANUAL, re.MULTILINE))
FOR_VIEWER = {str(number) for number in range(10, 20)}


@pytest.fixture
def mastodon(postgres):
    """The server's zone is far from UTC, in which Mastodon's times are."""
    postgres.sql("".join((HERE / f"mastodon_{part}.sql").read_text() for part in ("schema", "rows")) + GRANTS)
    postgres.sql(f"ALTER DATABASE {postgres.name} SET timezone = 'Asia/Tokyo'")
    save("mastodon.toml", f'uri = "{postgres.uri("graphrec")}"\nmapping = "mastodon"\n')
    return postgres


def suggested(graph, user="viewer"):
    """Everyone who may be suggested, since each account has a follower."""
    return {each.id for each in graph.recommend(user, k=100, strategy="popular", bots=True)}


def posts_in(graph):
    return set(graph.store.rows("tweets")["text"].to_pylist())


def test_mastodons_rules_decide_who_is_suggested(mastodon, embedded):
    embedded.load("mastodon.toml", sync=True)
    assert suggested(embedded) == FOR_VIEWER
    assert suggested(embedded, "locked") >= {"40", "41", "42", "43", "44", "45", "46"}
    by_default = {each.handle: each for each in embedded.recommend("viewer", k=100)}
    assert {each.id for each in by_default.values()} <= FOR_VIEWER - {"17"}
    assert by_default["remote@far.example"].reason.startswith("followed by friend")
    assert not [each for each in by_default.values() if "hiding_friend" in each.reason or "3" in each.via]


def test_nothing_private_is_stored(mastodon, embedded):
    embedded.load("mastodon.toml", sync=True)
    everything = {name: embedded.store.rows(name).to_pylist() for name in TABLES}
    assert "secret" not in str(everything)
    assert "'-99'" not in str(everything)
    assert {row["text"]: row["tags"] for row in everything["tweets"]} == {
        "saxophone": ["jazz"],
        "trombone": None,
        "tuba": None,
    }
    assert [(row["user"], row["tag"]) for row in everything["user_tags"]] == [("11", "jazz")]


def test_profiles(mastodon):
    users = load("mastodon.toml")["users"]
    assert shown_bio(users["12"].pop("bio")) == "Sax & drums\nI'm <b>"
    assert users["12"] == {
        "id": "12",
        "handle": "remote@far.example",
        "name": "Remy",
        "url": "https://far.example/@remote",
        "followers": 500,
        "following": 40,
        "posts": 7,
        "last_active": datetime(2024, 3, 1),
        "created_at": datetime(2022, 11, 5),
        "discoverable": True,
        "indexable": True,
    } | dict.fromkeys(("bot", "suspended", "private", "hides_follows", "follows_complete"), False)
    assert (users["10"]["bio"], users["10"]["follows_complete"]) == ("I <3 jazz &c.", True)

    def having(flag):
        return {int(user) for user, row in users.items() if row[flag]}

    assert having("suspended") == {23, 26, 27, 28, 31, 32, 34}
    assert (having("bot"), having("hides_follows"), having("private")) == ({17}, {3}, set())


def test_a_second_sync_obeys_what_has_changed(mastodon, embedded):
    embedded.load("mastodon.toml", sync=True)
    assert suggested(embedded) == FOR_VIEWER
    assert not embedded.load("mastodon.toml", sync=True).changes_anything
    mastodon.sql(
        """UPDATE accounts SET discoverable = NULL WHERE id = 13;
        UPDATE accounts SET indexable = false WHERE id = 12;
        DELETE FROM follows WHERE target_account_id = 14; DELETE FROM accounts WHERE id = 14;
        INSERT INTO blocks VALUES (18, 1); DELETE FROM blocks WHERE target_account_id = 41;
        UPDATE mutes SET expires_at = '2024-03-02' WHERE target_account_id = 44;
        UPDATE account_domain_blocks SET domain = 'notbanned.example';
        DELETE FROM follow_requests;
        DELETE FROM domain_blocks WHERE domain = 'limited.example';
        UPDATE statuses SET deleted_at = '2024-03-02' WHERE id = 100"""
    )
    embedded.load("mastodon.toml", sync=True)
    assert suggested(embedded) == {"10", "11", "12", "16", "17", "19", "30", "40", "41", "44", "46"}
    assert posts_in(embedded) == {"tuba"}
    assert not embedded.search("saxophone trombone")


def test_a_request_for_deletion_counts_where_the_schema_has_it(mastodon):
    mastodon.sql(
        """ALTER TABLE accounts ADD requested_deletion_at timestamp;
        UPDATE accounts SET requested_deletion_at = '2024-03-02' WHERE id = 10"""
    )
    assert "permission denied for table accounts" in refusal("mastodon.toml")
    mastodon.sql("GRANT SELECT (requested_deletion_at) ON accounts TO graphrec")
    users = load("mastodon.toml")["users"]
    assert (users["10"]["suspended"], users["11"]["suspended"]) == (True, False)


def test_only_an_authors_newest_posts_are_read(mastodon):
    mastodon.sql("INSERT INTO statuses SELECT n, 11, 'tuba' FROM generate_series(1000, 1100) n")
    ids = {int(row["id"]) for row in load("mastodon.toml").rows["tweets"] if row["author"] == "11"}
    assert ids == set(range(1001, 1101))


def test_odd_values_from_another_server_do_not_stop_a_sync(mastodon):
    mastodon.sql(
        """UPDATE account_stats SET followers_count = -1, statuses_count = 9e18,
            last_status_at = '12024-01-01';
        UPDATE accounts SET note = repeat('x', 1000001) WHERE id = 12;
        INSERT INTO statuses (id, account_id, text, created_at)
        VALUES (200, 12, repeat('x', 1000001), '0044-03-15 BC'), (201, 12, '', '2024-03-01');
        INSERT INTO tags VALUES (9, repeat('x', 600));
        INSERT INTO statuses_tags VALUES (200, 9); INSERT INTO featured_tags VALUES (12, 9)"""
    )
    loaded = load("mastodon.toml")
    assert loaded["users"]["12"].keys().isdisjoint({"followers", "posts", "last_active"})
    assert loaded["tweets"]["200"] == {"id": "200", "author": "12", "text": "x" * 100_000, "tags": []}


def test_a_query_overrides_that_of_the_mapping(mastodon):
    own = "[tables]\ntweets = \"SELECT 1 AS id, 10 AS author, 'mine' AS text\"\n"
    loaded = load(save("own.toml", Path("mastodon.toml").read_text() + own))
    assert loaded.column("tweets", "text") == ["mine"]
    assert list(loaded["dismissals"]) == [("1", "45")]
