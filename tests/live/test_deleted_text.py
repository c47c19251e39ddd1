"""Text that has gone stops counting before the index is refreshed."""

from live_answers import on_every_read_path
from networks import batches, ids, posted, store

ILL = ["chemotherapy again", "after chemotherapy", "#chemotherapy is over"]


def timelines(**texts):
    others = [post for n in range(1, 9) for post in posted(f"f{n}", f"weather{n} today", "lunch today")]
    return others + [post for author, own in texts.items() for post in posted(author, *own)]


def reasons(found):
    return " ".join(each.reason for each in found)


@on_every_read_path
def test_a_deleted_post_finds_nobody_and_is_named_nowhere(ladder):
    store(ladder, tweets=timelines(me=ILL, c01=[*ILL, "rowing"], c02=ILL[:2], c03=ILL))
    ladder.search("chemotherapy")
    index = ladder.index_directory.held
    assert "you both post about chemotherapy" in ladder.why("me", "c01", strategy="fof").reason
    ladder.write(batches({"tweets": timelines(me=ILL, c02=ILL[:2], c03=ILL[:1])}), sync=True, yes=True)
    assert ids(ladder.search("chemotherapy", user="me")) == ["c02", "c03"]
    assert ids(ladder.search("chemotherapy", 1, user="me")) == ["c02"]
    assert not ladder.search("rowing")
    for options in ({"strategy": "fof"}, {"interests": "chemotherapy"}):
        assert "chemo" not in ladder.why("me", "c01", **options).reason
    own = ladder.recommend("me", strategy="profile", query="own", profile="user", source="tweets")
    assert "chemo" not in reasons(each for each in own if each.id == "c01")
    assert "chemo" in ladder.why("me", "c02", strategy="fof").reason
    ladder.write(batches({"tweets": timelines(c02=ILL[:2], c03=ILL[:1])}), sync=True, yes=True)
    assert "chemo" not in reasons(ladder.recommend("me", strategy="fof"))
    assert ladder.index_directory.held is index


def test_a_bio_counts_for_the_words_that_it_still_has(ladder):
    store(ladder, users=[{"id": name, "bio": "chemotherapy and rowing"} for name in ("c01", "c02")])
    ladder.search("rowing")
    index = ladder.index_directory.held
    ladder.record(
        [{"type": "user", "user": "c01", "bio": None}, {"type": "user", "user": "c02", "bio": "Rowing!"}]
    )
    assert (ids(ladder.search("chemotherapy")), ids(ladder.search("rowing"))) == ([], ["c02"])
    assert ladder.index_directory.held is index


def test_an_edit_that_keeps_a_posts_length_counts_too(ladder):
    post = {"id": "1", "author": "c01"}
    store(ladder, tweets=[post | {"text": "cancer"}])
    assert ids(ladder.search("cancer")) == ["c01"]
    store(ladder, tweets=[post | {"text": "tennis"}])
    assert not ladder.search("cancer")


def test_a_stored_suggestion_goes_with_the_last_of_the_text_that_its_reason_quotes(ladder):
    def quoting():
        held = ladder.store.rows("suggested").to_pylist()
        return sorted(row["suggestion"] for row in held if "chemo" in row["reason"])

    bios = [{"id": name, "bio": "chemotherapy"} for name in ("c04", "c05")]
    tags = [{"user": "c06", "tag": "chemotherapy"}]
    store(ladder, tweets=timelines(c01=ILL, c02=ILL, c03=ILL), users=bios, user_tags=tags)
    ladder.batch(["me"], write=True, interests="chemotherapy")
    assert quoting() == ["c01", "c02", "c03", "c04", "c05", "c06"]
    ladder.write(batches({"tweets": timelines(c02=ILL[:1], c03=ILL), "user_tags": []}), sync=True, yes=True)
    assert quoting() == ["c02", "c03", "c04", "c05"]
    edits = {"c03": {"indexable": False}, "c04": {"bio": None}, "c05": {"bio": "Chemotherapy nurse"}}
    ladder.record([{"type": "user", "user": user, **cells} for user, cells in edits.items()])
    assert quoting() == ["c02", "c05"]
    edited = posted("c02", ILL[0])[0] | {"text": "rowing"}
    ladder.write(batches({"users": [{"id": "c05", "bio": "nurse"}], "tweets": [edited]}), as_of="now")
    assert quoting() == []


def test_a_stored_reason_that_still_holds_stays_in_any_script(ladder):
    tags = [{"user": user, "tag": tag} for user in ("me", "c01") for tag in ("競泳関係", "hip hop")]
    store(ladder, user_tags=tags, users=[{"id": "c01", "bio": "old"}])
    ladder.batch(["me"], write=True, strategy="fof")
    before = ladder.store.rows("suggested")
    assert "競泳関係" in " ".join(before["reason"].to_pylist())
    ladder.record([{"type": "user", "user": "c01", "bio": "new"}])
    assert ladder.store.rows("suggested") == before


def test_a_sync_needs_no_confirmation_for_the_suggestions_that_it_withdraws(ladder):
    store(ladder, users=[{"id": "c01", "bio": "chemotherapy"}], tweets=timelines(c02=ILL[:1]))
    ladder.batch(["me"], write=True, strategy="search", text="chemotherapy")
    summary = ladder.write(batches({"tweets": timelines()}), sync=True)
    assert (summary.tables["suggested"].removed, ladder.stats()["suggested"]) == (1, 1)
