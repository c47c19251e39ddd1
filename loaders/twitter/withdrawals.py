"""What goes when accounts stop being public."""

from collections.abc import Collection, Iterator

import pyarrow.compute as pc

from graphrec.reading import Job
from graphrec.tables import Removal

from ..batching import removal_by


def posts_of(users: Collection[str]) -> Iterator[Removal]:
    yield from removal_by("tweets", "author", sorted(users))
    yield from removal_by("interactions", "user", sorted(users))


def stored_retweets_of(users: Collection[str], job: Job) -> Iterator[Removal]:
    """A retweet is stored with the words of its original."""
    if users:
        wanted = (pc.field("kind") == "repost") & pc.field("target").isin(list(users))
        keys = job.stored("interactions", None).filter(wanted)["key"].drop_null().to_pylist()
        yield from removal_by("tweets", "id", sorted(set(keys)))
