"""The inverted index for search. A passage is one post, bio, declared tag or list term of an account.

A form is a word exactly as it is written. A query finds forms by their stems, and passages by their forms.
"""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.index import Index
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.search.stem_keys import key_table
from graphrec.text import LIST_PREFIX, as_word, languages, markup, spelling

DECLARED_WEIGHT = 3
"""A word in a bio, or a declared tag, weighs as much as this many posts."""
LENGTH_EFFECT = 0.5  # BM25's b
FEW_POSTS = 2
"""A post by an account with `n` of them counts `n / (n + FEW_POSTS)`."""
POSTS_PER_MENTION = 50
MOST_MENTIONS = 3
"""An account has an interest if it mentions it once in every 50 posts, or at least three times."""
_CLEAR_LEAD = 3  # a post needs this many more stop words of another language to overrule its author's
_CHUNK = 50_000


class PassageKind(IntEnum):
    TAG = 0
    BIO = 1
    LIST = 2
    POST = 3


KIND_OF_SOURCE = {"tags": PassageKind.TAG, "lists": PassageKind.LIST, "tweets": PassageKind.POST}


@dataclass(frozen=True)
class Passages:
    """The arrays from `owners` to `evidence` have an entry for each passage, in order of account."""

    owners: Array
    kinds: Array
    terms: Array
    """For a tag or list term, its position in that source's vocabulary; otherwise -1."""
    weights: Array
    """What a mention adds to its account's term frequency. Zero if the account is closed."""
    evidence: Array
    """An account has an interest if this adds up to 1 over the passages that mention it."""
    forms: pa.Table
    """Every `form`, sorted, with the `language` that it is mostly written in."""
    starts: Array
    postings: Array
    """The passages with form `f` are `postings[starts[f] : starts[f + 1]]`."""
    positions: Array
    """For each posting, the position of the form's first use in the passage, modulo 256."""
    is_hashtag: Array
    """For each form."""
    keys: Array
    key_forms: Array
    key_strengths: Array
    """See `key_table`."""
    languages: pa.Table
    """Each language's `code`, and its `share` of the passages."""
    account_count: Array
    """One number, for IDF: how many accounts have a passage and are not closed."""

    def without(self, deleted: frozenset[int]) -> "Passages":
        """A copy in which these passages match nothing."""
        if not deleted:
            return self
        weights = self.weights.copy()
        weights[list(deleted)] = 0
        return replace(self, weights=weights)

    def contents(self) -> Matrix:
        """A row for each passage, a column for each form."""
        ones = np.ones(len(self.postings), np.float32)
        return sparse.transposed(sparse.of_parts(self.starts, self.postings, ones, len(self.owners)))


def passages(index: Index) -> Passages:
    return Passages(**index.part("passages", lambda: vars(_build(index))))


def typical_size(sizes: Array) -> float:
    """The median of account sizes, weighted by size, so that many near-empty accounts do not lower it."""
    ordered = np.sort(sizes[sizes > 0])
    return float(ordered[np.searchsorted(np.cumsum(ordered), ordered.sum() / 2)]) if len(ordered) else 1.0


def _build(index: Index) -> Passages:
    rows = _passage_rows(index)
    order = np.argsort(np.asarray(rows["account"]), kind="stable")
    owners, kinds, terms, counts = (np.asarray(rows[c])[order] for c in ("account", "kind", "term", "weight"))
    is_open = ~index.accounts.closed[owners]
    with index.progress.step("Indexing the text"):
        contents, forms = _tokenised(rows["text"])
        contents = sparse.compact(contents[order])
        postings = sparse.transposed(contents)
        positions = postings.data.astype(np.int32).astype(np.uint8)
        contents.data[:] = postings.data[:] = 1
        words = list(map(as_word, forms))
        stated = pc.coalesce(rows["language"].take(order), index.accounts.table["language"].take(owners))
        codes, language_of = _passage_languages(stated, contents, words, owners, kinds)
        by_language = sparse.from_pairs(language_of, np.arange(len(owners)), (len(codes), len(owners)))
        uses = sparse.compact(sparse.keep_columns(by_language, is_open) @ contents)
        hashtags = np.array([form[0] == "#" for form in forms], bool)
        is_tag = hashtags | (sparse.column_sizes(sparse.keep_rows(contents, kinds == PassageKind.TAG)) > 0)
        keys = key_table(forms, words, is_tag, uses, codes)
    main = pa.array(codes, pa.string()).take(np.maximum(_row_maxima(postings, by_language.T.tocsr())[0], 0))
    shares = np.bincount(language_of[is_open], minlength=len(codes)) / max(is_open.sum(), 1)
    weights, evidence = _weigh(owners, kinds, np.where(is_open, counts, 0), sparse.row_sizes(contents))
    return Passages(
        owners=owners,
        kinds=kinds,
        terms=terms,
        weights=weights,
        evidence=evidence,
        forms=pa.table({"form": pa.array(forms, pa.string()), "language": main}),
        starts=postings.indptr,
        postings=postings.indices,
        positions=positions,
        is_hashtag=hashtags,
        languages=pa.table({"code": codes, "share": shares}).filter(shares > 0),
        account_count=np.array([len(np.unique(owners[is_open]))]),
        **keys,
    )


