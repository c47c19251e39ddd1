import pytest

from graphrec.crawling import CrawlError

from .harness import Crawled, Earlier
from .network import generate
from .servers import RECENTLY, BlueskyServer, Reply, did, list_uri


@pytest.mark.parametrize(
    "typed",
    ["@Me.bsky.test", "\u202a@me.bsky.test\u202c ", "https://bsky.app/profile/me.bsky.test/", "did:plc:me"],
)
def test_a_seed_as_people_paste_it(bluesky, network, typed):
    network.add("me")
    me = Crawled("bluesky", typed, server=bluesky.url, minutes=0).users[did("me")]
    assert (me["handle"], me["url"]) == ("me.bsky.test", "https://bsky.app/profile/did:plc:me")


def test_logged_in_only_accounts_leave_nothing_but_their_refusal(bluesky, network):
    network.add("me", ["shy"], lists={"pals": ("curatelist", ["shy"])})
    network.add("shy", ["me", "secret"], opted_out=True)
    crawled = bluesky.crawl()
    known = {column: value for column, value in crawled.users[did("shy")].items() if value is not None}
    assert known == {
        "id": did("shy"),
        "handle": "",
        "name": "",
        "bio": "",
        "discoverable": False,
        "private": True,
        "indexable": False,
        "suspended": False,
    }
    assert crawled.follows(did("me")) == {did("shy")}
    assert not crawled.follows(did("shy")) and not crawled.rows["list_members"]
    assert not [request for request in bluesky.requests if did("shy") in str(request.query)]
    with pytest.raises(CrawlError, match="hidden from logged-out viewers"):
        bluesky.crawl("shy")


def test_only_an_opt_out_that_came_from_the_label_is_lifted_with_it(bluesky, network):
    network.add("me", ["ann", "bob", "cat"])
    network["cat"].declares = True
    before = [
        {"id": did(name), "discoverable": False, "private": name != "bob"} for name in ("ann", "bob", "cat")
    ]
    for minutes, lifted in ((0, []), (1, ["ann"])):
        users = bluesky.crawl(stored=Earlier(users=before), minutes=minutes).users
        assert [
            name for name in ("ann", "bob", "cat") if users[did(name)]["discoverable"] is not False
        ] == lifted


@pytest.mark.parametrize("budget", [20, 60])
def test_whatever_the_budget_no_declaration_is_passed_over(bluesky, network, budget):
    network.update(generate(200, budget))
    declared = {did(name) for name in list(network)[::3]}
    for person in network.values():
        person.declares = did(person.name) in declared
    crawled = bluesky.crawl("u0", max_requests=budget)
    offered = {user for user, row in crawled.users.items() if row["discoverable"] is not False}
    assert offered and not offered & declared and "No other new account is suggested" in crawled.notices
    assert not [request for request in bluesky.asked("getAuthorFeed") if request["actor"] in declared]


@pytest.mark.parametrize("label", ["spam", "impersonation"])
def test_an_account_labelled_as_a_nuisance_is_not_suggested(bluesky, network, label):
    network.add("me", ["ann"])
    network.add("ann", ["bad", "cleared"])
    network["bad"].profile = {"labels": [{"val": label}]}
    network["cleared"].profile = {"labels": [{"val": label, "neg": True}]}
    users = bluesky.crawl().users
    assert (users[did("bad")]["discoverable"], users[did("cleared")]["discoverable"]) == (False, None)


def test_whoever_opted_out_of_a_starter_pack_is_not_on_it(bluesky, network):
    network.add("x", ["a", "b"])
    network.add("me", lists={"Pack": ("referencelist", ["a", "b"])})

    def mark_the_first(request):
        if request["list"]:
            reply = bluesky.answer(request)
            reply.body["items"][0]["subjectOptedOut"] = True
            return reply
        return None

    bluesky.intercept = mark_the_first
    assert [row["user"] for row in bluesky.crawl().rows["list_members"]] == [did("b")]


def test_public_posts_say_whom_they_address_and_those_accounts_are_checked(bluesky, network):
    def post(name):
        return {"uri": f"at://{did(name)}/app.bsky.feed.post/1"}

    mentions = [{"features": [{"did": did(name)} for name in ("ann", "cat", "me", "shy")]}]
    own = {"reply": {"parent": post("ann")}, "embed": {"record": {"record": post("bob")}}, "facets": mentions}
    network.add("x", ["ann", "bob", "cat", "dan"])
    network.add("shy", opted_out=True)
    network.add(
        "me",
        posts=[own, {"by": "dan", "facets": mentions}, {"embed": {"record": {"uri": list_uri("x", "l")}}}],
    )
    crawled = bluesky.crawl()
    expected = {"reply": "ann", "quote": "bob", "mention": "cat", "repost": "dan"}
    assert crawled.interactions(did("me")) == {(kind, did(name)) for kind, name in expected.items()}
    assert {row["at"].isoformat() for row in crawled.rows["interactions"]} == {RECENTLY[:19]}
    assert crawled.users[did("cat")]["handle"] == "cat.bsky.test"


