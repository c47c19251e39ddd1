import pytest
from graphrec_loaders.crawl.mastodon_entities import public_post
from graphrec_loaders.mastodon_addresses import address

from graphrec.crawling import CrawlError

from .harness import Crawled, Earlier
from .servers import MastodonServer, Reply

NOBOT = '<p>No thanks <a href="/tags/nobot">#<span>NoBot</span></a></p>'


@pytest.fixture
def other(network, start):
    return start(MastodonServer(network, "b.test"))


@pytest.mark.parametrize("typed", ["@Me@A.test", " me@a.test\n", "https://a.test/@me"])
def test_a_seed_as_people_paste_it(mastodon, network, typed):
    network.add("me")
    me = Crawled("mastodon", typed, server=mastodon.url, minutes=0).users["me@a.test"]
    assert (me["handle"], me["url"], me["bio"]) == (
        "me@a.test",
        "https://a.test/@me",
        "Generated. Likes #tea",
    )


def test_when_an_account_was_made(mastodon, network):
    network.add("me")
    network["me"].profile = {"created_at": "2022-11-05T00:00:00.000Z"}
    assert str(mastodon.crawl().users["me@a.test"]["created_at"]) == "2022-11-05 00:00:00"


def test_international_domains_have_one_spelling():
    assert address("Ann@Bücher.test") == address("ann@xn--bcher-kva.test") == "ann@xn--bcher-kva.test"


def test_follows_come_from_the_home_server(mastodon, other, network):
    network.add("me", ["ann"])
    network.add("ann", ["bob", "cat"], home="b.test")
    network["cat"].home = "b.test"
    crawled = mastodon.crawl(servers={"b.test": other.url})
    assert crawled.follows("ann@b.test") == {"bob@a.test", "cat@b.test"}
    assert {"user": "ann@b.test", "tag": "tea"} in crawled.rows["user_tags"]


def test_a_server_that_is_not_the_home_is_not_believed(mastodon, network):
    network.add("me", home="b.test")
    with pytest.raises(CrawlError, match="not the account's home"):
        Crawled("mastodon", "me@b.test", server=mastodon.url)


@pytest.mark.parametrize("failure", ["down", "closed", "unknown name", "other software"])
def test_a_lost_server_costs_only_its_own_accounts(mastodon, other, network, failure):
    network.add("me", ["far", "ann"])
    network.add("far", ["bob"], home="b.test")
    network.add("ann", ["bob"])
    other.intercept = lambda _: Reply({"error": "no"}, 401 if failure == "closed" else 404)
    if failure == "down":
        other.stop()
    crawled = mastodon.crawl(servers={} if failure == "unknown name" else {"b.test": other.url})
    assert crawled.follows("ann@a.test") == {"bob@a.test"}
    assert "far@b.test" not in crawled.replaced["follows"]
    assert not crawled.users["far@b.test"]["suspended"]
    assert "(b.test: " in crawled.notices


@pytest.mark.parametrize(
    "profile",
    [
        {"discoverable": None},
        {"discoverable": False},
        {"discoverable": "true"},
        {"note": NOBOT},
        {"fields": [{"name": "Bots", "value": "#nobots"}]},
        {"limited": True},
        {"memorial": True},
        {"suspended": True},
    ],
)
def test_anything_short_of_consent_is_a_refusal(mastodon, network, profile):
    network.add("me", ["ann", "bob"])
    network["ann"].profile = profile
    crawled = mastodon.crawl()
    assert crawled.users["ann@a.test"]["discoverable"] is False
    assert crawled.users["bob@a.test"]["discoverable"] is True and crawled.posts("bob@a.test")


@pytest.mark.parametrize("discoverable", [True, False])
@pytest.mark.parametrize("indexable", [True, False, None])
def test_posts_need_indexable_even_a_seeds(mastodon, network, discoverable, indexable):
    flags = {"discoverable": discoverable, "indexable": indexable}
    network.add("me", ["ann"], profile=flags)
    network["ann"].profile = flags
    crawled = mastodon.crawl()
    assert len(crawled.rows["tweets"]) == (4 if indexable else 0)
    assert bool(mastodon.asked("statuses")) == bool(indexable)
    assert ("posts of me@a.test are not read" in crawled.notices) == (not indexable)


