"""Each account's keywords: the tags, list terms and word stems that it uses regularly and most do not.

Reasons name the keywords that two accounts share. A topic is a word that the network uses as a subject, like
`jobs`, and not only as a manner of speech, like `honored`.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec import text
from graphrec.index import Index
from graphrec.index.snapshot import positions
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import SOURCES
from graphrec.search.passages import PassageKind, passages, typical_size
from graphrec.search.term_usage import TermUsage, entry_keys, entry_positions, term_usage
from graphrec.text import languages, spelling

MOST_SHARE = 0.5
"""A term that a larger share of the network has is too common to be a keyword."""
MOST_BIO_SHARE = 0.03
"""The same for a word in bios, as a share of all bios."""
FEW_HOLDERS = 3
"""A term of at most this many accounts is never too common, however small the network is."""
LEAST_LIFT = 1.5
"""How many times as often as the network an account must use a word."""
MOST_SPREAD = 0.7
"""A word is concentrated if it has at most this share of the users that chance would give its posts."""
LEAST_SURPRISE = 4.0
"""A topic that is not concentrated is a keyword only if its use has this log-likelihood ratio."""
LEAST_TAGGED = 0.05
"""A word is a topic if several accounts, and this share of the posts with it, write it as a hashtag."""
MANY_POSTS = 1_000
"""With this many posts in the network its topics are known, and only those count as keywords in a bio."""
DECLARED_STRENGTH = 2.0
"""The strength of a declared tag. A hashtag has it when it was used in three different weeks."""
# Weights beside a tag's 1. People choose tags to name their interests, so the rest are weaker evidence.
_LIST, _WORD, _BIO_WORD = 0.6, 0.5, 0.3


@dataclass(frozen=True)
class Keywords:
    """A sparse matrix of accounts by columns: first the tags, then the list terms, then the stems.

    `strengths`, `kinds` and `labels` go with `entries`.
    """

    offsets: Array
    """Where the columns of tags, of list terms and of stems begin, and where they end."""
    entries: Array
    """Sorted, each as `account * columns + column`."""
    strengths: Array
    """Zero for a hashtag that the account does not use regularly."""
    kinds: Array
    labels: Array
    """The row of `names` with the account's own spelling."""
    names: pa.Table
    """Each spelling as it is `shown`, and folded as a `term`."""
    idf: Array
    """For each column. Zero if the term is too common."""
    tag_stems: Array
    """For each tag, the column of the same word in posts, or -1."""
    topics: pa.Table
    """For each term of the `tweets` source, its spelling, `shown`, if it is a keyword of several accounts."""
    postings: Matrix
    """The strengths, with a row for each column. Closed accounts have none."""

    def in_source(self, source: str, columns: Array) -> Array:
        at = SOURCES.index(source)
        return np.asarray((self.offsets[at] <= columns) & (columns < self.offsets[at + 1]))

    def locate(self, accounts: Array, columns: Array) -> Array:
        """The entries' positions; -1 where there is none."""
        return entry_positions(self.entries, accounts * np.int64(self.offsets[-1]) + columns)


@dataclass(frozen=True)
class _SourceKeywords:
    """The keywords of one source. The arrays go with the entries of `held`."""

    held: Matrix
    strengths: Array
    kinds: Array
    labels: Array
    idf: Array


def keywords(index: Index) -> Keywords:
    return Keywords(**index.part("keywords", lambda: vars(_build(index))))


