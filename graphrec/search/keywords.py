"""Topics, which are the terms fit to be shown, and each account's keywords: the topics it has regularly.

`benchmarks/reasons.py` measures what each of the thresholds does.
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
from graphrec.search.passages import PassageKind, passages
from graphrec.text import languages

LEAST_TAGGED = 0.1
"""A word of posts and bios is a subject if this share of its uses are as a tag."""
MOST_SPREAD = 0.5
"""So is a word that has at most this share of the authors that chance would give its posts."""
LEAST_COUNT = 2
"""For a keyword. One is enough outside posts, if the account has no term more often."""
LEAST_OF_TOP = 0.3
"""A keyword has at least this share of the count of the account's commonest term of that kind."""
LEAST_REGULAR = 0.1
"""A tag or list term must be a keyword of this share of the accounts that have it."""
MOST_SHARE = 0.5
"""A term that a larger share of the accounts has says nothing about one of them."""
MOST_BIO_SHARE = 0.1
"""The same for bios, whose common words are job titles and set phrases."""
FEW_HOLDERS = 3
"""A term of at most this many accounts is never too common, however small the network is."""
PASSING = 1e-3
"""The strength of a topic that an account has, but not as a keyword."""
KINDS = len(PassageKind)
PROSE = (PassageKind.POST, PassageKind.BIO)
_UNNAMED_LIST_WEIGHT = 0.001  # it has no word to show, so it comes last


@dataclass(frozen=True)
class Keywords:
    """A column is a topic in one kind of passage: `topic * KINDS + kind`."""

    topics: pa.Table
    """Each folded `term`, and how it is most often `written` in posts and bios."""
    is_named: Array
    """False for a list without a name, which is a topic only so that it can be shared. Last, False for -1."""
    tags: Array
    lists: Array
    tweets: Array
    """For each term of that source's vocabulary, its topic, or -1."""
    in_tags: Array
    in_lists: Array
    """For each topic, its position in that vocabulary, or -1."""
    idf: Array
    """For each column."""
    held: Matrix
    """Accounts by columns: log(1 + count) for a keyword, and otherwise `PASSING`."""
    postings: Matrix
    """The same with a row for each column. Closed accounts have none."""
    keyword_postings: Matrix

    def topics_of(self, source: str) -> Array:
        return np.asarray(getattr(self, source))

    def terms_of(self, source: str) -> Array:
        return self.in_lists if source == "lists" else self.in_tags


def keywords(index: Index) -> Keywords:
    return Keywords(**index.part("keywords", lambda: vars(_build(index))))


def fit_to_show(index: Index, source: str, terms: list[str]) -> list[str]:
    """Those that are topics. A term that is newer than the index needs only to be readable."""
    known, found = keywords(index), index.vocabulary[source].find(terms)
    is_topic = known.is_named[np.append(known.topics_of(source), -1)[found]]
    rows = zip(terms, found.tolist(), is_topic.tolist(), strict=True)
    return [term for term, at, is_fit in rows if is_fit or (at < 0 and text.can_be_shown(term))]


