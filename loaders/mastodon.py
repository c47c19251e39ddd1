"""The CSV files that Mastodon exports: follows, lists, blocks and mutes of one account."""

import re
from collections.abc import Iterator, Sequence

from graphrec.errors import InputError, OptionError
from graphrec.reading import Job, ReadOptions, Source
from graphrec.tables import PRIVATE_LIST, TABLES, Batch, Rows

from .collecting import Collector
from .crawl.mastodon_entities import address
from .lines import show
from .tables.delimited import first_rows, text_chunks
from .tables.headers import hinted_tables, plain
from .tables.layout import Layout, Row

_ADDRESS = re.compile(r"@?[\w.-]+@[\w-]+(\.[\w-]+)*(:\d+)?")
_ADDRESS_COLUMN = "accountaddress"
_TELLING_COLUMNS = {
    "showboosts": "follows",
    "notifyonnewposts": "follows",
    "languages": "follows",
    "hidenotifications": "mutes",
    "listname": "lists",
}
_NOT_READ = {
    "blocked_domains.csv": "graphrec blocks accounts, not domains, so these domain blocks have no effect",
    "bookmarks.csv": "bookmarks are private",
}
_NOTICES = {
    "follows": "it does not say who agreed to be suggested. Next, run: graphrec crawl mastodon {owner}",
}


def recognises(source: Source, options: ReadOptions) -> bool:
    if source.filename in _NOT_READ:
        return True
    if b"\0\0\0\0" in source.head or source.head.lstrip().startswith((b"{", b"PAR1", b"PK\x03")):
        return False
    if source.in_folder and not source.filename.endswith((".csv", ".txt")):
        return False
    rows = [cells for _, cells in first_rows(source, options, _merit)[1] if cells]
    if not rows:  # Mastodon exports no blocks or no lists as an empty file
        return source.filename == "blocked_accounts.csv" or bool(
            options.owner and source.filename == "lists.csv"
        )
    if _header(rows):
        return not options.columns
    if (
        options.no_header
        or options.columns
        or options.table not in (None, "follows", "blocks", "mutes", "lists")
    ):
        return False
    if _lost_its_header(rows[0]):
        return True
    *title, account = rows[0]
    if not title:
        return bool(_ADDRESS.fullmatch(account)) and not source.filename.startswith("users.")
    is_list = len(title) == 1 and not _ADDRESS.fullmatch(title[0]) and _ADDRESS.fullmatch(account)
    return bool(is_list and (options.owner or "lists" in _hints(source)))


def _header(rows: Sequence[Sequence[str]]) -> Sequence[str] | None:
    return next((cells for cells in rows if _ADDRESS_COLUMN in map(plain, cells)), None)


def _lost_its_header(cells: Sequence[str]) -> bool:
    """As a plain table, `ana@a.example,true` would be a tie to an account called `true`."""
    return len(cells) > 1 and bool(_ADDRESS.fullmatch(cells[0])) and cells[1].lower() in ("true", "false")


def _merit(separator: str, rows: Sequence[Row]) -> tuple[int, int]:
    header = _header([cells for _, cells in rows])
    addresses = sum(any(map(_ADDRESS.fullmatch, cells)) for _, cells in rows)
    return len(header or ()), addresses if separator != " " else -1


def _hints(source: Source) -> list[str]:
    return [table.name for table in hinted_tables([source.path.name])]


def read(sources: Sequence[Source], job: Job) -> Iterator[Batch]:
    for source in sources:
        if source.filename not in _NOT_READ:
            yield from _read_export(source, job)
        elif len(sources) == 1 and not source.in_folder:
            raise InputError(f"{source.name} cannot be loaded: {_NOT_READ[source.filename]}.")
        else:
            job.notice(f"{source.name}: not read; {_NOT_READ[source.filename]}.")


def _read_export(source: Source, job: Job) -> Iterator[Batch]:
    separator, rows = first_rows(source, job.options, _merit)
    header = _header([cells for _, cells in rows])
    first = next((cells for _, cells in rows if cells), [""])
    if not header and _lost_its_header(first):
        raise InputError(
            f"{source.name} looks like a Mastodon export that has lost its header. Export it again, "
            "or keep only the column of addresses."
        )
    width = len(header or first)
    names = [plain(name) for name in header or ["List name", "Account address"][-width:]]
    kind, owner, out = _kind(source, names, job.options), _owner(source, job.options), Collector()
    skip = next((number for number, cells in rows if cells is header), rows[0][0] - 1 if rows else 0)
    if kind == "follows":
        out.add("users", id=owner, handle=owner, follows_complete=True)
    for table in ["lists", "list_members"] if kind == "lists" else [kind]:
        yield Rows(table, TABLES[table].schema.empty_table().select(TABLES[table].required))
    layout = Layout(TABLES[kind], names, skip, has_header=True)
    for chunk in text_chunks(source, job.options, separator, layout, job.reject):
        for index, number in enumerate(chunk.numbers):
            row = {name: str(cell).strip() for name, cell in chunk.row(index).items()}
            if any(row.values()) and plain(row[_ADDRESS_COLUMN]) != _ADDRESS_COLUMN:
                try:
                    _add(out, kind, owner, row)
                except ValueError as error:
                    job.reject(f"{source.name}, line {number}", str(error), row)
        yield from out.drain()
    yield from out.drain()
    if kind in _NOTICES:
        job.notice(f"{source.name}: {_NOTICES[kind].format(owner=owner)}")


def _add(out: Collector, kind: str, owner: str, row: dict[str, str]) -> None:
    try:
        # As in Mastodon's own import, a bare name is someone on the owner's server.
        account = address(row[_ADDRESS_COLUMN].removeprefix("@"), owner.partition("@")[2])
    except ValueError:
        raise ValueError(f"{show(row[_ADDRESS_COLUMN])} is not an address like user@domain") from None
    if kind != "lists":
        out.add(kind, **dict(zip(TABLES[kind].key, (owner, account), strict=True)))
    elif title := row["listname"]:
        described = {"id": f"{PRIVATE_LIST}{owner}/{title}", "name": title, "owner": owner}
        out.add_all([("lists", described), ("list_members", {"list": described["id"], "user": account})])
    else:
        raise ValueError("the list has no title")


def _kind(source: Source, names: Sequence[str], options: ReadOptions) -> str:
    told = next((_TELLING_COLUMNS[name] for name in names if name in _TELLING_COLUMNS), None)
    if told and options.table not in (None, told):
        raise OptionError(f"{source.name} holds {told} by its columns, not {options.table}. Drop --table.")
    hints = [hint for hint in _hints(source) if hint in ("follows", "blocks", "mutes")]
    # Mastodon exports no followers, so that word in a name does not say which way the follows go.
    named = hints[0] if len(hints) == 1 and "follower" not in source.filename else None
    if source.filename == "lists.csv" and not source.head.strip():
        return "lists"
    if (kind := told or options.table or named) in ("follows", "blocks", "mutes") or told:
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
