"""A fixed blend, for when there is too little to learn from."""

from graphrec import sparse
from graphrec.strategies import baselines, content
from graphrec.strategies.ranking import Ranking, Request

FOF_WEIGHT = 1.0
FACET_WEIGHT = 0.25
POPULAR_WEIGHT = 1e-4  # so small that popular accounts only fill what is left


def blend(request: Request) -> Ranking:
    """Friend-of-friend fused with F4 on `all`. A user whose F4 is empty asks with all their terms."""
    deep = request.deeper()
    rankings, weights = [baselines.fof(deep), baselines.popular(deep)], [FOF_WEIGHT, POPULAR_WEIGHT]
    if request.index.sources or request.options.source:
        terms = request.people.terms(request.source)
        shared = terms.facets(["F4"])
        counts = sparse.compact(shared + sparse.keep_rows(terms.view("all"), sparse.row_sizes(shared) == 0))
        rankings.append(content.retrieve(deep, counts, "all"))
        weights.append(FACET_WEIGHT)
    return request.fuse(rankings, weights)
