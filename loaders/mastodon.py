"""The CSV files that Mastodon exports: one account's follows, lists, mutes and blocks."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from graphrec.errors import InputError, OptionError
from graphrec.reading import Job, ReadOptions, Source
from graphrec.store.records import RecordKind
from graphrec.tables import PRIVATE_LIST, TABLES, Batch, Rows
from graphrec.text.ids import PADDING

from .batching import RowBuffer, RowLookup, id_array, rows
from .decoding import head_text, show, text_lines
from .mastodon_addresses import NO_DOMAIN, address, canonical_domain, domain

_HOST = r"[\w-]+(\.[\w-]+)*(:\d+)?"
_ADDRESS = re.compile(rf"@?[\w.-]+@{_HOST}")
_DOMAIN = re.compile(rf"[\w-]+\.{_HOST}|#domain")
_ADDRESS_COLUMN = "accountaddress"
_KIND_BY_COLUMN = {
    "showboosts": "follows",
    "notifyonnewposts": "follows",
    "languages": "follows",
    "hidenotifications": "mutes",
    "listname": "lists",
}
_NAME_HINTS = {"follows": "follow(?!er)", "blocks": "block", "mutes": "mute"}
"""Mastodon exports no followers, so that word in a name does not say which way the follows go."""
_TIES = tuple(_NAME_HINTS)
_BOOKMARKS = "bookmarks.csv"
_FIRST_ROWS = 50


def recognises(source: Source, options: ReadOptions) -> bool:
    if source.filename == _BOOKMARKS:
        return True
    if b"\0\0\0\0" in source.head or source.head.lstrip().startswith((b"{", b"PAR1", b"PK\x03")):
        return False
    if source.in_folder and not source.filename.endswith((".csv", ".txt")):
        return False
    first = _first_rows(source, options)[1]
    if _holds_domains(source, first, options):
        return True
    if not first:  # Mastodon exports no blocks or no lists as an empty file
        return source.filename == "blocked_accounts.csv" or bool(
            options.owner and source.filename == "lists.csv"
        )
    if _header(first):
        return not options.columns
    if options.no_header or options.columns or options.table not in (None, *_TIES, "lists"):
        return False
    if _lost_its_header(first[0]):
        return True
    *title, account = first[0]
    if not title:
        return bool(_ADDRESS.fullmatch(account)) and not source.filename.startswith("users.")
    is_list = len(title) == 1 and not _ADDRESS.fullmatch(title[0]) and _ADDRESS.fullmatch(account)
    return bool(is_list and (options.owner or re.match(r"lists\b", source.filename)))


def _rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Rows that hold something, without padding or the empty cells that a spreadsheet adds."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for padded in reader:
        cells = [cell.strip(PADDING) for cell in padded]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not re.fullmatch("sep=.?", cells[0]):
            yield reader.line_num, cells


def _first_rows(source: Source, options: ReadOptions) -> tuple[str, list[list[str]]]:
    """The separator and the first rows. The best separator gives the widest header, or the most addresses."""
    lines, splits = head_text(source, options).split("\n"), {",": list[list[str]]()}
    for separator in ",;\t|":
        with suppress(csv.Error):
            splits[separator] = [cells for _, cells in islice(_rows(lines, separator), _FIRST_ROWS)]

    def score(separator: str) -> tuple[int, int]:
        first = splits[separator]
        return len(_header(first)), sum(
            bool(_ADDRESS.fullmatch(cell) or _DOMAIN.fullmatch(cell)) for cells in first for cell in cells
        )

    best = max(splits, key=score)
    return best, splits[best] if _header(splits[best]) else list(map(_non_empty, splits[best]))


def _non_empty(cells: list[str]) -> list[str]:
    """Without a header, an empty column means nothing."""
    return list(filter(None, cells))


def _column_keys(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]


def _header(first: Iterable[list[str]]) -> list[str]:
    return next((names for names in map(_column_keys, first) if _ADDRESS_COLUMN in names), [])


def _lost_its_header(cells: list[str]) -> bool:
    """As a plain table, `ana@a.example,true` would be a tie to an account called `true`."""
    return len(cells) > 1 and bool(_ADDRESS.fullmatch(cells[0])) and cells[1].lower() in ("true", "false")


def _holds_domains(source: Source, first: list[list[str]], options: ReadOptions) -> bool:
    if re.match("blocked.?domains", source.filename):
        return True
    may_be = "@" in (options.owner or "")[1:] and options.table in (None, "blocks") and bool(first)
    return may_be and all(len(cells) == 1 and _DOMAIN.fullmatch(cells[0]) for cells in first)


def read(sources: Sequence[Source], job: Job) -> Iterator[Batch]:
    accounts: set[str] = set()
    for source in sources:
        if source.filename != _BOOKMARKS:
            yield from _read_export(source, job, accounts)
        elif len(sources) == 1 and not source.in_folder:
            raise InputError(f"{source.name} cannot be loaded: bookmarks are private.")
        else:
            job.notice(f"{source.name}: not read; bookmarks are private.")
    # Mastodon suggests only those who have agreed, and these files do not say who has.
    consent_unknown = sorted(accounts - _with_stored_content(accounts, job.stored))
    yield from rows("users", ({"id": user, "discoverable": False} for user in consent_unknown), presumed=True)


def _with_stored_content(accounts: set[str], stored: RowLookup) -> set[str]:
    """The accounts with a stored profile or posts. Presuming that they refuse would remove those posts."""
    before = stored("users", id_array(accounts)).drop_columns("follows_complete").to_pylist()
    bare = {row["id"] for row in before if set(row.values()) <= {None, row["id"]}}
    authors = stored("tweets", None)["author"].unique().to_pylist() if bare else ()
    return {row["id"] for row in before} - bare.difference(authors)


def _read_export(source: Source, job: Job, accounts: set[str]) -> Iterator[Batch]:
    separator, first = _first_rows(source, job.options)
    header = _header(first)
    if first and not header and _lost_its_header(first[0]):
        raise InputError(
            f"{source.name} looks like a Mastodon export that has lost its header. Export it again, "
            "or keep only the column of addresses."
        )
    names = header or ["listname", _ADDRESS_COLUMN][-len(first[0] if first else [""]) :]
    kind = "domains" if _holds_domains(source, first, job.options) else _kind(source, names, job.options)
    owner, out, lost = _owner(source, job.options), RowBuffer(), 0
    accounts.add(owner)
    if kind == "follows":
        out.add("users", id=owner, handle=owner, follows_complete=True)
    if kind == "domains":  # a placeholder, so that syncing an empty list lifts the last block
        out.add("records", user=owner, target=owner, key="#domain", kind=RecordKind.DOMAIN_BLOCK.value)
    for table in {"lists": ["lists", "list_members"], "domains": []}.get(kind, [kind]):
        yield Rows(table, TABLES[table].schema.empty_table().select(TABLES[table].required))
    for number, cells in _data_rows(source, job.options, separator, bool(header)):
        row = dict(zip(names, cells, strict=False))
        try:
            if kind == "domains":
                _add_domain(out, owner, cells[0])
            elif len(cells) > len(names):
                raise ValueError(f"{len(cells)} cells where {len(names)} are expected")
            elif row.get(_ADDRESS_COLUMN, "").endswith(f"@{NO_DOMAIN}"):
                lost += 1
            else:
                accounts.add(_add(out, kind, owner, row))
        except ValueError as error:
            job.reject(f"{source.name}, line {number}", str(error), row)
        yield from out.drain_if_full()
    yield from out.drain()
    if lost:
        job.notice(f"{source.name}: left out accounts that have lost their address (@{NO_DOMAIN}): {lost:,}.")
    if kind == "follows":
        job.notice(
            f"{source.name}: nobody in it is suggested until their consent is read. "
            f"Next, run: graphrec crawl mastodon {owner}"
        )


def _data_rows(
    source: Source, options: ReadOptions, separator: str, has_header: bool
) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header, which may have a title above it and be repeated."""
    number, begun = 0, not has_header
    try:
        for number, cells in _rows(text_lines(source, options), separator):
            if _header([cells]) or cells[0] == "#domain":
                begun = True
            elif begun:
                yield number, cells if has_header else _non_empty(cells)
            elif any(map(_ADDRESS.fullmatch, cells)) and len(cells) > 1:
                raise InputError(
                    f"{source.name}, line {number}: data above the header. Move the header to the top."
                )
    except csv.Error as error:
        raise InputError(f"{source.name}, after line {number}: {error}. Export it again.") from None


