"""The graph that requests read: the live store, with one index that no request rebuilds."""

from contextlib import suppress

import numpy as np

from graphrec.client import Graph
from graphrec.errors import NoQueryError, UnknownUserError
from graphrec.index import Index
from graphrec.options import HORIZONS
from graphrec.store import Store
from graphrec.web.finder import AccountFinder, AccountSummary


class ServedGraph(Graph):
    _hints = False  # "did you mean" reads every handle, and the API never shows it
    _holds_back = True


class PinnedIndexGraph(ServedGraph):
    def __init__(self, store: Store, index: Index) -> None:
        super().__init__(store)
        self.pinned = self.index_directory.held = index
        self.finder = AccountFinder(store, index)

    def _index_in_use(self, stamp: object = None) -> Index:
        return self.pinned

    def find_people(
        self, typed: str, count: int, offset: int = 0, user: str | None = None
    ) -> tuple[list[AccountSummary], int]:
        live = self._live_user(user)
        index = self._layer_over(self.pinned).updated_index(self.store, live.changes)
        return self.finder.find(index, live, typed, count, offset)

    def common_interests(self) -> list[str]:
        return self.finder.interests(self.store.rules())

    def sample_users(self) -> list[str]:
        """The users with the most, the median and the fewest follows, who take different code paths."""
        order = np.argsort(-self.pinned.friend_counts, kind="stable")
        return self.pinned.accounts.ids.at(order[[0, len(order) // 2, -1]] if len(order) else order)

    def warm_up(self) -> None:
        """Builds and compiles what the page's views need, so that no visitor waits for it."""
        words = next(iter(self.common_interests()), "any")
        for user in self.sample_users():
            with suppress(UnknownUserError):  # deleted since the index was made
                self.recommend(user)
        with suppress(UnknownUserError):
            for user in self.sample_users()[:1]:
                self.recommend(user, interests=words, like=[user])
                for source in self.pinned.sources:
                    self.profile(user, source)
                    with suppress(NoQueryError):
                        self.recommend(user, strategy="facet", source=source)
        for account in self.find_people("", 1)[0]:
            with suppress(UnknownUserError):
                self.similar(account.id)
        for horizon in HORIZONS:
            self.recommend(horizon=horizon)
        if self.pinned.sources:
            with suppress(NoQueryError):
                self.search(words)
