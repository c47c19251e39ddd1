"""What sets each account apart: the tags, list terms and words that it uses lastingly, and most do not."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec import text
from graphrec.index import Index
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.search.passages import PassageKind, passages, typical
from graphrec.search.usage import Usage, entry_keys, entry_positions, usage
from graphrec.text import languages, spelling

MOST_SHARE = 0.5
"""A term that more of the network has sets nobody apart."""
MOST_BIO_SHARE = 0.03
FEW_HOLDERS = 3
"""So few are never the whole network, however small that is."""
LEAST_LIFT = 1.5
"""How many times as often as the network an account must use a word."""
MOST_SPREAD = 0.7
"""A topic's posts come from fewer accounts than chance would give. Those of a mere word do not."""
SURPRISE = 4.0
"""The log-likelihood ratio from which an account's use of a subject marks it."""
LEAST_TAGGED = 0.05
"""A word is a subject if several accounts, and this share of the posts with it, write it as a hashtag."""
MANY_POSTS = 1_000
"""So many show which words are subjects in a network. Other words of a bio are then not named."""
DECLARED = 2.0
"""The strength of a declared tag. A hashtag has it when it was used in three different weeks."""
# People choose tags to name their subjects. A word has less to say, and one in a bio least.
_LIST, _WORD, _BIO_WORD = 0.6, 0.5, 0.3


@dataclass(frozen=True)
class Traits:
    """A column for each tag, then each list term, then each stem. An entry for each that an account has."""

    offsets: Array
    """Where the columns of tags, of list terms and of stems begin, and where they end."""
    entries: Array
    """In order, each as `account * columns + column`."""
    strengths: Array
    """Nothing, for a tag that was used in passing."""
    kinds: Array
    labels: Array
    names: pa.Table
    """For each label, the term as it is `shown`, and folded as a `term`."""
    rarity: Array
    """For each column. Nothing, if it is too common."""
    tag_stems: Array
    """For each tag, the column of the same word in posts, or -1."""
    subjects: pa.Table
    """For each term of the `tweets` source that sets several accounts apart, how most have it `shown`."""
    holders: Matrix
    """The strengths, with a row for each column. Closed accounts have none."""

    def are_of(self, source: str, columns: Array) -> Array:
        at = ("tags", "lists", "tweets").index(source)
        return np.asarray((self.offsets[at] <= columns) & (columns < self.offsets[at + 1]))

    def locate(self, accounts: Array, columns: Array) -> Array:
        """The entries' positions; -1 where there is none."""
        return entry_positions(self.entries, accounts * np.int64(self.offsets[-1]) + columns)


@dataclass(frozen=True)
class _Columns:
    """The traits of one of the three kinds. The arrays go with the entries of `held`."""

    held: Matrix
    strengths: Array
    kinds: Array
    labels: Array
    rarity: Array


def traits(index: Index) -> Traits:
    return Traits(**index.part("traits", lambda: _build(index)))