def _passage_rows(index: Index) -> pa.Table:
    snapshot = index.snapshot
    is_post = snapshot.corpus["weight"].is_null()
    posts, tags = snapshot.corpus.filter(is_post), snapshot.corpus.filter(pc.invert(is_post))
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
        _table(PassageKind.POST, posts["account"], posts["text"]).append_column(
            "language", posts["language"]
        ),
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
    """A matrix of texts by forms, and the forms. An entry is the form's first position in the text, from 1.

    For speed, Arrow splits at spaces, and Python tokenises each distinct piece only once.
    """
    numbers: dict[str, int] = {}
    blocks = []
    for start in range(0, len(texts), _CHUNK):
        cut = pc.utf8_split_whitespace(markup.all_without_markup(texts.slice(start, _CHUNK).combine_chunks()))
        pieces = cut.flatten().dictionary_encode()
        found = [
            [numbers.setdefault(form, len(numbers)) for form in spelling.tokenise(piece)]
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


def _passage_languages(
    stated: pa.ChunkedArray, contents: Matrix, words: list[str], owners: Array, kinds: Array
) -> tuple[list[str], Array]:
    """The language codes, and each passage's position among them.

    A stated language wins. Otherwise the passage's stop words decide, or else those of all its author's
    passages. What is left gets the commonest language.
    """
    names = stated.combine_chunks().fill_null("").dictionary_encode()
    given = [languages.language_code(name) for name in names.dictionary.to_pylist()]
    codes = list(dict.fromkeys([*languages.known_languages(), *filter(None, given)]))
    language_of = np.array([codes.index(code) if code else -1 for code in given], int)[
        np.asarray(names.indices)
    ]

    listed = pa.array(
        [languages.languages_by_stop_word().get(word, ()) for word in words], pa.list_(pa.int32())
    )
    word_of_clue = np.asarray(listed.value_parent_indices())
    clues = sparse.from_pairs(word_of_clue, np.asarray(listed.values), (len(words), len(codes)))
    prose = (language_of < 0) & np.isin(kinds, (PassageKind.POST, PassageKind.BIO))
    stops = sparse.keep_entries(
        contents,
        np.repeat(prose, sparse.row_sizes(contents)) & (sparse.row_sizes(clues) > 0)[contents.indices],
    )
    authors = sparse.transposed(sparse.one_hot(owners, owners.max(initial=0) + 1))
    usual, votes = _row_maxima(sparse.compact(authors @ stops), clues)
    usual = np.where(votes >= languages.MIN_STOP_WORDS, usual, -1)[owners]
    own, votes = _row_maxima(stops, clues)
    votes[usual >= 0] -= products.sums_at(stops, clues, sparse.one_hot(usual, len(codes)), [stops.data])[0]
    language_of = np.where(language_of >= 0, language_of, np.where(votes >= _CLEAR_LEAD, own, usual))
    commonest = np.bincount(language_of[language_of >= 0], minlength=1).argmax()
    return codes, np.where(language_of >= 0, language_of, commonest)


def _row_maxima(left: Matrix, right: Matrix) -> tuple[Array, Array]:
    """The column and value of each row's largest entry in `left @ right`."""
    nothing = sparse.one_hot(np.full(left.shape[0], -1), right.shape[1])
    columns, values = products.ranked(left, sparse.compact(right), 1, nothing)
    return columns[:, 0], values[:, 0]


def _weigh(owners: Array, kinds: Array, counts: Array, lengths: Array) -> tuple[Array, Array]:
    """`Passages.weights` and `evidence`. As in BM25F, each kind has its own weight and length norm."""
    weights, evidence = np.zeros(len(owners), np.float32), np.ones(len(owners), np.float32)
    for kind in PassageKind:
        chosen = np.flatnonzero((kinds == kind) & (counts > 0))
        if not len(chosen):
            continue
        accounts, relative = owners[chosen], counts[chosen] / np.median(counts[chosen])
        sizes = np.bincount(
            accounts, relative if kind in (PassageKind.TAG, PassageKind.LIST) else lengths[chosen]
        )
        values = relative / (1 - LENGTH_EFFECT + LENGTH_EFFECT * sizes[accounts] / typical_size(sizes))
        if kind == PassageKind.POST:
            posts = np.bincount(accounts)
            values *= posts[accounts] / (posts[accounts] + FEW_POSTS)
            needed = np.maximum(posts[accounts], typical_size(posts)) // POSTS_PER_MENTION
            evidence[chosen] = 1 / np.clip(needed, 1, MOST_MENTIONS)
        if kind == PassageKind.LIST:  # an account with text or tags of its own needs two lists
            evidence[chosen] = np.where(np.isin(accounts, owners[kinds != kind]), counts[chosen] / 2, 1)
        weights[chosen] = values * (DECLARED_WEIGHT if kind in (PassageKind.TAG, PassageKind.BIO) else 1)
    return weights, evidence
