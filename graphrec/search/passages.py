"""Every post, bio, tag and list term as a passage, with the words that are written in it."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.index import Index
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.search.keys import key_table
from graphrec.text import LIST_PREFIX, languages, spelling

STATED_WEIGHT = 3
"""A word in a bio, or a declared tag, is worth so many posts."""
LENGTH_EFFECT = 0.5  # BM25's b
FEW_POSTS = 2
"""A post by an account with `n` of them counts `n / (n + FEW_POSTS)`."""
POSTS_PER_MENTION = 50
MOST_MENTIONS = 3
"""To have an interest takes a mention for every 50 posts of a timeline, and never more than three."""
_CLEAR_LEAD = 3  # in stop words, for a post to be in another language than its author's others
_AT_ONCE = 50_000
_UNDATED = 1_000_000  # days after any date


class PassageKind(IntEnum):
    TAG = 0
    BIO = 1
    LIST = 2
    POST = 3


@dataclass(frozen=True)
class Passages:
    """Arrays with an entry for each passage, in order of account, and the ways from a word to those."""

    owners: Array
    kinds: Array
    terms: Array
    """Of a tag or list term, its place in that source's vocabulary."""
    days: Array
    """An undated post has a week to itself."""
    worth: Array
    """What a mention adds to its account's term frequency. Nothing, if the account is closed."""
    proof: Array
    """How far a mention goes towards showing an interest, which takes 1."""
    forms: pa.Table
    """Every word as it is written, in order, with the language that it is mostly written in."""
    starts: Array
    places: Array
    """The passages with form `f` are `places[starts[f] : starts[f + 1]]`."""
    positions: Array
    """For each of `places`, which word of the passage the form first is, modulo 256."""
    hashtags: Array
    keys: Array
    key_forms: Array
    key_strengths: Array
    """See `key_table`."""
    languages: pa.Table
    """Each with its share of the passages."""
    writers: Array
    """How many open accounts have a passage: one number."""

    def without(self, places: frozenset[int]) -> "Passages":
        if not places:
            return self
        worth = self.worth.copy()
        worth[list(places)] = 0
        return replace(self, worth=worth)

    def contents(self) -> Matrix:
        """A row for each passage, a column for each form."""
        shape = (len(self.forms), len(self.owners))
        return sparse.transposed(
            Matrix((np.ones(len(self.places), np.float32), self.places, self.starts), shape)
        )


def passages(index: Index) -> Passages:
    return Passages(**index.part("passages", lambda: _build(index)))


def typical(sizes: Array) -> float:
    """The size of the account that the middle item belongs to. Accounts known in passing do not move it."""
    ordered = np.sort(sizes[sizes > 0])
    return float(ordered[np.searchsorted(np.cumsum(ordered), ordered.sum() / 2)]) if len(ordered) else 1.0


def _build(index: Index) -> CachedPart:
    rows = _gathered(index)
    order = np.argsort(np.asarray(rows["account"]), kind="stable")
    owners, kinds, terms, weights = (
        np.asarray(rows[c])[order] for c in ("account", "kind", "term", "weight")
    )
    days = np.asarray(rows["at"].cast(pa.date32()).cast(pa.int32()).fill_null(_UNDATED))[order]
    days = np.where(days == _UNDATED, _UNDATED + 7 * np.arange(len(days)), days).astype(np.int32)
    is_open = ~index.accounts.closed[owners]
    with index.progress.step("Indexing the text"):
        contents, forms = _tokenised(rows["text"])
        contents = sparse.compact(contents[order])
        postings = sparse.transposed(contents)
        positions = postings.data.astype(np.int32).astype(np.uint8)
        contents.data[:] = postings.data[:] = 1
        words = [spelling.fold(form).removeprefix("#") for form in forms]
        stated = pc.coalesce(rows["language"].take(order), index.accounts.table["language"].take(owners))
        codes, spoken = _languages(stated, contents, words, owners, kinds)
        by_language = sparse.from_pairs(spoken, np.arange(len(owners)), (len(codes), len(owners)))
        uses = sparse.compact(sparse.keep_columns(by_language, is_open) @ contents)
        hashtags = np.array([form[0] == "#" for form in forms], bool)
        is_tag = hashtags | (sparse.column_sizes(sparse.keep_rows(contents, kinds == PassageKind.TAG)) > 0)
        keys = key_table(forms, words, is_tag, uses, codes)
    main = pa.array(codes, pa.string()).take(np.maximum(_best(postings, by_language.T.tocsr())[0], 0))
    shares = np.bincount(spoken[is_open], minlength=len(codes)) / max(is_open.sum(), 1)
    worth, proof = _weighed(owners, kinds, np.where(is_open, weights, 0), sparse.row_sizes(contents))
    return {
        **{"owners": owners, "kinds": kinds, "terms": terms, "days": days, "worth": worth, "proof": proof},
        "forms": pa.table({"form": pa.array(forms, pa.string()), "language": main}),
        **{"starts": postings.indptr, "places": postings.indices, "positions": positions},
        **{"hashtags": hashtags, **keys},
        "languages": pa.table({"code": codes, "share": shares}).filter(shares > 0),
        "writers": np.array([len(np.unique(owners[is_open]))]),
    }