def _build(index: Index) -> Keywords:
    corpus, vocabulary = passages(index), index.snapshot.vocabulary
    prose = sparse.keep_rows(corpus.contents(), np.isin(corpus.kinds, (PassageKind.POST, PassageKind.BIO)))
    forms = corpus.forms["form"].combine_chunks()
    words = pa.array(map(text.as_word, forms.to_pylist()), pa.string())
    as_tags = np.where(corpus.is_hashtag, positions(words, vocabulary["tags"]), -1)
    stems = _stems(words, corpus.forms["language"], sparse.column_sizes(prose) > 0)
    tagged = (as_tags >= 0) & (stems >= 0) & (np.append(_tag_user_counts(index), 0)[as_tags] > 1)
    uses = sparse.column_sizes(prose)
    as_tag, in_all = (np.bincount(stems + 1, uses * each) for each in (corpus.is_hashtag, 1))
    tagged &= (as_tag >= LEAST_TAGGED * in_all)[stems + 1]
    account_weights = _account_weights(index, np.bincount(corpus.owners, minlength=index.size))
    is_post = corpus.kinds == PassageKind.POST
    post_counts, lengths = (
        np.bincount(corpus.owners, is_post * each, index.size) for each in (1, sparse.row_sizes(prose))
    )
    tag_use = term_usage(corpus, prose, as_tags, (index.size, len(vocabulary["tags"])))
    stem_use = term_usage(corpus, prose, stems, (index.size, stems.max(initial=-1) + 1))
    sources = [
        _tag_keywords(index, tag_use, len(forms), account_weights),
        _list_keywords(index, len(forms) + len(vocabulary["tags"]), account_weights),
        _word_keywords(index, stem_use, stems[tagged], post_counts, lengths),
    ]
    offsets = np.cumsum([0, *(len(each.idf) for each in sources)])
    accounts = np.concatenate([sparse.entry_rows(each.held) for each in sources])
    columns = np.concatenate([each.held.indices + offsets[at] for at, each in enumerate(sources)])
    entries = accounts.astype(np.int64) * offsets[-1] + columns
    order = np.argsort(entries, kind="stable")
    strengths, kinds, labels, idf = (
        np.concatenate([getattr(each, name) for each in sources])
        for name in ("strengths", "kinds", "labels", "idf")
    )
    used, labels = np.unique(labels, return_inverse=True)
    shown = [forms, pc.binary_join_element_wise("#", vocabulary["tags"], ""), vocabulary["lists"]]
    names = {"shown": shown, "term": [words, vocabulary["tags"], vocabulary["lists"]]}
    usable = np.where(index.accounts.closed[accounts] | (idf[columns] == 0), 0, strengths)
    user_counts = np.bincount(used[labels[(usable > 0) & (kinds == PassageKind.POST)]], minlength=len(forms))
    commonest = np.argsort(-user_counts, kind="stable")[: np.count_nonzero(user_counts > 1)]
    topics = forms.take(commonest).take(pc.index_in(vocabulary["tweets"], words.take(commonest)))
    of_tags = np.append(stems, -1)[positions(vocabulary["tags"], pc.if_else(stems >= 0, words, None))]
    return Keywords(
        offsets=offsets,
        entries=entries[order],
        strengths=strengths[order].astype(np.float32),
        kinds=kinds[order].astype(np.int8),
        labels=labels[order].astype(np.int32),
        names=pa.table({name: pa.concat_arrays(parts).take(used) for name, parts in names.items()}),
        idf=idf.astype(np.float32),
        tag_stems=np.where(of_tags >= 0, of_tags + offsets[2], -1),
        topics=pa.table({"shown": topics}),
        postings=sparse.from_pairs(columns, accounts, (offsets[-1], index.size), usable),
    )


def _tag_user_counts(index: Index) -> Array:
    return sparse.column_sizes(sparse.keep_rows(index.snapshot.terms["tags"], ~index.accounts.closed))


def _stems(words: pa.Array, language_of: pa.ChunkedArray, used: Array) -> Array:
    """A number for each form's stem; -1 for a form that names no interest."""
    numbers: dict[str, int] = {}
    found = np.full(len(words), -1)
    for language in sorted(pc.unique(language_of).to_pylist()):
        forms = np.flatnonzero(np.asarray(pc.equal(language_of, language)) & used)
        own, stop_words = words.take(forms).to_pylist(), languages.stop_words(language)
        found[forms] = [
            numbers.setdefault(spelling.plain(stem), len(numbers))
            if word not in stop_words and text.can_be_interest(word)
            else -1
            for word, stem in zip(own, languages.stems(own, language), strict=True)
        ]
    return found


def _tag_keywords(index: Index, use: TermUsage, first_label: int, account_weights: Array) -> _SourceKeywords:
    held = index.snapshot.terms["tags"]
    at = entry_positions(entry_keys(use.posts), entry_keys(held))
    posts, persistence = np.append(use.posts.data, 0)[at], np.append(use.persistence, 0)[at]
    stated = np.maximum(held.data - posts, 0)  # declared, or in the bio
    usual = np.median(stated[stated > 0]) if stated.any() else 1
    strengths = persistence + (stated > 0) * DECLARED_STRENGTH * np.log2(1 + np.sqrt(stated / usual))
    labels = np.where(at >= 0, np.append(use.forms, 0)[at], first_label + held.indices)
    idf = _idf(held, _account_weights(index, sparse.row_sizes(held), account_weights))
    return _SourceKeywords(held, strengths, np.full(held.nnz, PassageKind.TAG), labels, idf)


