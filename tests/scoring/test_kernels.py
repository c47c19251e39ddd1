"""Each compiled loop against plain NumPy, on seeded random matrices. Whole numbers keep sums exact."""

import numpy as np
import pytest

from graphrec.matrices import kernels, products, sparse
from graphrec.ranker import neural_network


@pytest.fixture(params=range(8))
def rng(request):
    return np.random.default_rng(request.param)


def dense(rng, rows, columns, density=None):
    filled = rng.random((rows, columns)) < (density or rng.choice([0.01, 0.1, 0.9]))
    return (filled * rng.integers(1, 4, (rows, columns))).astype(np.float32)


@pytest.mark.parametrize("count", [1, 7, 1000])
def test_the_largest_products_leave_out_exclusions_and_break_ties_by_column(rng, count):
    left, right, barred = dense(rng, 9, 20, 0.2), dense(rng, 20, 300), dense(rng, 9, 300, 0.1)
    hidden = rng.random((rng.choice([1, 9]), 300)) < 0.2
    columns, values = products.ranked(
        *map(sparse.compact, (left, right)), count, sparse.compact(barred), hidden
    )
    for row, scores in enumerate(left @ right * (barred == 0) * ~hidden):
        expected = sorted((-score, column) for column, score in enumerate(scores) if score > 0)[:count]
        assert [(-v, c) for v, c in zip(values[row], columns[row], strict=True) if c >= 0] == expected


@pytest.mark.parametrize("count", [1, 7, 50])
def test_the_first_places_of_a_list_that_are_not_hidden(rng, count):
    order, hidden = rng.permutation(50), rng.random((4, 50)) < 0.8
    starts = rng.integers(50, size=4)
    for at, places in enumerate(kernels.first_shown(order, starts, hidden, count)):
        walk = np.roll(np.arange(50), -starts[at])
        assert places[places >= 0].tolist() == walk[~hidden[at, order[walk]]][:count].tolist()


def test_products_at_given_places(rng):
    left, right, wanted = dense(rng, 9, 20, 0.3), dense(rng, 20, 50), dense(rng, 9, 50, 0.3)
    a, b, at = map(sparse.compact, (left, right, wanted))
    expected = (left @ right)[wanted > 0]
    sums = products.sums_at(a, b, at, [a.data, np.ones(a.nnz)])
    assert sums.tolist() == [expected.tolist(), ((left > 0) @ right)[wanted > 0].tolist()]
    crossed = products.sums_at(a, b, at, [a.data], np.float32([np.ones(b.nnz), b.data]).T.copy())
    assert crossed.tolist() == [(left @ (right > 0))[wanted > 0].tolist(), expected.tolist()]
    assert products.dots_at(a, sparse.transposed(b), at).tolist() == expected.tolist()
    assert products.values_at(sparse.compact(left @ right), at).tolist() == expected.tolist()


def test_the_union_of_largest_products(rng):
    left, rights, barred = dense(rng, 9, 20, 0.2), [dense(rng, 20, 60) for _ in "ab"], dense(rng, 9, 60, 0.1)
    walks = [(sparse.compact(left), sparse.compact(right), 4, sparse.compact(barred)) for right in rights]
    expected = np.zeros((9, 60))
    for right in rights:
        for row, scores in enumerate(left @ right * (barred == 0)):
            best = sorted(range(60), key=lambda column: (-scores[column], column))[:4]
            expected[row, [column for column in best if scores[column]]] = 1
    found = products.union_of_largest(walks, np.zeros((1, 60), bool))
    assert found.has_canonical_format and (found.toarray() == expected).all()


def test_adding_joining_and_picking_rows(rng):
    one, other = dense(rng, 9, 40), dense(rng, 9, 40)
    a, b = sparse.compact(one), sparse.compact(other)
    for found, expected in (
        (products.added(a, b), one + other),
        (products.hstack(a, b), np.hstack([one, other])),
        (sparse.rows(a, np.array([8, -1, 0, 8])), np.array([one[8], 0 * one[0], one[0], one[8]])),
    ):
        found.check_format(full_check=True)
        assert found.has_canonical_format and found.toarray().tolist() == expected.tolist()


def test_pruning_keeps_each_rows_largest(rng):
    matrix = dense(rng, 9, 40)
    expected = np.zeros_like(matrix)
    for row, values in enumerate(matrix):
        best = sorted(range(40), key=lambda column: (-values[column], column))[:5]
        expected[row, best] = values[best]
    assert (products.pruned(sparse.compact(matrix), 5).toarray() == expected).all()