def test_likely_suggestions_are_checked(bluesky, network):
    network.add("me", ["ann"])
    network.add("ann", ["dead", "robot", "quiet", "nameless"])
    listed = Reply(
        {"subject": bluesky.view("ann"), "follows": list(map(bluesky.view, network["ann"].follows))}
    )
    bluesky.intercept = lambda request: (
        listed if request.path.endswith("getFollows") and request["actor"] == did("ann") else None
    )
    network["dead"].gone = True
    network["robot"].profile = {"labels": [{"val": "bot"}], "createdAt": "2023-04-12T04:53:57Z"}
    network["quiet"].profile = {"createdAt": "0001-01-01T00:00:00Z"}
    network["quiet"].posts = [{"createdAt": "2020-01-01T02:00:00.1234567+02:00"}]
    network["nameless"].profile = {"handle": "handle.invalid"}
    users = bluesky.crawl().users
    assert users[did("dead")]["suspended"] is True
    assert (users[did("robot")]["bot"], users[did("robot")]["posts"]) == (True, 2)
    assert str(users[did("quiet")]["last_active"]) == "2020-01-01 00:00:00.123456"
    assert users[did("nameless")]["handle"] == ""
    joined = [str(users[did(name)].get("created_at")) for name in ("robot", "quiet")]
    assert joined == ["2023-04-12 04:53:57", "None"]


def test_posts_are_the_authors_own_and_never_from_the_future(bluesky, network):
    facet = {"features": [{"$type": "app.bsky.richtext.facet#tag", "tag": "東京"}, {"did": did("ann")}]}
    own = {"tags": ["birds"], "facets": [facet], "createdAt": "2999-01-01T00:00:00Z"}
    network.add("ann")
    network.add("me", posts=[own, {"by": "ann"}, {"text": ""}])
    crawled = bluesky.crawl()
    [post] = crawled.posts(did("me"))
    assert post["tags"] == ["birds", "東京"]
    assert post["created_at"].isoformat() == RECENTLY[:19]
    assert crawled.users[did("me")]["language"] == "en"


def test_lists_and_packs_are_interests_but_moderation_lists_are_not(bluesky, network):
    lists = {"Birders": ("curatelist", ["a"]), "Pack": ("referencelist", ["b"]), "Spam": ("modlist", ["c"])}
    network.add("x", ["a", "b", "c"])
    network.add("me", ["ann"])
    network.add("ann", lists=lists)
    crawled = bluesky.crawl()
    assert {row["name"] for row in crawled.rows["lists"]} == {"Birders", "Pack"}
    assert {row["user"] for row in crawled.rows["list_members"]} == {did("a"), did("b")}
    assert crawled.replaced["list_members"] == {list_uri("ann", "Birders"), list_uri("ann", "Pack")}
    assert did("c") not in crawled.users


def test_blocks_come_from_the_seeds_own_server_and_subscribed_lists(bluesky, network, start, embedded):
    network.add("mod", ["spammer"], lists={"Spam": ("modlist", ["spammer"])})
    network.add("me", blocks=["troll"], blocked_lists=[list_uri("mod", "Spam"), list_uri("left", "Old")])
    own = start(BlueskyServer(network))
    bluesky.data_server = own.url
    crawled = bluesky.crawl(directory=own.url)
    embedded.crawl("bluesky", "me.bsky.test", server=bluesky.url, directory=own.url)
    assert set(embedded.store.rows("blocks")["target"].to_pylist()) == {did("troll"), did("spammer")}
    assert own.asked("listRecords") and not bluesky.asked("listRecords")
    assert not crawled.rows["lists"]
    assert "cannot see whom you mute" in crawled.notices and "not read to the end" not in crawled.notices


def test_unread_blocks_are_reported(bluesky, network):
    network.add("me", ["ann"])
    bluesky.intercept = lambda request: Reply({}, 501) if request["repo"] else None
    assert "Cannot read the blocks of me.bsky.test" in bluesky.crawl().notices