@pytest.mark.parametrize("verdict", ["limited", "suspended"])
@pytest.mark.parametrize("judge", ["the seed's server", "a stranger's"])
@pytest.mark.parametrize("listed_by", ["a.test", "c.test"])
def test_only_the_seeds_server_moderates(mastodon, other, start, network, verdict, judge, listed_by):
    stranger = start(MastodonServer(network, "c.test"))
    network.add("me", ["ann", "cy"])
    network.add("ann", ["far"], home=listed_by)
    network.add("cy", ["far"], home="c.test")
    network["far"].home = "b.test"
    blanked = {"discoverable": False, "indexable": False, "note": ""} if verdict == "suspended" else {}
    (stranger if judge == "a stranger's" else mastodon).copies["far"] = {verdict: True} | blanked
    far = mastodon.crawl(servers={"b.test": other.url, "c.test": stranger.url}).users["far@b.test"]
    assert far["discoverable"] is (judge == "a stranger's")
    assert bool(far["suspended"]) is (judge != "a stranger's" and verdict == "suspended")


@pytest.mark.parametrize(("verdict", "offered"), [("limited", True), ("suspended", False)])
def test_a_home_server_can_close_an_account_but_limits_it_only_there(
    mastodon, other, network, verdict, offered
):
    network.add("me", ["ann"])
    network.add("ann", ["far"])
    network.add("far", home="b.test", profile={verdict: True})
    mastodon.copies["far"] = {verdict: False}
    assert mastodon.crawl(servers={"b.test": other.url}).users["far@b.test"]["discoverable"] is offered


@pytest.mark.parametrize("agrees", [True, False])
def test_pleroma_keeps_consent_in_its_source(mastodon, network, agrees):
    network.add("me", profile={"source": {"pleroma": {"discoverable": agrees}}})
    entity = mastodon.entity("me")
    del entity["discoverable"]
    mastodon.intercept = lambda request: Reply(entity) if request["acct"] else None
    assert mastodon.crawl().users["me@a.test"]["discoverable"] is agrees


def test_a_placeholder_is_no_address(mastodon, network):
    network.add("me", ["ann", "lost"])
    network["lost"].profile = {"acct": "1093@handle.invalid"}
    assert set(mastodon.crawl().users) == {"me@a.test", "ann@a.test"}


def test_public_posts_say_whom_they_address(mastodon, network):
    def named(name):
        return {"id": name, "acct": name}

    reply = {"in_reply_to_account_id": "ann", "mentions": [named("ann"), named("far@b.test")]}
    quote = {"quote": {"state": "accepted", "quoted_status": {"account": named("bob")}}}
    boost = {"reblog": {"account": named("cat"), "mentions": [named("ann")]}, "content": ""}
    direct = {"visibility": "direct", "mentions": [named("secret")]}
    network.add("x", ["ann", "bob", "cat"])
    network.add("me", posts=[reply, quote, boost, direct])
    crawled = mastodon.crawl()
    expected = {"reply": "ann@a.test", "mention": "far@b.test", "quote": "bob@a.test", "repost": "cat@a.test"}
    assert crawled.interactions("me@a.test") == set(expected.items())
    assert [crawled.users[user]["discoverable"] for user in ("ann@a.test", "far@b.test")] == [True, False]
    assert "secret@a.test" not in crawled.users


def test_nobot_accounts_are_left_alone(mastodon, network):
    network.add("me", ["ann"])
    network.add("ann", ["me"], profile={"note": NOBOT})
    crawled = mastodon.crawl()
    assert not [request for request in mastodon.requests if "ann" in request.path + str(request.query)]
    assert not crawled.users["ann@a.test"]["bio"] and not crawled.follows("ann@a.test")
    with pytest.raises(CrawlError, match="#nobot"):
        mastodon.crawl("ann")