def _gathered(index: Index) -> pa.Table:
    snapshot = index.snapshot
    is_post = snapshot.writings["weight"].is_null()
    posts, tags = snapshot.writings.filter(is_post), snapshot.writings.filter(pc.invert(is_post))
    bios = snapshot.accounts["bio"]
    described = np.flatnonzero(np.asarray(bios.is_valid()))
    named = ~np.asarray(pc.starts_with(snapshot.vocabulary["lists"], LIST_PREFIX), bool)
    lists = sparse.keep_columns(snapshot.terms["lists"], named)
    listed = snapshot.vocabulary["lists"].take(lists.indices)
    tag_terms = pc.index_in(tags["text"].cast(pa.string()), snapshot.vocabulary["tags"]).fill_null(-1)
    tables = [
        _table(
            PassageKind.TAG,
            tags["account"],
            _also_joined(tags["text"]),
            np.asarray(tags["weight"]),
            tag_terms,
        ),
        _table(PassageKind.BIO, described, bios.take(described)),
        _table(PassageKind.LIST, sparse.entry_rows(lists), _also_joined(listed), lists.data, lists.indices),
        _table(PassageKind.POST, posts["account"], posts["text"])
        .append_column("language", posts["language"])
        .append_column("at", posts["at"]),
    ]
    return pa.concat_tables(tables, promote_options="default")


def _table(
    kind: PassageKind, owners: Array, texts: pa.Array, weights: object = 1, terms: object = -1
) -> pa.Table:
    columns = {"account": (owners, np.int32), "kind": (kind, np.int8)}
    filled = columns | {"weight": (weights, np.float64), "term": (terms, np.int32)}
    arrays = {name: np.full(len(texts), np.asarray(value), form) for name, (value, form) in filled.items()}
    return pa.table({**arrays, "text": texts.cast(pa.large_string())})


def _also_joined(terms: pa.Array) -> pa.Array:
    """`machine learning` is also `machinelearning`."""
    terms = terms.cast(pa.string())
    return pc.binary_join_element_wise(terms, pc.replace_substring_regex(terms, "[ -]", ""), " ")


def _tokenised(texts: pa.ChunkedArray) -> tuple[Matrix, list[str]]:
    """Where each text first has each form, from 1. Python sees each piece between spaces only once."""
    numbers: dict[str, int] = {}
    blocks = []
    for start in range(0, len(texts), _AT_ONCE):
        cut = pc.utf8_split_whitespace(texts.slice(start, _AT_ONCE).combine_chunks())
        pieces = cut.flatten().dictionary_encode()
        found = [
            [numbers.setdefault(form, len(numbers)) for form in spelling.written(piece)]
            for piece in pieces.dictionary.to_pylist()
        ]
        words = pa.array(found, pa.list_(pa.int32())).take(pieces.indices)
        sizes = np.diff(np.asarray(words.offsets)[np.asarray(cut.offsets)])
        rows, positions = sparse.spans(np.ones(len(sizes), int), sizes)
        columns = np.asarray(words.flatten())
        first = np.unique(rows << 32 | columns, return_index=True)[1]
        shape = (len(sizes), len(numbers))
        blocks.append(sparse.from_pairs(rows[first], columns[first], shape, positions[first]))
    forms = sorted(numbers)
    renumbered = np.empty(len(forms), np.int32)
    renumbered[[numbers[form] for form in forms]] = np.arange(len(forms))
    blocks = [Matrix((b.data, renumbered[b.indices], b.indptr), (b.shape[0], len(forms))) for b in blocks]
    return sparse.stacked(blocks) if blocks else Matrix((0, 0), dtype=np.float32), forms


