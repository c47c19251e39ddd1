"""The ranker's features, with a module for each kind of data.

To add a signal, call one of the `add` methods of `Features` in the module for its data. Then raise `LAYOUT`
in `index/directory.py`, so that cached models are trained again.
"""

from graphrec.ranker.candidate_sources import CandidateSources
from graphrec.ranker.signals import content, dated, graph, interactions, latent_factors
from graphrec.ranker.signals.features import Features
from graphrec.strategies.ranking import Request


def compute(request: Request, use_dates: bool) -> Features:
    """Generates the users' candidates, and computes every signal that the index has data for."""
    features = Features(CandidateSources(request, use_dates))
    graph.add(features)
    latent_factors.add(features)
    content.add(features)
    if use_dates:
        dated.add(features)
    if features.sources.has_interactions:
        interactions.add(features)
    return features
