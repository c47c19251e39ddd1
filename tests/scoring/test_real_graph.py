"""The ranker's quality on a real graph, with the training settings that are shipped."""

import os
from pathlib import Path
from statistics import mean

import pytest

BASELINES = ["popular", "fof", "adamic-adar", "recent-peers", "blend"]


@pytest.fixture(scope="module")
def quick_training():
    """Overrides the fixture that shortens training for the other tests in this folder."""


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get("GRAPHREC_DATA"), reason="GRAPHREC_DATA is not set")
def test_auto_beats_the_best_baseline_by_a_clear_margin(embedded):
    embedded.load(Path(os.environ["GRAPHREC_DATA"], "politics-ie"))
    ratios = []
    for seed in range(3):
        ndcg = {row["name"]: row["ndcg"] for row in embedded.evaluate(["auto", *BASELINES], seed=seed)}
        ratios.append(ndcg.pop("auto") / max(ndcg.values()))
    # Seeds 0 to 5 each give between 1.12 and 1.16.
    assert mean(ratios) > 1.10


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get("GRAPHREC_DATA"), reason="GRAPHREC_DATA is not set")
def test_the_next_follow_model_beats_the_long_term_one_at_the_next_follow(embedded):
    embedded.load(Path(os.environ["GRAPHREC_DATA"], "dated", "github-284"))
    [now], [long] = (embedded.evaluate("auto", protocol="next", horizon=each) for each in ("next", "long"))
    assert now["ndcg"] > 1.3 * long["ndcg"]  # it is about 1.5