def _lists_as_matrix(starts: Array, columns: Array, width: int) -> Matrix:
    ones = np.ones(len(columns), np.float32)
    return Matrix((ones, np.array(columns, np.int32), np.array(starts, np.int32)), (len(starts) - 1, width))


def _languages(
    stated: pa.ChunkedArray, contents: Matrix, words: list[str], owners: Array, kinds: Array
) -> tuple[list[str], Array]:
    """Each passage's language: as stated; else by its own stop words, by its author's, or the commonest."""
    names = stated.combine_chunks().fill_null("").dictionary_encode()
    given = [languages.language_code(name) for name in names.dictionary.to_pylist()]
    codes = list(dict.fromkeys([*languages.known_languages(), *filter(None, given)]))
    spoken = np.array([codes.index(code) if code else -1 for code in given], int)[np.asarray(names.indices)]

    listed = pa.array([languages.clues().get(word, ()) for word in words], pa.list_(pa.int32()))
    clues = sparse.compact(_lists_as_matrix(listed.offsets, listed.values, len(codes)))
    prose = (spoken < 0) & np.isin(kinds, (PassageKind.POST, PassageKind.BIO))
    stops = sparse.keep_entries(
        contents,
        np.repeat(prose, sparse.row_sizes(contents)) & (sparse.row_sizes(clues) > 0)[contents.indices],
    )
    authors = sparse.transposed(sparse.one_hot(owners, owners.max(initial=0) + 1))
    usual, votes = _best(sparse.compact(authors @ stops), clues)
    usual = np.where(votes >= languages.LEAST_CLUES, usual, -1)[owners]
    own, votes = _best(stops, clues)
    votes[usual >= 0] -= products.sums_at(stops, clues, sparse.one_hot(usual, len(codes)), [stops.data])[0]
    spoken = np.where(spoken >= 0, spoken, np.where(votes >= _CLEAR_LEAD, own, usual))
    return codes, np.where(spoken >= 0, spoken, np.bincount(spoken[spoken >= 0], minlength=1).argmax())


def _best(left: Matrix, right: Matrix) -> tuple[Array, Array]:
    """The column and value of each row's largest entry in `left @ right`."""
    nothing = sparse.one_hot(np.full(left.shape[0], -1), right.shape[1])
    columns, values = products.ranked(left, sparse.compact(right), 1, nothing)
    return columns[:, 0], values[:, 0]


def _weighed(owners: Array, kinds: Array, weights: Array, lengths: Array) -> tuple[Array, Array]:
    """As in BM25F, each kind of passage has its own weight, and its own measure of a long account."""
    worth, proof = np.zeros(len(owners), np.float32), np.ones(len(owners), np.float32)
    for kind in PassageKind:
        chosen = np.flatnonzero((kinds == kind) & (weights > 0))
        if not len(chosen):
            continue
        whose, relative = owners[chosen], weights[chosen] / np.median(weights[chosen])
        sizes = np.bincount(
            whose, relative if kind in (PassageKind.TAG, PassageKind.LIST) else lengths[chosen]
        )
        values = relative / (1 - LENGTH_EFFECT + LENGTH_EFFECT * sizes[whose] / typical(sizes))
        if kind == PassageKind.POST:
            posts = np.bincount(whose)
            values *= posts[whose] / (posts[whose] + FEW_POSTS)
            needed = np.maximum(posts[whose], typical(posts)) // POSTS_PER_MENTION
            proof[chosen] = 1 / np.clip(needed, 1, MOST_MENTIONS)
        if kind == PassageKind.LIST:  # one stranger's list proves little of an account that speaks for itself
            proof[chosen] = np.where(np.isin(whose, owners[kinds != kind]), weights[chosen] / 2, 1)
        worth[chosen] = values * (STATED_WEIGHT if kind in (PassageKind.TAG, PassageKind.BIO) else 1)
    return worth, proof