def _add(out: RowBuffer, kind: str, owner: str, row: dict[str, str]) -> str:
    written = row.get(_ADDRESS_COLUMN, "")
    try:
        # As in Mastodon's own import, a bare name is someone on the owner's server.
        account = address(written.removeprefix("@"), domain(owner))
    except ValueError:
        raise ValueError(f"{show(written)} is not an address like user@domain") from None
    if kind != "lists":
        out.add(kind, **dict(zip(TABLES[kind].key, (owner, account), strict=True)))
    elif title := row.get("listname"):
        described = {"id": f"{PRIVATE_LIST}{owner}/{title}", "name": title, "owner": owner}
        out.add_all([("lists", described), ("list_members", {"list": described["id"], "user": account})])
    else:
        raise ValueError("the list has no title")
    return account


def _add_domain(out: RowBuffer, owner: str, written: str) -> None:
    name = ""
    with suppress(ValueError):
        name = canonical_domain(written.removeprefix("@"))
    if "." not in name:
        raise ValueError(f"{show(written)} is not a domain like example.social")
    out.add("records", user=owner, target=owner, key=name, kind=RecordKind.DOMAIN_BLOCK.value, subject=name)


def _kind(source: Source, names: Sequence[str], options: ReadOptions) -> str:
    stated = next((_KIND_BY_COLUMN[name] for name in names if name in _KIND_BY_COLUMN), None)
    if stated and options.table not in (None, stated):
        raise OptionError(f"{source.name} holds {stated} by its columns, not {options.table}. Drop --table.")
    if source.filename == "lists.csv" and not source.head.strip():
        return "lists"
    hints = [kind for kind, word in _NAME_HINTS.items() if re.search(f"(?<![a-z]){word}", source.filename)]
    if (kind := stated or options.table or (hints[0] if len(hints) == 1 else None)) in _TIES or stated:
        return str(kind)
    raise InputError(
        f"{source.name} is a list of Mastodon accounts that could be follows, blocks or mutes. "
        "Say which, as in --table blocks"
        + ("." if options.owner else ", and whose with --owner USER@DOMAIN.")
    )


def _owner(source: Source, options: ReadOptions) -> str:
    if not options.owner:
        raise InputError(
            f"{source.name} does not say whose it is. Name the account with --owner USER@DOMAIN."
        )
    try:
        return address(options.owner.strip().removeprefix("@"))
    except ValueError:
        raise OptionError(f"--owner {show(options.owner)} is not an address like user@domain.") from None
