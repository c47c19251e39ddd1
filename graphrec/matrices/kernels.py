"""The compiled loops under every strategy. `tests/scoring/test_kernels.py` has each in plain NumPy."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from graphrec.matrices.sparse import Array, Parts

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def fused(function: Function) -> Function:
    """As `compiled`, with fused multiply-add allowed. Sums are still not reordered."""
    return cast(Function, numba.njit(cache=True, nogil=True, fastmath={"contract"})(function))


@compiled
def add_row(totals: Array, matrix: Parts, at: int, weight: float | np.float32) -> None:
    indptr, indices, data = matrix
    # Unsigned positions spare a check for negative ones on every access.
    for entry in range(np.uint32(indptr[at]), np.uint32(indptr[at + 1])):
        totals[np.uint32(indices[entry])] += np.float32(weight) * data[entry]


@compiled
def _rank_key(score: float, account: int) -> int:
    """One integer that orders by score, then by lower account: positive floats order as their bits do."""
    return int(np.int64(np.float32(score).view(np.int32)) << 32) | (0x7FFFFFFF - account)


@compiled
def heap_push(heap: Array, score: float, account: int) -> None:
    """Keeps the highest scores in a min-heap of fixed size that starts as zeros."""
    key = _rank_key(score, account)
    if key <= heap[0]:
        return
    at, child = 0, 1
    while child < len(heap):
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= key:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = key


@compiled
def top_k_products(left: Parts, right: Parts, barred: Parts, hidden: Array, heaps: Array) -> None:
    """Pushes each positive entry of `left @ right` that is neither barred nor hidden on its row's heap."""
    indptr, indices, data = left
    width = hidden.shape[1]
    totals = np.zeros(width, np.float32)
    bits = totals.view(np.int32)
    for at in range(len(heaps)):
        heap, closed, work = heaps[at], hidden[at % len(hidden)], 0
        for entry in range(indptr[at], indptr[at + 1]):
            add_row(totals, right, indices[entry], data[entry])
            work += right[0][indices[entry] + 1] - right[0][indices[entry]]
        for entry in range(barred[0][at], barred[0][at + 1]):
            totals[barred[1][entry]] = 0
        if work < width // 8:  # few columns were touched: revisit them instead of scanning all
            for via in indices[indptr[at] : indptr[at + 1]]:
                for account in right[1][right[0][via] : right[0][via + 1]]:
                    if totals[account] > 0 and not closed[account]:
                        heap_push(heap, totals[account], account)
                    totals[account] = 0
            continue
        for start in range(0, width, 64):
            chunk, threshold, better = bits[start : start + 64], np.int32(heap[0] >> 32), 0
            for place in range(len(chunk)):  # vectorises, and passes over most chunks
                better += chunk[place] > threshold
            if better:  # in a small audience, most of the better ones are hidden
                flags, better = closed[start : start + 64], 0
                for place in range(len(chunk)):
                    better += (chunk[place] > threshold) & ~flags[place]
            if better:
                for account in range(start, start + len(chunk)):
                    if bits[account] > threshold and not closed[account]:
                        heap_push(heap, totals[account], account)
        totals[:] = 0


@compiled
def first_shown(order: Array, starts: Array, hidden: Array, count: int) -> Array:
    """From each of `starts`, and once round, the first places in `order` that are not hidden. Then -1."""
    places = np.full((len(starts), count), -1, np.int32)
    for at in range(len(starts)):
        closed, found, place = hidden[at % len(hidden)], 0, starts[at]
        for _ in range(len(order)):
            if found == count:
                break
            if not closed[order[place]]:
                places[at, found] = place
                found += 1
            place = place + 1 if place + 1 < len(order) else 0
    return places


def read_heaps(heaps: Array) -> tuple[Array, Array]:
    """Accounts and scores, best first. An empty place has account -1."""
    keys = np.sort(heaps, axis=1)[:, ::-1]
    accounts = np.where(keys > 0, 0x7FFFFFFF - (keys & 0xFFFFFFFF), -1).astype(np.int32)
    return accounts, (keys >> 32).astype(np.int32).view(np.float32)