@pytest.mark.parametrize(("copy", "at_home"), [(True, False), (True, None), (None, True)])
def test_the_home_server_has_the_last_word_on_consent(mastodon, other, network, copy, at_home):
    network.add("me", ["ann"])
    network.add("ann", ["far"])
    network.add("far", home="b.test", profile={"discoverable": at_home})
    mastodon.copies["far"] = {"discoverable": copy}
    crawled = mastodon.crawl(servers={"b.test": other.url})
    assert crawled.users["far@b.test"]["discoverable"] is bool(at_home)


@pytest.mark.parametrize(
    ("copy", "before", "after"), [(None, True, True), (None, None, False), (False, True, False)]
)
def test_a_silent_copy_neither_gives_nor_withdraws_consent(mastodon, network, copy, before, after):
    network.add("me", ["far"])
    network["far"].home = "b.test"
    mastodon.copies["far"] = {"discoverable": copy, "url": "https://elsewhere.test/login"}
    far = mastodon.crawl(stored=Earlier(users=[{"id": "far@b.test", "discoverable": before}])).users[
        "far@b.test"
    ]
    assert far["discoverable"] is after
    assert far["url"] == "https://b.test/@far"


def test_a_moved_account_gives_way_to_its_successor(mastodon, network):
    network.add("new", ["bob"])
    network.add("me", ["old"])
    network["old"].profile = {"moved": mastodon.entity("new")}
    crawled = mastodon.crawl()
    assert crawled.users["old@a.test"]["discoverable"] is False
    assert crawled.follows("new@a.test") == {"bob@a.test"}
    with pytest.raises(CrawlError, match=r"Crawl new@a\.test instead"):
        mastodon.crawl("old")


def test_a_hidden_list_is_not_asked_for_and_stored_follows_stand_in(mastodon, network):
    network.add("me", ["ann"], profile={"hide_collections": True})
    network.add("ann", ["bob"])
    crawled = mastodon.crawl(
        stored=Earlier(follows=[{"follower": "me@a.test", "followee": "ann@a.test"}]), tokens={"a.test": "t"}
    )
    assert not mastodon.asked("-me/following") and not mastodon.asked("-me/followers")
    assert crawled.users["me@a.test"]["hides_follows"] is True
    assert "me@a.test" not in crawled.replaced["follows"]
    assert crawled.follows("ann@a.test") == {"bob@a.test"}
    assert "hidden" in crawled.notices


def test_only_public_posts_are_kept(mastodon, network):
    hidden = [{"visibility": level, "content": "secret"} for level in ("unlisted", "private", "direct")]
    public = {"content": "<p>Tea &amp; cake</p><p>at<br>four</p>"}
    network.add("me", posts=[*hidden, {"reblog": {"id": "1"}}, public])
    assert [post["text"] for post in mastodon.crawl().rows["tweets"]] == ["Tea & cake\nat\nfour"]


def test_a_closed_server_asks_for_a_token(mastodon, network):
    network.add("me")
    mastodon.intercept = lambda request: None if "Authorization" in request.headers else Reply({}, 401)
    with pytest.raises(CrawlError, match=r"GRAPHREC_MASTODON_TOKEN to a\.test=TOKEN"):
        mastodon.crawl()
    assert "me@a.test" in mastodon.crawl(tokens={"A.test": "s3cret"}).users


def test_a_token_goes_only_to_its_own_server(mastodon, other, network):
    network.add("me", ["far"])
    network["far"].home = "b.test"
    away = Reply({}, 302, {"Location": f"{other.url}/redirected"})
    mastodon.intercept = lambda request: away if request.path.endswith("statuses") else None
    crawled = mastodon.crawl(servers={"b.test": other.url}, tokens={"a.test": "s3cret"})
    assert {request.headers["Authorization"] for request in mastodon.requests} == {"Bearer s3cret"}
    assert other.asked("redirected") and other.asked("lookup")
    assert "s3cret" not in f"{other.requests}{crawled.notices}{crawled.rows}"


@pytest.mark.parametrize(("written", "stored"), [("nb", "no"), ("und", None)])
def test_a_posts_language_is_spelt_as_search_spells_it(written, stored):
    status = {"uri": "https://a.test/1", "content": "hei", "visibility": "public", "language": written}
    assert public_post(status, "me@a.test")["language"] == stored