def _build(index: Index) -> CachedPart:
    written, vocabulary = passages(index), index.snapshot.vocabulary
    prose = sparse.keep_rows(written.contents(), np.isin(written.kinds, (PassageKind.POST, PassageKind.BIO)))
    forms = written.forms["form"].combine_chunks()
    words = pa.array([text.fold(form).removeprefix("#") for form in forms.to_pylist()], pa.string())
    as_tags = np.where(written.hashtags, _positions(words, vocabulary["tags"]), -1)
    stems = _stems(words, written.forms["language"], sparse.column_sizes(prose) > 0)
    tagged = (as_tags >= 0) & (stems >= 0) & (np.append(_open_holders(index), 0)[as_tags] > 1)
    uses = sparse.column_sizes(prose)
    as_tag, in_all = (np.bincount(stems + 1, uses * each) for each in (written.hashtags, 1))
    tagged &= (as_tag >= LEAST_TAGGED * in_all)[stems + 1]
    presence = _presence(index, np.bincount(written.owners, minlength=index.size))
    is_post = written.kinds == PassageKind.POST
    timelines, lengths = (
        np.bincount(written.owners, is_post * each, index.size) for each in (1, sparse.row_sizes(prose))
    )
    tag_use = usage(written, prose, as_tags, (index.size, len(vocabulary["tags"])))
    stem_use = usage(written, prose, stems, (index.size, stems.max(initial=-1) + 1))
    kinds = [
        _tags(index, tag_use, len(forms), presence),
        _lists(index, len(forms) + len(vocabulary["tags"]), presence),
        _words(index, stem_use, stems[tagged], timelines, lengths),
    ]
    offsets = np.cumsum([0, *(len(each.rarity) for each in kinds)])
    accounts = np.concatenate([sparse.entry_rows(each.held) for each in kinds])
    columns = np.concatenate([each.held.indices + start for each, start in zip(kinds, offsets, strict=False)])
    entries = accounts.astype(np.int64) * offsets[-1] + columns
    order = np.argsort(entries, kind="stable")
    strengths, kind, labels, rarity = (
        np.concatenate([getattr(each, name) for each in kinds])
        for name in ("strengths", "kinds", "labels", "rarity")
    )
    used, labels = np.unique(labels, return_inverse=True)
    shown = [forms, pc.binary_join_element_wise("#", vocabulary["tags"], ""), vocabulary["lists"]]
    names = {"shown": shown, "term": [words, vocabulary["tags"], vocabulary["lists"]]}
    lent = np.where(index.accounts.closed[accounts] | (rarity[columns] == 0), 0, strengths)
    telling = np.bincount(used[labels[(lent > 0) & (kind == PassageKind.POST)]], minlength=len(forms))
    commonest = np.argsort(-telling, kind="stable")[: np.count_nonzero(telling > 1)]
    subjects = forms.take(commonest).take(pc.index_in(vocabulary["tweets"], words.take(commonest)))
    of_tags = np.append(stems, -1)[_positions(vocabulary["tags"], pc.if_else(stems >= 0, words, None))]
    return {
        **{"offsets": offsets, "entries": entries[order], "strengths": strengths[order].astype(np.float32)},
        **{"kinds": kind[order].astype(np.int8), "labels": labels[order].astype(np.int32)},
        "names": pa.table({name: pa.concat_arrays(parts).take(used) for name, parts in names.items()}),
        "rarity": rarity.astype(np.float32),
        "tag_stems": np.where(of_tags >= 0, of_tags + offsets[2], -1),
        "subjects": pa.table({"shown": subjects}),
        "holders": sparse.from_pairs(columns, accounts, (offsets[-1], index.size), lent),
    }


def _open_holders(index: Index) -> Array:
    return sparse.column_sizes(sparse.keep_rows(index.snapshot.terms["tags"], ~index.accounts.closed))


def _positions(values: pa.Array, among: pa.Array) -> Array:
    return np.asarray(pc.index_in(values, value_set=among).fill_null(-1))


def _stems(words: pa.Array, spoken: pa.ChunkedArray, used: Array) -> Array:
    """A number for each form's stem; -1 for a form that names no interest."""
    numbers: dict[str, int] = {}
    found = np.full(len(words), -1)
    for language in sorted(pc.unique(spoken).to_pylist()):
        forms = np.flatnonzero(np.asarray(pc.equal(spoken, language)) & used)
        own, stop_words = words.take(forms).to_pylist(), languages.stop_words(language)
        found[forms] = [
            numbers.setdefault(spelling.plain(stem), len(numbers))
            if word not in stop_words and text.can_be_interest(word)
            else -1
            for word, stem in zip(own, languages.stems(own, language), strict=True)
        ]
    return found


def _tags(index: Index, use: Usage, first_label: int, presence: Array) -> _Columns:
    held = index.snapshot.terms["tags"]
    at = entry_positions(entry_keys(use.posts), entry_keys(held))
    posts, lasting = np.append(use.posts.data, 0)[at], np.append(use.lasting, 0)[at]
    stated = np.maximum(held.data - posts, 0)  # declared, or in the bio
    usual = np.median(stated[stated > 0]) if stated.any() else 1
    strengths = lasting + (stated > 0) * DECLARED * np.log2(1 + np.sqrt(stated / usual))
    labels = np.where(at >= 0, np.append(use.forms, 0)[at], first_label + held.indices)
    rarity = _rarity(held, _presence(index, sparse.row_sizes(held), presence))
    return _Columns(held, strengths, np.full(held.nnz, PassageKind.TAG), labels, rarity)


