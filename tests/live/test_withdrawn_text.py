"""Text that has gone stops counting before the index is refreshed."""

from networks import batches, ids, posted, store

ILL = ["chemotherapy again", "after chemotherapy", "chemotherapy is over"]


def timelines(**texts):
    others = [post for n in range(1, 9) for post in posted(f"f{n}", f"weather{n} today", "lunch today")]
    return others + [post for author, own in texts.items() for post in posted(author, *own)]


def reasons(found):
    return " ".join(each.reason for each in found)


def test_a_deleted_post_finds_nobody_and_is_named_nowhere(ladder):
    store(ladder, tweets=timelines(me=ILL, c01=[*ILL, "rowing"], c02=ILL[:2], c03=ILL))
    ladder.search("chemotherapy")
    index = ladder.home.held
    assert "also posts about chemotherapy" in ladder.why("me", "c01", strategy="fof").reason
    ladder.write(batches({"tweets": timelines(me=ILL, c02=ILL[:2], c03=ILL[:1])}), sync=True, yes=True)
    assert ids(ladder.search("chemotherapy", user="me")) == ["c02", "c03"]
    assert ids(ladder.search("chemotherapy", 1, user="me")) == ["c02"]
    assert not ladder.search("rowing")
    for options in ({}, {"interests": "chemotherapy"}):
        assert "chemo" not in ladder.why("me", "c01", strategy="fof", **options).reason
    own = ladder.recommend("me", strategy="profile", query="own", profile="user", source="tweets")
    assert "chemo" not in reasons(each for each in own if each.id == "c01")
    assert "chemo" in ladder.why("me", "c02", strategy="fof").reason
    ladder.write(batches({"tweets": timelines(c02=ILL[:2], c03=ILL[:1])}), sync=True, yes=True)
    assert "chemo" not in reasons(ladder.recommend("me", strategy="fof"))
    assert ladder.home.held is index


def test_a_bio_counts_for_the_words_that_it_still_has(ladder):
    store(ladder, users=[{"id": name, "bio": "chemotherapy and rowing"} for name in ("c01", "c02")])
    ladder.search("rowing")
    index = ladder.home.held
    ladder.record(
        [{"type": "user", "user": "c01", "bio": None}, {"type": "user", "user": "c02", "bio": "Rowing!"}]
    )
    assert (ids(ladder.search("chemotherapy")), ids(ladder.search("rowing"))) == ([], ["c02"])
    assert ladder.home.held is index


def test_an_edit_that_keeps_a_posts_length_counts_too(ladder):
    post = {"id": "1", "author": "c01"}
    store(ladder, tweets=[post | {"text": "cancer"}])
    assert ids(ladder.search("cancer")) == ["c01"]
    store(ladder, tweets=[post | {"text": "tennis"}])
    assert not ladder.search("cancer")