@compiled
def paths(left: Parts, right: Parts, accounts: Array, strongest: Array) -> Array:
    """How many columns of `left` lead through `right` to each account; the strongest go in `strongest`."""
    indptr, indices, data = left
    counts = np.zeros(accounts.shape, np.int32)
    weights = np.zeros(strongest.shape[2], np.float32)
    for at in range(len(accounts)):
        for place in range(accounts.shape[1]):
            account, kept = accounts[at, place], strongest[at, place]
            weights[:] = 0
            for entry in range(indptr[at], indptr[at + 1] if account >= 0 else 0):
                low, end = right[0][indices[entry]], right[0][indices[entry] + 1]
                high = end
                while low < high:
                    middle = low + (high - low) // 2
                    low, high = (middle + 1, high) if right[1][middle] < account else (low, middle)
                if low == end or right[1][low] != account:
                    continue
                counts[at, place] += 1
                weight, via = data[entry] * right[2][low], indices[entry]
                for slot in range(len(kept)):
                    if weight > weights[slot] or (weight == weights[slot] and via < kept[slot]):
                        weights[slot], weight = weight, weights[slot]
                        kept[slot], via = via, kept[slot]
    return counts


@compiled
def varied_slots(candidates: Array, groups: Array, count: int) -> Array:
    """For `products.varied`. The least picked candidate wins, and among those the first."""
    lists, places, width = candidates.shape
    slots = np.full((lists, places, count), -1, np.int64)
    times = np.zeros(candidates.size, np.int32)
    for at in range(lists):
        for place in range(places):
            own, group, picks = candidates[at, place], groups[at, place], slots[at, place]
            for pick in range(count):
                for slot in range(width):
                    is_free = own[slot] >= 0 and (pick == 0 or group[slot] == group[picks[0]])
                    for earlier in range(pick):
                        is_free = is_free and picks[earlier] != slot
                    if is_free and (picks[pick] < 0 or times[own[slot]] < times[own[picks[pick]]]):
                        picks[pick] = slot
                if picks[pick] < 0:
                    break
                times[own[picks[pick]]] += 1
        for number in candidates[at].flat:
            times[number] = 0
    return slots


@compiled
def add(one: Parts, other: Parts) -> Parts:
    size = len(one[1]) + len(other[1])
    indptr, indices, data = (
        np.zeros(len(one[0]), np.int32),
        np.empty(size, np.int32),
        np.zeros(size, np.float32),
    )
    a = b = filled = 0
    for at in range(1, len(indptr)):
        while a < one[0][at] or b < other[0][at]:
            first = one[1][a] if a < one[0][at] else 0x7FFFFFFF
            second = other[1][b] if b < other[0][at] else 0x7FFFFFFF
            indices[filled] = min(first, second)
            if first <= second:
                data[filled] += one[2][a]
                a += 1
            if second <= first:
                data[filled] += other[2][b]
                b += 1
            filled += 1
        indptr[at] = filled
    return indptr, indices[:filled], data[:filled]


@compiled
def sums_at(left: Parts, weights: Array, right: Parts, values: Array, wanted: Parts, width: int) -> Array:
    """`left @ right` at the entries of `wanted`, for each column of `weights` with each of `values`."""
    weightings, kinds = np.uint32(weights.shape[1]), np.uint32(values.shape[1])
    sums = np.zeros((len(wanted[1]), weightings * kinds), np.float32)
    slots, hits = np.full(width, -1, np.int32), np.empty((width + 1, 2), np.uint32)
    for at in range(len(wanted[0]) - 1):
        for slot in range(wanted[0][at], wanted[0][at + 1]):
            slots[wanted[1][slot]] = slot
        for entry in range(left[0][at], left[0][at + 1]):
            via, found = left[1][entry], np.uint32(0)
            # The hits are collected without a branch, which the processor would often mispredict.
            for step in range(np.uint32(right[0][via]), np.uint32(right[0][via + 1])):
                slot = slots[np.uint32(right[1][step])]
                hits[found, 0], hits[found, 1] = slot, step
                found += np.uint32(slot >= 0)
            for weighting in range(weightings):
                weight = weights[entry, weighting]
                for kind in range(kinds if weight else np.uint32(0)):
                    for hit in range(found):
                        sums[hits[hit, 0], weighting * kinds + kind] += weight * values[hits[hit, 1], kind]
        for slot in range(wanted[0][at], wanted[0][at + 1]):
            slots[wanted[1][slot]] = -1
    return sums