def _list_keywords(index: Index, first_label: int, account_weights: Array) -> _SourceKeywords:
    held = index.snapshot.terms["lists"]
    nameless = np.asarray(pc.starts_with(index.snapshot.vocabulary["lists"], text.LIST_PREFIX), bool)
    idf = _idf(held, _account_weights(index, sparse.row_sizes(held), account_weights))
    idf[nameless] = 0.01  # a list without a name has no term to show, so it comes last
    strengths = _LIST * np.log2(1 + held.data)
    labels = first_label + held.indices
    return _SourceKeywords(held, strengths, np.full(held.nnz, PassageKind.LIST), labels, idf)


def _word_keywords(
    index: Index, use: TermUsage, tagged: Array, post_counts: Array, lengths: Array
) -> _SourceKeywords:
    """`tagged` are the stems that several accounts write as hashtags, which makes them topics."""
    width, is_open = use.posts.shape[1], ~index.accounts.closed
    shares = lengths / max(lengths[is_open].sum(), 1)
    totals, users = (
        is_open @ each for each in (use.posts, sparse.with_values(use.posts, use.posts.data > 0))
    )
    concentrated = users <= MOST_SPREAD * _users_by_chance(totals, shares[is_open & (shares > 0)])

    considered = (use.persistence > 0) | use.in_bio
    held = sparse.keep_entries(use.posts, considered)
    accounts, columns, posts = sparse.entry_rows(held), held.indices, held.data
    in_bio = use.in_bio[considered]
    expected = np.maximum(totals[columns] * shares[accounts], 1e-9)
    lift = np.maximum(posts / expected, 1e-9)
    surprising = posts * np.log(lift) - posts + expected >= LEAST_SURPRISE
    is_topic = np.isin(np.arange(width), tagged)
    # Everyone has favourite words, so heavy use alone does not make a keyword.
    distinctive = (lift >= LEAST_LIFT) & (concentrated[columns] | surprising & is_topic[columns])
    distinctive |= (users <= 2)[columns]
    # Ask for three uses: by chance, any two people share some rare word that each has written twice.
    often = (posts >= np.minimum(3, post_counts[accounts] / 5)) | is_topic[columns]
    posted = often * distinctive * use.persistence[considered]

    is_counted = is_open[accounts]
    is_topic |= np.bincount(columns, is_counted & (posted > 0), width) > 1
    bios = np.count_nonzero(np.bincount(accounts, is_counted & in_bio))
    rare_in_bios = np.bincount(columns, is_counted & in_bio, width) <= max(FEW_HOLDERS, MOST_BIO_SHARE * bios)
    described = in_bio & (rare_in_bios & (is_topic | (post_counts.sum() < MANY_POSTS)))[columns]
    strengths = _WORD * posted + _BIO_WORD * described
    kept, kinds = strengths > 0, np.where(posted > 0, PassageKind.POST, PassageKind.BIO)
    idf = _idf(held, _account_weights(index, sparse.row_sizes(use.posts)))
    return _SourceKeywords(
        sparse.keep_entries(held, kept), strengths[kept], kinds[kept], use.forms[considered][kept], idf
    )


def _users_by_chance(totals: Array, shares: Array) -> Array:
    """How many accounts would use a word, if its posts fell to them by their shares of the text."""
    grid = np.geomspace(1, totals.max(initial=1) + 1, 40)
    return np.asarray(np.interp(totals, grid, [(1 - (1 - shares) ** total).sum() for total in grid]))


def _account_weights(index: Index, sizes: Array, otherwise: Array | int = 0) -> Array:
    """Each account's weight in a document frequency: 1, or less if it has fewer entries than is typical."""
    counted = sizes * ~index.accounts.closed
    return np.where(sizes > 0, np.minimum(counted / typical_size(counted), 1), otherwise)


def _idf(held: Matrix, weights: Array) -> Array:
    weight = weights[sparse.entry_rows(held)]
    share = np.bincount(held.indices, weight, held.shape[1]) / max(weights.sum(), 1)
    few = np.bincount(held.indices, weight > 0, held.shape[1]) <= FEW_HOLDERS
    return np.where(few | (share <= MOST_SHARE + 1e-6), np.log1p(1 / np.maximum(share, 1e-4)), 0)