def test_tracing_names_the_largest_terms_of_a_sum(rng):
    left, right, columns = dense(rng, 5, 20, 0.5), dense(rng, 20, 30), rng.integers(-1, 30, (5, 4))
    counts, strongest = products.trace(sparse.compact(left), sparse.compact(right), columns, 3)
    for (row, place), column in np.ndenumerate(columns):
        terms = sorted((-left[row, via] * right[via, column], via) for via in range(20) if column >= 0)
        terms = [via for value, via in terms if value]
        assert (counts[row, place], strongest[row, place].tolist()) == (len(terms), [*terms, -1, -1, -1][:3])


def test_varied_picks_are_the_least_picked_so_far_and_of_one_group(rng):
    candidates = np.array([[rng.permutation(9)[:5] - 2 for _ in range(12)] for _ in range(6)]).clip(-1)
    groups = rng.integers(0, 2, candidates.shape)
    picked, of_group = products.varied(candidates, groups, 2)
    for at in range(6):
        earlier = []
        for place in range(12):
            pairs = [
                pair for pair in zip(candidates[at, place], groups[at, place], strict=True) if pair[0] >= 0
            ]
            pairs.sort(key=lambda pair: earlier.count(pair[0]))
            expected = [each for each, group in pairs if group == pairs[0][1]][:2]
            assert (picked[at, place].tolist(), of_group[at, place]) == ([*expected, -1][:2], pairs[0][1])
            earlier += expected


def test_ridge_solves_the_normal_equations(rng):
    peers, vectors = dense(rng, 6, 15, 0.4), dense(rng, 15, 30)
    weights = kernels.ridge(
        sparse.parts(sparse.compact(peers)), sparse.parts(sparse.compact(vectors)), 0.7, 30
    )
    expected = []
    for row in peers:
        members = vectors[row > 0].astype(np.float64)
        expected += list(np.linalg.solve(members @ members.T + 0.7 * np.eye(len(members)), row[row > 0]))
    assert weights == pytest.approx(expected, rel=1e-3, abs=1e-4)


def plain_scores(layers, inputs):
    for layer in layers[:-1]:
        inputs = np.maximum(inputs @ layer[:-1] + layer[-1], 0)
    return (inputs @ layers[-1][:-1])[:, 0]


def test_the_networks_forward_pass(rng):
    layers = [rng.normal(0, 0.3, shape).astype(np.float32) for shape in ((11, 8), (9, 4), (5, 1))]
    inputs = dense(rng, 300, 10, 0.5)
    scores = neural_network.Ensemble(*(layer[None] for layer in layers)).score(inputs.T.copy())
    assert scores == pytest.approx(plain_scores(layers, inputs), abs=1e-5)


def test_the_gradients_are_the_slopes_of_the_loss(rng):
    layers = [rng.normal(0, 0.5, shape) for shape in ((4, 5), (6, 3), (4, 1))]
    inputs, lists = rng.normal(size=(12, 3)), np.repeat([0, 1], 6)
    followed = np.isin(np.arange(12), [0, 6, 7])

    def loss():
        odds, total = np.exp(plain_scores(layers, inputs)), 0
        for members in (lists == 0, lists == 1):
            own, negatives = odds[members & followed], odds[members & ~followed].sum()
            total -= np.log(own / (own + negatives)).sum() / len(own) ** 0.7
        return total

    for layer, slopes in zip(layers, neural_network.gradients(layers, inputs, followed, lists), strict=True):
        for place, slope in np.ndenumerate(slopes):
            before = loss()
            layer[place] += 1e-7
            assert slope == pytest.approx((loss() - before) / 1e-7, abs=1e-4)
            layer[place] -= 1e-7


def test_the_networks_input_is_scaled_by_each_users_best_stranger():
    table = np.float32([[1, 2, 3, 4], [16, 1, 0.0625, 64], [0, 0, 0, 0]])
    neural_network.normalise_scores(table, 1, np.array([False, True, True, True]), np.int32([0, 3, 3, 4]))
    assert table == pytest.approx(np.array([[1, 2, 3, 4], [2, 1, 0.5, 8**0.5], [2, 1, 0.0625, 1]]))
