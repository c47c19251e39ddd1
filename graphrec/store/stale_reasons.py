"""A stored suggestion goes when its reason quotes a word that the account has withdrawn."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.store.base import Reader
from graphrec.tables import TABLES, TEXT
from graphrec.text import document_frequencies

OWN_TEXT = {"users": ("id", "bio"), "tweets": ("author", "text", "tags"), "user_tags": ("user", "tag")}
"""For each table with text of an account's own: the account's column, and then those of the text."""
Tables = Mapping[str, pa.Table]
_QUOTING_OWN_TEXT = {f"{whose}{kind}" for whose in ("", "shared_") for kind in ("tags", "bio", "posts")}
# Formats 1 and 2 stored no evidence, and reasons only in these wordings.
_QUOTED_WITHOUT_EVIDENCE = re.compile(
    r"(?:^|; )(?:(?:shares|tagged) (?=#)|bio mentions |(?:also )?posts about )(.+?)(?=, like |;|$)"
)
_REASONS = dict.fromkeys(("user", "suggestion", "reason", "evidence"), TEXT)
_ACCOUNTS_AT_ONCE = 5_000


def after_write(reader: Reader, removed: Tables, added: Tables) -> pa.Table:
    """The suggestions that become stale when a write removes some rows of text and adds others."""
    accounts = (chunk for name, rows in removed.items() for chunk in rows[OWN_TEXT[name][0]].chunks)
    suggested = reader.read_by_id(
        "tables/suggested_reasons", _REASONS, pa.chunked_array(accounts, TEXT).unique()
    )
    return quoting_deleted_text(reader, suggested, removed, added)


def quoting_deleted_text(reader: Reader, suggested: pa.Table, removed: Tables, added: Tables) -> pa.Table:
    words_of = cache(lambda term: document_frequencies([term]))
    rows = zip(*suggested.select(["suggestion", "reason", "evidence"]).to_pydict().values(), strict=True)
    quotes = [
        (at, account, word)
        for at, (account, reason, evidence) in enumerate(rows)
        for term in _quoted(reason, evidence)
        for word in words_of(term)
    ]
    unfound = defaultdict(set)
    for _, account, word in quotes:
        unfound[account].add(word)
    accounts = pa.array(unfound.keys(), TEXT)
    for start in range(0, len(accounts), _ACCOUNTS_AT_ONCE):
        for account, passage in _remaining(
            reader, accounts[start : start + _ACCOUNTS_AT_ONCE], removed, added
        ):
            if unfound[account]:
                unfound[account].difference_update(document_frequencies([passage]))
    stale = {at for at, account, word in quotes if word in unfound[account]}
    return suggested.select(TABLES["suggested"].key).take(pa.array(sorted(stale), pa.int64()))


def _quoted(reason: str | None, evidence: str | None) -> list[str]:
    try:
        quoting = (each for each in json.loads(evidence or "") if each["code"] in _QUOTING_OWN_TEXT)
        return ["#" * each["code"].endswith("tags") + term for each in quoting for term in each["terms"]]
    except (
        ValueError,
        TypeError,
        KeyError,
    ):  # none, or not graphrec's: any file can be loaded as `suggested`
        return _QUOTED_WITHOUT_EVIDENCE.findall(reason or "")


def _remaining(
    reader: Reader, accounts: pa.Array, removed: Tables, added: Tables
) -> Counter[tuple[str, str]]:
    stored = {name: reader.rows(name, accounts) for name in ("users", "user_tags")}
    stored["tweets"] = reader.timelines(accounts)
    held, gone, new = (Counter(_passages(each, accounts)) for each in (stored, removed, added))
    return held - gone + new


def _passages(tables: Tables, accounts: pa.Array) -> Iterator[tuple[str, str]]:
    for name, rows in tables.items():
        own = rows.select(OWN_TEXT[name]).filter(pc.field(OWN_TEXT[name][0]).isin(accounts))
        for account, row in zip(own[0].to_pylist(), own.to_pylist(), strict=True):
            tags = filter(None, [row.get("tag"), *(row.get("tags") or ())])
            texts = [row.get("bio"), row.get("text"), *(f"#{tag}" for tag in tags)]
            yield from ((account, text) for text in texts if text)
