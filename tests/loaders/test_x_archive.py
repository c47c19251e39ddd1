"""A made-up archive in X's layout."""

import io
import json
import random
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

from .loaded import load, refusal, save

WHEN = "Wed Oct 10 20:19:24 +0000 2018"
BO = {"id_str": "201", "screen_name": "bo", "name": "Bo"}


def tweet(id, text, **rest):
    return {"tweet": {"id_str": id, "full_text": text, "created_at": WHEN, **rest}}


ENTRIES = {
    "account": [
        {"account": {"accountId": "100", "username": "ana", "accountDisplayName": "Ana", "email": "SECRET"}}
    ],
    "profile": [{"profile": {"description": {"bio": "Jazz", "location": ""}}}],
    "following": [{"following": {"accountId": "201"}}, {"following": {"accountId": "202"}}],
    "follower": [{"follower": {"accountId": "203"}}],
    "block": [{"blocking": {"accountId": "204"}}],
    "mute": [],
    "tweets": [
        tweet("1", "tea &amp; #jazz", entities={"hashtags": [{"text": "jazz"}]}),
        tweet("2", "RT @bo: hello", entities={"user_mentions": [BO]}, retweeted=False),
        tweet("3", "with a tpyo", edit_info={"initial": {"editTweetIds": ["3", "4"]}}),
    ],
    "tweets-part1": [tweet("4", "with a typo"), tweet("5", "A long post that…")["tweet"]],
    "note-tweet": [
        {"noteTweet": {"createdAt": "2018-10-10T20:19:23.000Z", "core": {"text": "A long post that ends"}}}
    ],
    **{
        name: [tweet("9", "SECRET")]
        for name in ("direct-messages", "deleted-tweets", "twitter-circle-tweet", "tweet-headers")
    },
}


def script(name, entries):
    return (
        f"window.YTD.{name.removesuffix('-part1').replace('-', '_')}.part0 = {json.dumps(entries, indent=2)}"
    )


def files(**changes):
    scripts = {f"data/{name}.js": script(name, entries) for name, entries in (ENTRIES | changes).items()}
    viewer = {"Your archive.html": "<html>", "assets/js/profile.js": "var viewer"}
    return scripts | viewer | {"data/direct_messages_media/follows.csv": "SECRET,x\n"}


def zipped(contents):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in contents.items():
            archive.writestr(name, text)
    return packed.getvalue()


def unpacked(**changes):
    for name, text in files(**changes).items():
        save(f"downloads/archive/{name}", text)
    return Path("downloads/archive")


@pytest.mark.parametrize(
    "paths",
    [
        lambda: [save("twitter-2024.zip", zipped(files()))],
        lambda: [save("again.zip", zipped({f"archive/{name}": text for name, text in files().items()}))],
        lambda: [unpacked()],
        lambda: [unpacked().parent],
        lambda: [unpacked() / "data"],
        lambda: sorted(unpacked().glob("data/*.js"), reverse=True),
    ],
)
def test_an_archive_however_it_is_given(paths):
    loaded = load(*paths())
    assert set(loaded["follows"]) == {("100", "201"), ("100", "202"), ("203", "100")}
    assert list(loaded["blocks"]) == [("100", "204")]
    texts = {"1": "tea & #jazz", "2": "RT @bo: hello", "4": "with a typo", "5": "A long post that ends"}
    assert {id: row["text"] for id, row in loaded["tweets"].items()} == texts
    assert {row["author"] for row in loaded["tweets"].values()} == {"100"}
    assert [key[:3] for key in loaded["interactions"]] == [("100", "201", "repost")]
    assert [
        (row["handle"], row["name"], row.get("bio")) for row in [*loaded["users"].values(), *loaded.presumed]
    ] == [
        ("ana", "Ana", "Jazz"),
        ("bo", "Bo", None),
    ]
    assert "SECRET" not in str(loaded.rows)


def test_one_file_needs_an_owner_from_beside_it_or_from_the_option():
    beside = unpacked() / "data/following.js"
    alone = save("following.js", beside.read_text())
    assert list(load(beside)["follows"]) == list(load(alone, owner="100", relation="following")["follows"])
    assert "--owner ID" in refusal(alone)
    assert "archive of account 100, not 7" in refusal(beside, owner="7")
    assert "no account, follows or public tweets" in refusal(beside.with_name("direct-messages.js"))


def test_a_protected_account_keeps_its_posts_out():
    history = [
        {"protectedHistory": {"protectedAt": "2024-02-01T00:00:00.000Z", "action": "Protect"}},
        {"protectedHistory": {"protectedAt": "2024-01-01T00:00:00.000Z", "action": "Unprotect"}},
    ]
    loaded = load(unpacked(**{"protected-history": history}))
    assert loaded["users"]["100"]["private"] and not loaded["tweets"] and len(loaded["follows"]) == 3


def test_when_the_account_was_made():
    account = [{"account": {"accountId": "100", "createdAt": "2009-03-01T12:00:00.000Z"}}]
    assert str(load(unpacked(account=account))["users"]["100"]["created_at"]) == "2009-03-01 12:00:00"