def commonest_topics(index: Index, among: Array, least: int) -> list[str]:
    """The keywords of at least `least` of the flagged accounts, the commonest first."""
    known = keywords(index)
    postings = sparse.keep_columns(known.keyword_postings, among)
    shape = len(known.topics), index.size
    holders = sparse.row_sizes(
        sparse.from_pairs(sparse.entry_rows(postings) // KINDS, postings.indices, shape)
    )
    order = np.argsort(-holders, kind="stable")
    return list(
        known.topics["term"].take(order[(holders[order] >= least) & known.is_named[order]]).to_pylist()
    )


def _build(index: Index) -> Keywords:
    corpus, vocabulary, is_open = passages(index), index.snapshot.vocabulary, ~index.accounts.closed
    forms, contents = corpus.forms["form"].combine_chunks(), corpus.contents()
    words = pa.array(map(text.as_word, forms.to_pylist()), pa.string())
    terms = pc.unique(pa.concat_arrays([words, vocabulary["tags"], vocabulary["lists"]]))
    to_terms = sparse.one_hot(positions(words, terms), len(terms))
    counts = _counts(index, terms, sparse.binary(sparse.compact(contents @ to_terms)))
    public = {kind: sparse.keep_rows(each, is_open) for kind, each in counts.items()}
    uses = (np.isin(corpus.kinds, PROSE) & is_open[corpus.owners]) @ contents  # of each form

    is_readable = _are_readable(terms, words, corpus.forms["language"]) & _are_usual_spellings(terms, public)
    is_subject = is_readable & _are_subjects(
        terms, public, uses @ to_terms, (uses * corpus.is_hashtag) @ to_terms
    )
    is_unnamed = np.asarray(pc.starts_with(terms, text.LIST_PREFIX), bool)
    fit = dict.fromkeys(PROSE, is_subject) | {
        PassageKind.TAG: is_readable,
        PassageKind.LIST: is_readable | is_unnamed,
    }
    writers = int(np.count_nonzero(sum(map(sparse.row_sizes, public.values()))))
    idf = np.stack([_idf(kind, public[kind], writers) for kind in PassageKind], axis=1)
    idf[is_unnamed] *= _UNNAMED_LIST_WEIGHT
    strengths = [
        sparse.keep_columns(
            _strengths(kind, sparse.keep_columns(counts[kind], fit[kind]), is_open), idf[:, kind] > 0
        )
        for kind in PassageKind
    ]

    is_topic = sum(is_open @ keywords_in(each) for each in strengths) > 0
    topics, topic_of = terms.filter(is_topic), np.where(is_topic, np.cumsum(is_topic) - 1, -1)
    to_columns = (sparse.one_hot(topic_of * KINDS + kind, len(topics) * KINDS) for kind in PassageKind)
    held = sparse.compact(sum(each @ columns for each, columns in zip(strengths, to_columns, strict=True)))
    postings = sparse.transposed(sparse.keep_rows(held, is_open))
    by_use = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
    written = forms.take(by_use).take(pc.index_in(topics, words.take(by_use)))
    return Keywords(
        topics=pa.table({"term": topics, "written": pc.coalesce(written, topics)}),
        is_named=np.append(~is_unnamed[is_topic], False),
        **{source: positions(vocabulary[source], topics) for source in SOURCES},
        in_tags=positions(topics, vocabulary["tags"]),
        in_lists=positions(topics, vocabulary["lists"]),
        idf=idf[is_topic].ravel().astype(np.float32),
        held=held,
        postings=postings,
        keyword_postings=keywords_in(postings),
    )


def _counts(index: Index, terms: pa.Array, contents: Matrix) -> dict[PassageKind, Matrix]:
    """Accounts by terms: a declared tag's weight, or the number of lists, posts or bios with the term."""
    corpus, snapshot = passages(index), index.snapshot
    tags = snapshot.corpus.filter(snapshot.corpus["weight"].is_valid())
    tag_terms = positions(tags["text"].cast(pa.string()), terms)
    list_terms = sparse.one_hot(positions(snapshot.vocabulary["lists"], terms), len(terms))
    counts = {
        PassageKind.TAG: sparse.from_pairs(
            np.asarray(tags["account"]), tag_terms, (index.size, len(terms)), np.asarray(tags["weight"])
        ),
        PassageKind.LIST: sparse.compact(snapshot.terms["lists"] @ list_terms),
    }
    for kind in PROSE:
        owners = sparse.one_hot(np.where(corpus.kinds == kind, corpus.owners, -1), index.size)
        counts[kind] = sparse.compact(sparse.transposed(owners) @ contents)
    return counts


def _are_readable(terms: pa.Array, words: pa.Array, language_of: pa.ChunkedArray) -> Array:
    """Not a stop word in the language that it is written in, a number, a mention or a run of hashtags."""
    pairs = zip(words.to_pylist(), language_of.to_pylist(), strict=True)
    stop_words = {word for word, language in pairs if word in languages.stop_words(language)}
    return np.array([term not in stop_words and text.can_be_shown(term) for term in terms.to_pylist()], bool)


def _are_usual_spellings(terms: pa.Array, counts: dict[PassageKind, Matrix]) -> Array:
    """Of terms that differ only in accents, such as `fáil` and `fail`, the one that is used most."""
    uses = sum(np.bincount(each.indices, each.data, len(terms)) for each in counts.values())
    order = np.argsort(-np.asarray(uses), kind="stable")
    bare = pa.array(map(text.plain, terms.take(order).to_pylist()), pa.string())
    return np.isin(np.arange(len(terms)), order[positions(bare, bare)])


def _are_subjects(
    terms: pa.Array, counts: dict[PassageKind, Matrix], uses: Array, as_hashtag: Array
) -> Array:
    """Whether a word of posts and bios is what they are about, like `jobs`, and no manner of speech."""
    declared = sparse.column_sizes(counts[PassageKind.TAG])
    is_tag = as_hashtag + declared >= LEAST_TAGGED * (uses + declared)
    # The initials that sign a team's posts are concentrated too.
    is_short = np.asarray(pc.match_substring_regex(terms, "^[a-z]{1,2}$"), bool)
    return np.asarray(is_tag | _are_concentrated(counts[PassageKind.POST]) & ~is_short)


def _are_concentrated(posts: Matrix) -> Array:
    """As in residual IDF: the posts on a subject come from few authors, and those with `today` from all."""
    totals, sizes = np.bincount(posts.indices, posts.data, posts.shape[1]), sparse.row_sums(posts)
    shares = sizes[sizes > 0] / max(sizes.sum(), 1)
    grid = np.geomspace(1, totals.max(initial=1) + 1, 40)
    by_chance = np.interp(totals, grid, [(1 - (1 - shares) ** total).sum() for total in grid])
    return np.asarray((totals > 0) & (sparse.column_sizes(posts) <= MOST_SPREAD * by_chance))


def _idf(kind: PassageKind, counts: Matrix, accounts: int) -> Array:
    """Among the `accounts` that have any term. Zero for a term that is too common."""
    holders = sparse.column_sizes(counts)
    share = MOST_BIO_SHARE if kind == PassageKind.BIO else MOST_SHARE
    is_telling = holders <= max(share * accounts, FEW_HOLDERS)
    return np.asarray(is_telling * np.log1p(accounts / np.maximum(holders, 1)))


def _strengths(kind: PassageKind, counts: Matrix, is_open: Array) -> Matrix:
    rows, top = sparse.entry_rows(counts), np.zeros(counts.shape[0], np.float32)
    np.maximum.at(top, rows, counts.data)
    least = LEAST_COUNT if kind == PassageKind.POST else np.minimum(LEAST_COUNT, top[rows])
    is_keyword = counts.data >= np.maximum(least, LEAST_OF_TOP * top[rows])
    strengths = sparse.with_values(counts, PASSING + is_keyword * np.log1p(np.maximum(counts.data, 0)))
    if kind in PROSE:
        return strengths
    regulars, holders = (is_open @ sparse.binary(each) for each in (keywords_in(strengths), strengths))
    return sparse.keep_columns(strengths, regulars >= LEAST_REGULAR * holders)


def keywords_in(strengths: Matrix) -> Matrix:
    """Without the passing mentions."""
    return sparse.keep_entries(strengths, strengths.data > PASSING)