def _lists(index: Index, first_label: int, presence: Array) -> _Columns:
    held = index.snapshot.terms["lists"]
    nameless = np.asarray(pc.starts_with(index.snapshot.vocabulary["lists"], text.LIST_PREFIX), bool)
    rarity = _rarity(held, _presence(index, sparse.row_sizes(held), presence))
    rarity[nameless] = 0.01  # it has nothing to show, so it comes last
    strengths = _LIST * np.log2(1 + held.data)
    return _Columns(held, strengths, np.full(held.nnz, PassageKind.LIST), first_label + held.indices, rarity)


def _words(index: Index, use: Usage, tagged: Array, timelines: Array, lengths: Array) -> _Columns:
    """`tagged` are the stems that several accounts write as hashtags, and so take for subjects."""
    width, is_open = use.posts.shape[1], ~index.accounts.closed
    shares = lengths / max(lengths[is_open].sum(), 1)
    totals, users = (
        is_open @ each for each in (use.posts, sparse.with_values(use.posts, use.posts.data > 0))
    )
    topical = users <= MOST_SPREAD * _users_by_chance(totals, shares[is_open & (shares > 0)])

    considered = (use.lasting > 0) | use.in_bio
    held = sparse.keep_entries(use.posts, considered)
    accounts, columns, posts, in_bio = (
        sparse.entry_rows(held),
        held.indices,
        held.data,
        use.in_bio[considered],
    )
    expected = np.maximum(totals[columns] * shares[accounts], 1e-9)
    lift = np.maximum(posts / expected, 1e-9)
    surprising = posts * np.log(lift) - posts + expected >= SURPRISE
    is_subject = np.isin(np.arange(width), tagged)
    # Everyone has pet words, so heavy use alone does not make a topic of one.
    marked = (lift >= LEAST_LIFT) & (topical[columns] | surprising & is_subject[columns])
    marked |= (users <= 2)[columns]
    # Any two people have some rare word in common that each has written twice.
    often = (posts >= np.minimum(3, timelines[accounts] / 5)) | is_subject[columns]
    posted = often * marked * use.lasting[considered]

    lends = is_open[accounts]
    is_subject |= np.bincount(columns, lends & (posted > 0), width) > 1
    bios = np.count_nonzero(np.bincount(accounts, lends & in_bio))
    telling = np.bincount(columns, lends & in_bio, width) <= max(FEW_HOLDERS, MOST_BIO_SHARE * bios)
    described = in_bio & (telling & (is_subject | (timelines.sum() < MANY_POSTS)))[columns]
    strengths = _WORD * posted + _BIO_WORD * described
    kept, kinds = strengths > 0, np.where(posted > 0, PassageKind.POST, PassageKind.BIO)
    rarity = _rarity(held, _presence(index, sparse.row_sizes(use.posts)))
    return _Columns(
        sparse.keep_entries(held, kept), strengths[kept], kinds[kept], use.forms[considered][kept], rarity
    )


def _users_by_chance(totals: Array, shares: Array) -> Array:
    """How many accounts would use a word, if its posts fell to them by their shares of the text."""
    grid = np.geomspace(1, totals.max(initial=1) + 1, 40)
    return np.asarray(np.interp(totals, grid, [(1 - (1 - shares) ** total).sum() for total in grid]))


def _presence(index: Index, sizes: Array, otherwise: Array | int = 0) -> Array:
    """How much of the network each account is, by its number of entries. One known in passing is little."""
    lent = sizes * ~index.accounts.closed
    return np.where(sizes > 0, np.minimum(lent / typical(lent), 1), otherwise)


def _rarity(held: Matrix, weights: Array) -> Array:
    weight = weights[sparse.entry_rows(held)]
    share = np.bincount(held.indices, weight, held.shape[1]) / max(weights.sum(), 1)
    few = np.bincount(held.indices, weight > 0, held.shape[1]) <= FEW_HOLDERS
    return np.where(few | (share <= MOST_SHARE + 1e-6), np.log1p(1 / np.maximum(share, 1e-4)), 0)