@compiled
def look_up(matrix: Parts, starts: Array, columns: Array, width: int) -> Array:
    """Row `i` of the matrix at `columns[starts[i] : starts[i + 1]]`, for every `i`."""
    values = np.zeros(len(columns), np.float32)
    dense_row = np.zeros(width + 1, np.float32)  # column -1 is the spare zero at the end
    for at in range(len(starts) - 1):
        add_row(dense_row, matrix, at, np.float32(1))
        for slot in range(starts[at], starts[at + 1]):
            values[slot] = dense_row[columns[slot]]
        for entry in range(matrix[0][at], matrix[0][at + 1]):
            dense_row[matrix[1][entry]] = 0
    return values


@compiled
def dots_at(left: Parts, right: Parts, wanted: Parts, width: int) -> Array:
    """`left @ right.T` at the entries of `wanted`."""
    dots = np.zeros(len(wanted[1]), np.float32)
    dense_row = np.zeros(width, np.float32)
    for at in range(len(wanted[0]) - 1):
        if left[0][at] == left[0][at + 1]:
            continue
        add_row(dense_row, left, at, np.float32(1))
        for slot in range(wanted[0][at], wanted[0][at + 1]):
            account, total = wanted[1][slot], np.float32(0)
            for step in range(np.uint32(right[0][account]), np.uint32(right[0][account + 1])):
                total += dense_row[np.uint32(right[1][step])] * right[2][step]
            dots[slot] = total
        for entry in range(left[0][at], left[0][at + 1]):
            dense_row[left[1][entry]] = 0
    return dots


@compiled
def ridge(peers: Parts, vectors: Parts, penalty: float, width: int) -> Array:
    """For each row of `peers`, solves `(V @ V.T + penalty * I) x = row`, where V is its peers' `vectors`."""
    solutions = peers[2].copy()
    slots = np.full(width, -1, np.int32)
    for at in range(len(peers[0]) - 1):
        start, end = peers[0][at], peers[0][at + 1]
        _solve(_gram(peers[1][start:end], vectors, slots), penalty, solutions[start:end])
    return solutions


@compiled
def _gram(members: Array, vectors: Parts, slots: Array) -> Array:
    """The lower half of the members' dot products. `slots` is scratch space, all -1 before and after."""
    indptr, indices, data = vectors
    size, total = len(members), 0
    for member in members:
        total += indptr[member + 1] - indptr[member]
    # The members so far as columns of a dense table, with a row for each dimension that one of them has.
    table, gram, used = np.empty((total, size), np.float32), np.zeros((size, size), np.float32), 0
    for place in range(size):
        products = gram[place]
        for entry in range(indptr[members[place]], indptr[members[place] + 1]):
            column, value = indices[entry], data[entry]
            if slots[column] < 0:
                slots[column], used = used, used + 1
                table[used - 1] = 0
                table[used - 1, place] = value
                products[place] += value * value
            else:
                others = table[slots[column]]
                others[place] = value
                for other in range(size):
                    products[other] += value * others[other]
    for member in members:
        for entry in range(indptr[member], indptr[member + 1]):
            slots[indices[entry]] = -1
    return gram


@compiled
def _solve(lower: Array, penalty: float, values: Array) -> None:
    """Gaussian elimination in place, from the last row up. The matrix is positive definite: no pivoting."""
    for last in range(len(values) - 1, -1, -1):
        pivot = lower[last]
        pivot[last] += penalty
        for row in range(last):
            factor, target = pivot[row] / pivot[last], lower[row]
            for column in range(row + 1):
                target[column] -= factor * pivot[column]
            values[row] -= factor * values[last]
    for row in range(len(values)):
        for column in range(row):
            values[row] -= lower[row, column] * values[column]
        values[row] /= lower[row, row]
