"""Signals from tags, lists, the words of posts, and places."""

import numpy as np

from graphrec.matrices import products, sparse
from graphrec.ranker.signals.features import Features
from graphrec.strategies.ranking import Ground


def add(sheet: Features) -> None:
    c, accounts = sheet.circles, sheet.accounts
    for source, space in c.term_spaces.items():
        query, peers, starts = c.term_queries[source], c.term_peers[source], space.vectors.indptr
        sheet.strength(f"same {source}", products.dots_at(query, space.vectors, sheet.candidates))
        ways = {"plain": peers.data, "close": sparse.cube(peers.data)}
        sheet.walk(f"{source} peers follow", peers, sheet.index.outward, Ground.KINDRED_TERMS, **ways)
        if source == sheet.index.sources[0]:
            alike = products.dots_at(query, space.vectors, c.taste_peers)
            both = sparse.keep_entries(
                sparse.with_values(c.taste_peers, alike * c.taste_peers.data), alike > 0
            )
            ways = {"plain": both.data, "close": np.square(both.data)}
            sheet.walk(f"taste peers with the same {source} follow", both, sheet.index.outward, **ways)
        sheet.of_users({source: np.log1p(sparse.row_sizes(query))})
        sheet.facts[f"candidate's {source}"] = np.log1p(
            starts[accounts + 1] - starts[accounts], dtype=np.float32
        )
    places = sheet.index.accounts.location
    own = c.people.of_users(places, -1)[sheet.users]
    sheet.facts["same location"] = (places[accounts] == own) & (own >= 0)
