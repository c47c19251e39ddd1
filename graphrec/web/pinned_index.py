"""What a server answers from: the live store, and one index that is never rebuilt under a request."""

from contextlib import suppress

import numpy as np

from graphrec.client import Graph
from graphrec.errors import NoQueryError, UnknownUserError
from graphrec.index import Index
from graphrec.store import Store
from graphrec.web.directory import Directory


class ServedGraph(Graph):
    _hints = False  # a visitor is never shown them, and they take reading every handle


class PinnedIndexGraph(ServedGraph):
    def __init__(self, store: Store, index: Index) -> None:
        super().__init__(store)
        self.held = self.index_directory.held = index
        self.directory = Directory(store, index)

    def _index_in_use(self, stamp: object = None) -> Index:
        return self.held

    def examples(self) -> list[str]:
        """The accounts with the most follows, a usual number and the fewest. Each takes its own way."""
        order = np.argsort(-self.held.friend_counts, kind="stable")
        return self.held.accounts.ids.at(order[[0, len(order) // 2, -1]] if len(order) else order)

    def rehearse(self) -> None:
        """Builds and compiles what the page's views need, so that no visitor waits for it."""
        words = self.directory.interests[0] if self.directory.interests else "any"
        for user in self.examples():
            with suppress(UnknownUserError):  # deleted since the index was made
                self.recommend(user)
        with suppress(UnknownUserError):
            for user in self.examples()[:1]:
                self.recommend(user, interests=words, like=[user])
                for source in self.held.sources:
                    self.profile(user, source)
                    with suppress(NoQueryError):
                        self.recommend(user, strategy="facet", source=source)
        for account in self.directory.find("", 1)[0]:
            with suppress(UnknownUserError):
                self.similar(account.id)
        self.recommend()
        if self.held.sources:
            with suppress(NoQueryError):
                self.search(words)