def test_damage_is_named():
    whole = zipped(files())
    assert "cut short or damaged" in refusal(save("a.zip", whole[:-200]))
    assert "Cannot read a.zip/data/account.js" in refusal(save("a.zip", whole[:60] + b"\0" * 20 + whole[80:]))
    cut = files() | {"data/tweets.js": script("tweets", ENTRIES["tweets"])[:-30]}
    assert "a.zip/data/tweets.js, line" in refusal(save("a.zip", zipped(cut)))
    assert "following.js, line 2: not shaped" in refusal(unpacked(following=[{"following": {}}]))


def test_a_zip_that_swells_past_the_limit_is_not_unpacked(monkeypatch):
    monkeypatch.setattr("graphrec.reading.sources.FREE_EXPANSION", 0)
    assert "the limit" in refusal(save("a.zip", zipped(files() | {"data/tweets.js": " " * 2**23})))


def note(text, second=24, **rest):
    return {"noteTweet": {"createdAt": f"2018-10-10T20:19:{second}.000Z", "core": {"text": text, **rest}}}


def archive_of(tweets, notes=()):
    return unpacked(**{"tweets": tweets, "tweets-part1": [], "note-tweet": list(notes)})


def test_long_posts_of_one_second_keep_their_own_text():
    cut_and_whole = [
        ("My thread on jazz: horns…", "My thread on jazz: horns and reeds"),
        ("My thread on jazz: drums &amp;… https://t.co/pic", "My thread on jazz: drums & bass"),
        ("@bo @cy Well… see https://t.co/a first, then…", "Well… see https://t.co/b first, then listen"),
        ("My thread on jazz: so it begins…", None),
        ("My thread on jazz: horns", None),
        ("@bo …", None),
    ]
    rng = random.Random(0)
    tweets = [tweet(str(at), cut) for at, (cut, _) in enumerate(cut_and_whole)]
    for _ in range(10):
        notes = [note(whole, rng.choice([23, 24, 24])) for _, whole in cut_and_whole if whole]
        texts = load(archive_of(tweets, rng.sample(notes, 3))).column("tweets", "text")
        assert texts == [whole or cut for cut, whole in cut_and_whole]


def test_a_post_that_two_long_texts_fit_alike_stays_cut():
    tweets = [tweet("1", "The same first words…")]
    one, other = "The same first words and one end", "The same first words and another"
    assert load(archive_of(tweets, [note(one), note(other)])).column("tweets", "text") == [
        "The same first words…"
    ]
    assert load(archive_of(tweets, [note(one), note(other, 23)])).column("tweets", "text") == [one]


def linking(id, *urls, text="Look https://t.co/x", mentions=()):
    entities = {"urls": [{"expanded_url": url} for url in urls], "user_mentions": list(mentions)}
    return tweet(id, text, entities=entities)


def test_a_link_to_a_post_quotes_its_author():
    cy = {"id_str": "202", "screen_name": "cy"}
    tweets = [
        linking("1", "https://twitter.com/Bo/status/7"),
        linking("2", "https://x.com/cy/status/6", "https://x.com/bo/status/7?s=20", mentions=[BO, cy]),
        linking("3", "https://x.com/ana/status/1"),
        linking(
            "4", "https://x.com/bo/status/7/photo/1", "https://x.com/i/status/7", "https://x.com/bo", None
        ),
        linking("5", "https://x.com/bo/status/7", text="RT @cy: look", mentions=[cy]),
        linking("6", "https://x.com/stranger/status/7"),
        linking("7", "https://netflix.com/bo/status/7"),
    ]
    loaded = load(archive_of(tweets))
    assert sorted((row["key"], row["kind"], row["target"]) for row in loaded.rows["interactions"]) == [
        ("1", "quote", "201"),
        ("2", "mention", "202"),
        ("2", "quote", "201"),
        ("5", "repost", "202"),
    ]
    assert "Left out quotes of accounts whose id is not known: 1." in loaded.notices


def test_a_quote_finds_its_author_among_the_stored_twitter_accounts(embedded):
    embedded.load(save("users.csv", "id,handle\n201,bo\ndid:plc:cy,cy\n"))
    quotes = [linking("1", "https://x.com/bo/status/7"), linking("2", "https://x.com/cy/status/8")]
    embedded.load(archive_of(quotes))
    [row] = embedded.store.rows("interactions").to_pylist()
    assert (row["user"], row["target"], row["at"]) == ("100", "201", datetime(2018, 10, 10, 20, 19, 24))


def test_a_quote_goes_with_an_edit_and_with_protection():
    edited = linking("1", "https://x.com/bo/status/7", mentions=[BO])
    edited["tweet"]["edit_info"] = {"initial": {"editTweetIds": ["1", "2"]}}
    assert not load(archive_of([edited]))["interactions"]
    history = [{"protectedHistory": {"protectedAt": "2024-02-01T00:00:00.000Z", "action": "Protect"}}]
    quote = linking("1", "https://x.com/bo/status/7", mentions=[BO])
    assert not load(unpacked(tweets=[quote], **{"protected-history": history}))["interactions"]
