"""The kinds of `records`, and how blocked lists and domains affect the writing of events."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum

import pyarrow as pa

from graphrec.store.base import Transaction
from graphrec.store.ties import Tie, Ties, entry_for
from graphrec.tables import TABLES, TEXT, TIME


class RecordKind(StrEnum):
    """What a row of `records` says of its `user`. A list's address or a domain is its `subject`."""

    BLOCK = "block"
    LIST_BLOCK = "list block"
    DOMAIN_BLOCK = "domain block"
    OWN_BLOCK = "own block"
    """Marks a block that came as a row of `blocks`, so that it outlasts a list or domain that shares it."""
    MEMBER = "member"
    LIST_OPT_OUT = "list opt-out"
    CURATED_LIST = "curated list"
    REFERENCE_LIST = "reference list"
    MODERATION_LIST = "moderation list"
    PACK = "pack"
    RESTRICTION = "bar"
    """One cause for which an account may not be suggested, such as a moderation label."""


def apply_domain_blocks(transaction: Transaction, accounts: Iterable[str], ties: Ties) -> None:
    """Applies blocked domains to accounts that are about to be stored."""
    on: dict[str, list[str]] = defaultdict(list)
    for account in accounts:
        if "@" in account:
            on[account.rpartition("@")[2].lower()].append(account)
    if not on:
        return
    columns = {"user": TEXT, "domain": TEXT, "at": TIME}
    found = transaction.read_by_id("tables/domain_blocks", columns, pa.array(list(on), TEXT))
    held = transaction.rows("blocks", found["user"].unique())
    pairs = set(zip(held["user"].to_pylist(), held["target"].to_pylist(), strict=True))
    for user, domain, at in zip(*found.to_pydict().values(), strict=True):
        for account in on[domain]:
            if account != user and (user, account) not in pairs:
                block = entry_for(("blocks", user, account), Tie(at), None, loaded=True)
                ties.record(block, dated=False, syncs={})


def record_own_blocks(transaction: Transaction, blocks: Iterable[tuple[str, str]]) -> None:
    """Records these blocks as the users' own, so that they outlast a blocked list or domain."""
    pairs = {(user, target) for user, target in blocks if "@" in target or target.startswith("did:")}
    if not pairs:
        return
    held = transaction.rows("records", pa.array({user for user, _ in pairs}, TEXT)).to_pylist()
    sharing = {row["user"] for row in held if row["kind"] in (RecordKind.LIST_BLOCK, RecordKind.DOMAIN_BLOCK)}
    pairs -= {(row["user"], row["target"]) for row in held if row["kind"] == RecordKind.OWN_BLOCK}
    own = dict.fromkeys(("key", "kind"), RecordKind.OWN_BLOCK.value)
    if own_blocks := [{"user": user, "target": target, **own} for user, target in pairs if user in sharing]:
        transaction.run("records/create", rows=pa.Table.from_pylist(own_blocks, TABLES["records"].schema))
