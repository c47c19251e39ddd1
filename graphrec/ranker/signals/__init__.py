"""What the ranker knows of each candidate: a module for each kind of data."""

from graphrec.matrices.sparse import Matrix
from graphrec.ranker.candidate_sources import CandidateSources
from graphrec.ranker.signals import content, dated, graph, interactions, latent_factors
from graphrec.ranker.signals.features import Features


def measure(circles: CandidateSources, candidates: Matrix) -> Features:
    sheet = Features(circles, candidates)
    graph.add(sheet)
    latent_factors.add(sheet)
    content.add(sheet)
    if circles.dated:
        dated.add(sheet)
    if circles.talks:
        interactions.add(sheet)
    return sheet
