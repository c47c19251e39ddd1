"""Checks that need more than one row or file, chiefly against storing one account under two ids."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import InputError
from graphrec.reading import Job
from graphrec.tables import TEXT, TIES, Batch, Removal, Row

from ..batching import interaction_rows, rows
from ..decoding import show
from .mapping import FOLLOWS, TWEETS, USERS, TableMapping
from .mapping.names import HANDLE_ENDINGS, name_key
from .raw_table import RawTable
from .values.column import ColumnContext, replace, without

_EXCLUSION_TABLES = {*TIES} - {"follows"}


class CrossFileChecks:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.removals: list[Removal] = []
        """Of posts and lists. They are yielded last, or a file of members would bring a private list back."""
        self._posts: list[tuple[str, pa.Table]] = []
        self.addressed: dict[str, tuple[Row, Row]] = {}
        """Posts, with their targets by kind. By id, as a post that was saved twice must count once."""
        self.first_users: tuple[RawTable, pa.Array] | None = None
        self.matched_handles = self._strips_at_signs = False
        self._compared: set[str] = set()
        self._seen_ids = [pa.array([], TEXT)]
        """The ids, other than numbers, outside the exclusion tables and the `id` column of users."""
        self._excluded_ids: dict[str, str] = {}
        """The ids in hand-editable exclusion tables, each with its file's name."""

    def resolve_handles(self, names: pa.Array, table: str, source: str, column: ColumnContext) -> pa.Array:
        """Replaces each name that is a known handle by its account's id."""
        by_handle = name_key(source).endswith(HANDLE_ENDINGS)
        if not by_handle and pc.all(pc.ascii_is_decimal(names), min_count=0).as_py():
            return names
        distinct = pc.unique(names).drop_null()
        accounts = self.job.accounts
        owners = {} if accounts.is_empty() else accounts.ids_by_handle(distinct.to_pylist(), by_handle)
        if table not in _EXCLUSION_TABLES:
            self._seen_ids.append(without(distinct, list(owners)) if owners else distinct)
            if sum(map(len, self._seen_ids)) > 8 * len(self._seen_ids[0]):
                self._seen_ids = [pc.unique(pa.chunked_array(self._seen_ids))]
        if not owners:
            return names
        for row, name in enumerate(names.to_pylist()) if any(ids[1:] for ids in owners.values()) else ():
            if owners.get(name, [])[1:]:
                column.refuse_one(
                    row, name, f"is the handle of both {' and '.join(map(show, owners[name][:2]))}"
                )
        self.matched_handles = True
        ids = pa.array([owners.get(name, [name])[0] for name in distinct.to_pylist()], TEXT)
        return ids.take(pc.index_in(names, distinct))

    def strip_at_signs(self, sides: dict[str, pa.Array]) -> dict[str, pa.Array]:
        """Once a load has named one account as both @ana and ana, gives the sides without a leading @."""
        if not any(pc.any(pc.starts_with(names, "@")).as_py() for names in sides.values()):
            return {}
        names = {name for side in sides.values() for name in pc.unique(side).drop_null().to_pylist()}
        self._strips_at_signs = self._strips_at_signs or any(
            f"@{name}" in names and not self.job.accounts.has(f"@{name}") for name in names
        )
        return {
            side: replace(cells, "^@(.)", r"\1") for side, cells in sides.items() if self._strips_at_signs
        }

    def check(self, mapping: TableMapping, data: pa.Table) -> None:
        table, place = mapping.table, mapping.raw.name
        if table is TWEETS:
            self._posts.append((place, data.select(["id", "author"])))
        for side in table.people if table.name in _EXCLUSION_TABLES and mapping.raw.hand_editable else ():
            self._excluded_ids |= {
                name: place for name in data[side].to_pylist() if name.lower() != name.upper()
            }
        if table is USERS:
            self.first_users = self.first_users or (mapping.raw, data["id"])
            is_settled = "id" in mapping.chosen or mapping.is_export or self.job.is_sync
            if "handle" in data.column_names and not is_settled:
                self._refuse_handles_stored_as_ids(place, data)
        elif self.first_users and table.name not in self._compared and not mapping.is_export:
            self._compared.add(table.name)
            self._refuse_disjoint_ids(mapping, data, *self.first_users)

    def _refuse_handles_stored_as_ids(self, place: str, users: pa.Table) -> None:
        """An earlier load may have used these users' handles as their ids."""
        are_ids = pc.or_(pc.equal(users["id"], users["handle"]), pc.ascii_is_decimal(users["handle"]))
        users = users.filter(pc.invert(are_ids))
        stored = self.job.stored("users", pc.unique(users["handle"]))
        stored = stored.filter(pc.fill_null(pc.equal(stored["id"], stored["handle"]), True))
        twice = users.filter(pc.is_in(users["handle"], stored["id"].combine_chunks()))
        known = self.job.stored("users", pc.unique(twice["id"]))["id"].combine_chunks()
        if row := _first_row(twice.filter(pc.invert(pc.is_in(twice["id"], known)))):
            raise InputError(
                f"{place}: the store has {show(row['handle'])} as an id, and this would add them again as "
                f"{show(row['id'])}. Load all the files together into a new store or with --sync, or name "
                "the column that the store's ids come from with --column id=NAME."
            )

    def _refuse_disjoint_ids(
        self, mapping: TableMapping, data: pa.Table, users: RawTable, ids: pa.Array
    ) -> None:
        """Rows that name none of the users' ids probably name users by another column."""
        sides = [side for side in mapping.table.people if side in mapping.table.required]
        names = {name for side in sides for name in pc.unique(data[side]).to_pylist()}
        if not names or len(ids) < 2 or not names.isdisjoint(ids.to_pylist()):
            return
        words = {name for name in names if not name.isdecimal()}
        kinds = set(pc.unique(pc.ascii_is_decimal(ids)).to_pylist())
        differ = mapping.table is FOLLOWS and kinds.isdisjoint(map(str.isdecimal, names))
        if differ or any(words.intersection(row) for row in users.sample):
            raise InputError(
                f"{mapping.raw.name} names accounts like {show(data[sides[0]][0])}, and {users.name} like "
                f"{show(ids[0])}, so each would be stored twice. Point to the users' column that it uses "
                "with --column handle=NAME, or load the files one at a time."
            )

    def _check_letter_case(self) -> None:
        """Ids may differ by case alone. But if `Eli` was a typo for `eli`, a block of her would be lost."""
        accounts, ids = self.job.accounts, pc.unique(pa.chunked_array(self._seen_ids)).drop_null()
        if not self._excluded_ids and len(pc.unique(pc.utf8_lower(ids))) == len(ids):
            return
        named = set(ids.to_pylist())
        spelled = {name.lower(): name for name in sorted(named)}
        if other := min((n for n in named if spelled[n.lower()] != n and not accounts.has(n)), default=None):
            self.job.notice(
                f"{show(other)} and {show(spelled[other.lower()])} differ only in letter case, and were read "
                "as two accounts. If they are one, spell it one way."
            )
        new = {name for name in self._excluded_ids if name not in named and not accounts.has(name)}
        if new := new - set(self.job.stored("users", pa.array(new, TEXT))["id"].to_pylist()):
            spelled |= {name.lower(): name for name in accounts.ids()}
        if name := min((name for name in new if name.lower() in spelled), default=None):
            raise InputError(
                f"{self._excluded_ids[name]}: there is no account {show(name)}, but there is "
                f"{show(spelled[name.lower()])}. Spell it that way, or if they are two, add it to users."
            )

    def _interactions(self) -> Iterator[Row]:
        """A mention has only a handle, which would make a second account if its id were not known."""
        handles = {name for _, targets in self.addressed.values() for name in targets.get("mention", ())}
        ids = self.job.accounts.ids_by_handle([name for name in handles if name[0] == "@"], are_handles=True)
        if unknown := len(handles - ids.keys()):
            self.job.notice(f"Mentioned handles that were left out, as their ids are not known: {unknown:,}.")
        for post, targets in self.addressed.values():
            mentions = [("mention", ids[name][0]) for name in targets.pop("mention", ()) if name in ids]
            pairs = [("repost", targets["repost"])] if "repost" in targets else [*targets.items(), *mentions]
            yield from interaction_rows(post["author"], post["id"], post.get("created_at"), pairs)

    def finish(self) -> Iterator[Batch]:
        self._check_letter_case()
        if self._posts:
            posts = pa.concat_tables(data for _, data in self._posts).group_by("id", use_threads=False)
            authors = posts.aggregate([("author", "min"), ("author", "max")])
            if row := _first_row(authors.filter(pc.field("author_min") != pc.field("author_max"))):
                places = {place: None for place, data in self._posts if row["id"] in data["id"].to_pylist()}
                raise InputError(
                    f"{' and '.join(list(places)[:2])}: post {show(row['id'])} has two authors, "
                    f"{show(row['author_min'])} and {show(row['author_max'])}. "
                    "Point to a column that tells posts apart with --column id=NAME."
                )
        yield from rows("interactions", self._interactions())
        yield from self.removals


def refuse_size_line(raw: RawTable, follows: int) -> None:
    """Some edge lists start with their numbers of nodes and edges."""
    cells = [cell for row in raw.sample for cell in row]
    if raw.unit == "line" and not raw.has_header and follows > 3 and all(map(str.isdecimal, cells)):
        nodes, edges, *others = map(float, cells)
        if edges == follows - 1 and nodes >= max(others, default=0):
            raise InputError(
                f"{raw.name}: the first row could be a follow, or the numbers of nodes and edges. "
                "Put # and a space before it, or add --no-header if it is a follow."
            )


def _first_row(data: pa.Table) -> Row | None:
    return data.slice(0, 1).to_pylist()[0] if len(data) else None
