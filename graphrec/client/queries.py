"""The methods that suggest, explain and evaluate."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pyarrow as pa

from graphrec.client.administration import Administration
from graphrec.errors import OptionError, UnknownUserError
from graphrec.evidence import with_evidence_as_json
from graphrec.files import output
from graphrec.options import FILTER_OPTIONS, OWNERS, Options, as_flag
from graphrec.profiles import reads
from graphrec.recommending import lookup
from graphrec.results import Explanation, Profile, Suggestions
from graphrec.rules import Rules
from graphrec.store import Store
from graphrec.tables import TABLES

# Writing needs DuckDB and scoring needs Numba. Each is slow to import, so a method imports its own.
if TYPE_CHECKING:
    from graphrec.evaluation.compared_strategies import StrategyChoice
    from graphrec.evaluation.results import Evaluation
    from graphrec.index import Index
    from graphrec.index.recent import RecentLayer
    from graphrec.profiles.live import LiveNeighbourhood

Answer = TypeVar("Answer")


class Queries(Administration):
    _layer: "RecentLayer | None" = None
    _holds_back = False
    """As in `Store.check_schema`."""

    def index(self, **options: Any) -> "Index":
        """Brings the index up to date, with the parts that these options need."""
        from graphrec.profiles.neighbourhoods import Neighbourhoods
        from graphrec.recommending import flow

        chosen = self._options(options, "next", self.store.rules())

        def prepare(index: "Index") -> None:
            # Some answers for the next follow need the long-term model too.
            for each in (replace(chosen, horizon="long"), chosen):
                flow.suggest(Neighbourhoods(index, np.arange(index.size)[:1]), each)

        index = self.index_directory.fresh(prepare)
        self._check_cap(index, chosen)
        return index

    def recommend(self, user: str | None = None, k: int = 10, **options: Any) -> Suggestions:
        """With no user, for a visitor, who has only `interests` or `like` to go on."""
        from graphrec.recommending import single_user

        return self._live(user, {"k": k, **options}, single_user.recommend)

    def search(self, text: str, k: int = 10, user: str | None = None, **options: Any) -> Suggestions:
        """Accounts for typed interests. With a user, none that this user follows or must not see."""
        return self.recommend(user, k, strategy="search", text=text, **options)

    def similar(self, account: str, k: int = 10, user: str | None = None, **options: Any) -> Suggestions:
        """Accounts like this one, for its profile page. With a `user`, none that they must not see."""
        from graphrec.recommending import similar_accounts

        _refuse(options, ("strategy", *OWNERS), "similar")
        model = self.find(account)
        return self._live(
            user,
            {"k": k, **options},
            lambda store, viewer, chosen: similar_accounts.similar(store, viewer, model, chosen),
            ranks=False,
        )

    def profile(self, user: str, source: str | None = None, **options: Any) -> Profile:
        from graphrec.recommending import single_user

        _refuse(options, options.keys() - set(FILTER_OPTIONS) - {"filter"}, "profile")
        return self._live(user, {"source": source, **options}, single_user.profile, ranks=False)

    def why(self, user: str, other: str, **options: Any) -> Explanation:
        from graphrec.recommending import single_user

        _refuse(options, ("offset",), "why")
        account = self.find(other)
        return self._live(
            user,
            options,
            lambda store, asker, chosen: single_user.why(store, asker, account, chosen),
            named=[account],
        )

    def batch(
        self,
        users: Iterable[str] | None = None,
        k: int = 10,
        *,
        write: bool = False,
        add: str | Iterable[str] = (),
        **options: Any,
    ) -> pa.Table:
        """Suggestions for these users, or for everyone. `write` stores them in place of the last run's.

        `add` names more columns, of the suggested account: `handle`, `name` or `url`.
        """
        added = output.added_columns(add)
        schema = output.batch_schema(added)
        blocks = self.blocks(users, k, write=write, add=added, **options)
        return pa.concat_tables([schema.empty_table(), *(block.select(schema.names) for block in blocks)])

    def blocks(
        self,
        users: Iterable[str] | None = None,
        k: int = 10,
        *,
        write: bool = False,
        scheduler: str | None = None,
        add: str | Iterable[str] = (),
        **options: Any,
    ) -> Generator[pa.Table, None, None]:
        """As `batch`, a block of users at a time, with more columns. `write` acts after the last one.

        `scheduler` is the address of a Dask cluster to run on.
        """
        from graphrec.recommending.batch import batch_runner, with_profiles

        added = output.added_columns(add)
        chosen = self._options({"k": k, **options}, "long", self.store.rules())
        if write:
            self.store.permit("suggested")
        with batch_runner(scheduler) as suggest_for:
            index = self.index_directory.fresh()
            asked = [users] if isinstance(users, str) else users
            named = None if asked is None else dict.fromkeys(lookup.find_users(index.accounts, asked))
            if write and named == {}:
                raise OptionError("No user is named, so --write would only delete the stored suggestions.")
            rows = np.arange(index.size) if named is None else index.accounts.ids.find(named)
            self._check_cap(index, chosen)
            kept = []
            for block in suggest_for(index, rows, lookup.resolved(chosen, index.accounts), self.progress):
                if write:
                    kept.append(with_evidence_as_json(block.select(TABLES["suggested"].columns)))
                yield with_profiles(block, index.accounts, added)
            if write:
                self._store_suggestions(kept, None if named is None else list(named))

    def evaluate(
        self, strategy: "StrategyChoice | Iterable[StrategyChoice] | None" = None, **options: Any
    ) -> "Evaluation":
        """Measures strategies, by name or as functions. `options` are those of the command."""
        from graphrec.evaluation.run import evaluate

        return evaluate(self.index_directory, strategy, **options)

    def _options(self, asked: dict[str, Any], horizon: str, rules: Rules) -> Options:
        """`horizon` is the default for the kind of request."""
        options = Options.of(**asked)
        for name in options.unused:
            raise OptionError(
                f"{as_flag(name)} works only with --strategy {OWNERS[name]}. Leave it out, or use that."
            )
        like = tuple(map(self.find, options.like))
        return replace(options, like=like, horizon=options.horizon or horizon, rules=rules)

    def _check_cap(self, index: "Index", options: Options) -> None:
        """Works out the cutoffs for `max_share`, and says so if they cannot meet it."""
        from graphrec.recommending import flow

        share, cutoffs = options.rules.max_share, flow.cutoffs(index, options)
        if cutoffs and (options.where or options.only is not None):
            self.progress.notice(
                "max_share caps the whole lists. Under --where or --only it may be exceeded."
            )
        if share and cutoffs and not cutoffs.meet(share):
            self.progress.notice(
                f"max_share = {share:g} cannot be met, since the strategy finds too few accounts. "
                f"The most shown one is in the first ten of {cutoffs.greatest_share:.1%} of users."
            )

    def _live(
        self,
        user: str | None,
        asked: dict[str, Any],
        answer: "Callable[[Store, LiveNeighbourhood, Options], Answer]",
        ranks: bool = True,
        named: Iterable[str] = (),
    ) -> Answer:
        """If it `ranks` for the user, the second read is made too. `named` accounts may be new ones."""
        from graphrec.profiles.live import LiveNeighbourhood
        from graphrec.recommending.live import read_circle

        live = self._live_user(user)
        options = self._options(asked, "next", live.rules)
        indexed = LiveNeighbourhood(self._index_in_use(live.stamp), live)
        if ranks:
            read_circle(self.store, indexed, options)
        layer = self._layer_over(indexed.index)
        index = layer.updated_index(self.store, live.changes, [*indexed.unindexed, *named])
        return answer(self.store, indexed.over(index), lookup.resolved(options, index.accounts))

    def _layer_over(self, index: "Index") -> "RecentLayer":
        from graphrec.index.recent import RecentLayer

        if (layer := self._layer) is None or layer.indexed is not index:
            layer = self._layer = RecentLayer(index)
        return layer

    def _live_user(self, user: str | None) -> reads.LiveUser:
        """The first read. A name that the index knows as an id needs no looking up."""
        self._check_store()
        self.store.check_schema(self._holds_back)
        if user is None:
            return reads.live_user(self.store, reads.VISITOR)
        held = self.index_directory.held
        if held and held.accounts.ids.find([str(user)])[0] >= 0:
            live = reads.live_user(self.store, str(user))
            if live.exists:
                return live
        if not (live := reads.live_user(self.store, self.find(user))).exists:
            raise UnknownUserError("This user was deleted a moment ago.")
        return live

    def _index_in_use(self, stamp: object = None) -> "Index":
        return self.index_directory.current(stamp)


def _refuse(asked: dict[str, Any], names: Iterable[str], method: str) -> None:
    """Raises an error for an option that would have no effect."""
    for name in sorted(name for name in names if asked.get(name)):
        raise OptionError(f"`{method}` has no option `{name}`. Leave it out.")
