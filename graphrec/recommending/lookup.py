"""From what someone typed to an account: its id, or its handle in any letter case."""

from collections.abc import Iterable
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import SharedHandleError, UnknownUserError
from graphrec.index.accounts import AccountTable
from graphrec.options import Options
from graphrec.rules_file import check_attributes
from graphrec.store import Store
from graphrec.store.accounts import former_ids
from graphrec.tables import FLAG, MAX_ID_LENGTH, TEXT
from graphrec.text import fold_handle
from graphrec.text.ids import canonical, may_be_handle

_HEADERS = {"id", "user", "user_id", "handle"}
_HANDLES = {"id": TEXT, "handle": TEXT}
_FOUND = _HANDLES | {"by_handle": FLAG}


def find_user(store: Store, typed: str, hints: bool = True, to_write: bool = False) -> str:
    """The account's id. An id wins over a handle, and a handle as typed over its other spellings.

    With `hints`, an error suggests similar names. `to_write` is stricter, to name the subject of a write.
    """
    if _storable(typed) != typed:
        raise _unknown_user_error(_storable(typed), [])
    name, bare = canonical(typed), _bare(typed)
    found = store.read("find_user", _FOUND, typed=typed, stored=name, bare=bare, folded=fold_handle(typed))
    rows = found.to_pylist()
    handles = {row["id"]: row["handle"] for row in rows if not row["by_handle"]}
    if user := next((id for id in (typed, name) if id in handles), None):
        return user
    holders = sorted((row["id"], row["handle"]) for row in rows if row["by_handle"] and row["id"])
    if to_write:
        user = _holder_for_write(store, name, holders, handles)
    else:
        user = _sole_holder(typed, holders) or (bare if bare in handles else None)
    if user:
        return user
    everyone = store.read("tables/handles", _HANDLES).to_pylist() if hints else []
    raise _unknown_user_error(typed, [row["handle"] or row["id"] for row in everyone])


def _holder_for_write(
    store: Store, name: str, holders: list[tuple[str, str]], handles: dict[str, str | None]
) -> str | None:
    """The one account with this handle, unless the name may be meant as an id.

    If an account is deleted and the request is retried, it must not reach another that has that id as handle.
    """
    if holders and not may_be_handle(name):
        raise UnknownUserError(f"There is no user with the id `{name}`. For the handle, write @{name}.", name)
    if former_ids(store, [name]):
        return None
    bare = name.removeprefix("@")
    if bare in handles and not handles[bare] and may_be_handle(bare):  # its id serves as its handle
        holders = [*holders, (bare, bare)]
    if len(holders) > 1:
        raise _shared_handle_error(name, holders)
    return holders[0][0] if holders else None


def find_users(accounts: AccountTable, typed: Iterable[str]) -> list[str]:
    """As `find_user`, for many at once. They may be a spreadsheet's column, with its header and quotes."""
    typed = list(map(str, typed))
    known = accounts.ids.find(typed) >= 0
    if known.all():
        return typed
    by_handle: dict[str, list[tuple[str, str]]] = {}
    for user, handle in zip(accounts.ids.all, accounts.table["handle"].to_pylist(), strict=True):
        if handle:
            by_handle.setdefault(fold_handle(handle), []).append((user, handle))

    def resolve(text: str) -> str | None:
        for spelling in (text, text.rstrip(",;\t ").strip('"')):
            user = _sole_holder(spelling, by_handle.get(fold_handle(spelling), [])) or _bare(spelling)
            if accounts.ids.find([user])[0] >= 0:
                return user
        if not spelling or (text == typed[0] and spelling.lower() in _HEADERS):
            return None
        raise _unknown_user_error(text, accounts.labels.all)

    return list(
        filter(None, (text if is_id else resolve(text) for text, is_id in zip(typed, known, strict=True)))
    )


def resolved(options: Options, accounts: AccountTable) -> Options:
    """Checks the attributes in `where`, and replaces the handles in `exclude` and `only` by ids."""
    if options.where:
        check_attributes(dict(options.where), accounts.attribute_names)
    if not options.exclude and not options.only:
        return options
    only = options.only and _as_ids(options.only, accounts)
    return replace(options, exclude=_as_ids(options.exclude, accounts), only=only)


def _as_ids(names: tuple[str, ...], accounts: AccountTable) -> tuple[str, ...]:
    """Unknown names are dropped."""
    if not (others := accounts.ids.lacking(names)):
        return names
    handles = pc.utf8_lower(pc.utf8_ltrim(accounts.table["handle"], "@"))
    is_named = pc.is_in(handles, pa.array(map(fold_handle, map(_storable, others)), TEXT))
    return tuple(sorted({*names, *accounts.table["id"].filter(is_named).to_pylist()} - {*others}))


def _bare(typed: str) -> str:
    """The id as a load would store it, without a leading `@`."""
    return canonical(typed).removeprefix("@")


def _storable(typed: str) -> str:
    """An argument that is not UTF-8 reaches Python with lone surrogates, which no store takes."""
    return typed.encode(errors="backslashreplace").decode()


def _sole_holder(typed: str, found: list[tuple[str, str]]) -> str | None:
    found = [pair for pair in found if pair[1] == typed.removeprefix("@")] or found
    if len(found) > 1:
        raise _shared_handle_error(typed, found)
    return found[0][0] if found else None


def _shared_handle_error(typed: str, found: list[tuple[str, str]]) -> SharedHandleError:
    ids = ", ".join(user for user, _ in found[:5])
    return SharedHandleError(f"{len(found)} accounts have the handle `{typed}`. Give the id: {ids}.", typed)


def _unknown_user_error(typed: str, labels: list[str]) -> UnknownUserError:
    from rapidfuzz import fuzz, process

    shown = typed[:MAX_ID_LENGTH]
    near = process.extract(
        shown, sorted(labels), scorer=fuzz.ratio, processor=fold_handle, limit=3, score_cutoff=55
    )
    advice = f"Did you mean {', '.join(match[0] for match in near)}?" if near else "Give an id or a handle."
    return UnknownUserError(f"There is no user `{shown}`. {advice}", typed)
