"""From candidates and their signals to a ranking."""

from dataclasses import dataclass

import numpy as np

from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.ranker import signals
from graphrec.ranker.candidate_sources import CandidateSources
from graphrec.ranker.neural_network import Networks
from graphrec.ranker.signals.features import Columns
from graphrec.strategies.ranking import Ground, Ranking, Request

_LEAST_SHARE = 1e-20  # leaves room below it in 32 bits, for what fills a short list
_UNBACKED = 25  # in log odds: behind the others, and still in order


@dataclass(frozen=True)
class Model:
    """It knows signals by name and no account at all, so it can serve a later index."""

    networks: Networks
    columns: Columns
    usual: Array
    """The mean of each input, which stands in once its data has gone."""
    dated: bool
    """Whether it learned from the order in which follows were made."""

    def packed(self) -> CachedPart:
        names = {name: np.array(values) for name, values in vars(self.columns).items()}
        return {**vars(self.networks), **names, "usual": self.usual, "dated": np.array([self.dated])}

    @classmethod
    def unpacked(cls, part: CachedPart) -> "Model":
        columns = Columns(part["facts"].tolist(), part["strengths"].tolist())
        return cls(
            Networks(part["first"], part["second"], part["last"]),
            columns,
            part["usual"],
            bool(part["dated"][0]),
        )


def ranked(request: Request, model: Model) -> Ranking:
    """A user's scores are shares of one, over all their candidates."""
    circles = CandidateSources(request, model.dated)
    candidates = circles.candidates()
    sheet = signals.measure(circles, candidates)
    scores, users = (
        model.networks.score(sheet.table(model.columns, model.usual)).astype(np.float64),
        sheet.users,
    )
    # Bought followers look like peers, and teach the networks too. A friend's follow vouches for anyone.
    vouched = (request.index.trust["backed"][sheet.accounts] > 0) | (sheet.at(request.people.fof) > 0)
    scores[~vouched] -= _UNBACKED
    best = np.full(len(request.people), -np.inf)
    np.maximum.at(best, users, scores)
    odds = np.exp(scores - best[users])
    shares = sparse.with_values(candidates, np.maximum(odds / np.bincount(users, odds)[users], _LEAST_SHARE))
    return request.best_of(shares, Ground.NEARBY).on_grounds(sparse.with_values(candidates, sheet.grounds()))
