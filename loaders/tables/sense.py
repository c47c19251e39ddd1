"""What only the rows of a whole load can show: accounts made twice, and ids that are none."""

import shlex
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import InputError
from graphrec.reading import Job
from graphrec.tables import TEXT, Batch, Removal, Rows

from ..lines import show
from .mapping import FOLLOWS, TWEETS, USERS, Reading
from .mapping.names import HANDLE_ENDINGS, plain
from .sheet import Sheet
from .values.column import Column, replace, without

_BARS = ("blocks", "mutes", "dismissals", "unfollows", "requests")


class Sense:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.joined = 0
        self.removals: list[Removal] = []
        """Of posts and lists. They come last, or a file of members would bring a private list back."""
        self._posts: list[pa.Table] = []
        self._replies: list[pa.Table] = []
        self._first_users: tuple[Sheet, pa.Array] | None = None
        self._drops_at = False
        self._compared: set[str] = set()
        self._named = [pa.array([], TEXT)]
        """The ids, other than numbers, in tables that are not users or bars."""
        self._in_bars: dict[str, str] = {}
        """Those in bars that were typed by hand, each with its file."""

    def as_ids(self, names: pa.Array, table: str, source: str, column: Column) -> pa.Array:
        """Puts the account's id for each name that is its handle."""
        by_handle = plain(source).endswith(HANDLE_ENDINGS)
        if not by_handle and pc.all(pc.ascii_is_decimal(names), min_count=0).as_py():
            return names
        distinct = pc.unique(names).drop_null()
        accounts = self.job.accounts
        owners = {} if accounts.are_none() else accounts.behind(distinct.to_pylist(), by_handle)
        if table not in _BARS:
            self._named.append(without(distinct, list(owners)) if owners else distinct)
            if sum(map(len, self._named)) > 8 * len(self._named[0]):
                self._named = [pc.unique(pa.chunked_array(self._named))]
        if not owners:
            return names
        for row, name in enumerate(names.to_pylist()) if any(ids[1:] for ids in owners.values()) else ():
            if owners.get(name, [])[1:]:
                column.refuse_one(
                    row, name, f"is the handle of both {' and '.join(map(show, owners[name][:2]))}"
                )
        self.joined += len(owners)
        ids = pa.array([owners.get(name, [name])[0] for name in distinct.to_pylist()], TEXT)
        return ids.take(pc.index_in(names, distinct))

    def without_at(self, sides: dict[str, pa.Array]) -> dict[str, pa.Array]:
        """Once a load has named one account as both @ana and ana, the @ is no part of its ids."""
        if not any(pc.any(pc.starts_with(names, "@")).as_py() for names in sides.values()):
            return sides
        names = {name for side in sides.values() for name in pc.unique(side).drop_null().to_pylist()}
        self._drops_at = self._drops_at or any(
            f"@{name}" in names and not self.job.accounts.has(f"@{name}") for name in names
        )
        return (
            {side: replace(cells, "^@(.)", r"\1") for side, cells in sides.items()}
            if self._drops_at
            else sides
        )

    def check(self, reading: Reading, data: pa.Table) -> None:
        table, place = reading.table, reading.sheet.name
        if table is TWEETS:
            self._posts.append(data.select(["id", "author"]).append_column("place", _repeated(place, data)))
        for side in table.people if table.name in _BARS and reading.sheet.typed_by_hand else ():
            self._in_bars |= {name: place for name in data[side].to_pylist() if name.lower() != name.upper()}
        if table is USERS:
            self._first_users = self._first_users or (reading.sheet, data["id"])
            is_settled = "id" in reading.chosen or reading.is_export or self.job.syncs
            if "handle" in data.column_names and not is_settled:
                self._refuse_second_accounts(place, data)
        elif self._first_users and table.name not in self._compared and not reading.is_export:
            self._compared.add(table.name)
            self._refuse_strangers(reading, data, *self._first_users)

    def _refuse_second_accounts(self, place: str, users: pa.Table) -> None:
        """An earlier load may have made accounts of the handles."""
        users = users.filter(
            pc.and_(
                pc.not_equal(users["id"], users["handle"]), pc.invert(pc.ascii_is_decimal(users["handle"]))
            )
        )
        stored = self.job.stored("users", pc.unique(users["handle"]))
        stored = stored.filter(pc.fill_null(pc.equal(stored["id"], stored["handle"]), True))
        twice = users.filter(pc.is_in(users["handle"], stored["id"].combine_chunks()))
        known = self.job.stored("users", pc.unique(twice["id"]))["id"].combine_chunks()
        for row in twice.filter(pc.invert(pc.is_in(twice["id"], known))).slice(0, 1).to_pylist():
            raise InputError(
                f"{place}: the store has {show(row['handle'])} as an id, and this would add them again as "
                f"{show(row['id'])}. Load all the files together into a new store or with --sync, or name "
                "the column that the store's ids come from with --column id=NAME."
            )

    def _refuse_strangers(self, reading: Reading, data: pa.Table, users: Sheet, ids: pa.Array) -> None:
        """Rows that name none of the users' ids may know them by another column."""
        sides = [side for side in reading.table.people if side in reading.table.required]
        names = {name for side in sides for name in pc.unique(data[side]).to_pylist()}
        if not names or len(ids) < 2 or not names.isdisjoint(ids.to_pylist()):
            return
        words = {name for name in names if not name.isdecimal()}
        used = [name for at, name in enumerate(users.header) if words & set(users.cells(at))]
        kinds = set(pc.unique(pc.ascii_is_decimal(ids)).to_pylist())
        if used or (reading.table is FOLLOWS and kinds.isdisjoint(map(str.isdecimal, names))):
            column = used[0] if used else "NAME"
            raise InputError(
                f"{reading.sheet.name} names accounts like {show(data[sides[0]][0])}, and {users.name} like "
                f"{show(ids[0])}, so each would be stored twice. Point to the users' column that it uses "
                f"with --column {shlex.quote(f'handle={column}')}, or load the files one at a time."
            )

    def _compare_cases(self) -> None:
        """Ids may differ by case alone. But if `Eli` was a slip for `eli`, her block would bar nobody."""
        accounts, ids = self.job.accounts, pc.unique(pa.chunked_array(self._named)).drop_null()
        if not self._in_bars and len(pc.unique(pc.utf8_lower(ids))) == len(ids):
            return
        named = set(ids.to_pylist())
        spelled = {name.lower(): name for name in sorted(named)}
        for twin in sorted(n for n in named if spelled[n.lower()] != n and not accounts.has(n))[:1]:
            self.job.notice(
                f"{show(twin)} and {show(spelled[twin.lower()])} differ only in letter case, and were read "
                "as two accounts. If they are one, spell it one way."
            )
        new = {name for name in self._in_bars if name not in named and not accounts.has(name)}
        if new := new - set(self.job.stored("users", pa.array(new, TEXT))["id"].to_pylist()):
            spelled |= {name.lower(): name for name in accounts.ids()}
        for name in sorted(name for name in new if name.lower() in spelled)[:1]:
            raise InputError(
                f"{self._in_bars[name]}: there is no account {show(name)}, but there is "
                f"{show(spelled[name.lower()])}. Spell it that way, or if they are two, add it to users."
            )

    def keep_replies(self, interactions: pa.Table, posts: pa.Array) -> None:
        self._replies.append(interactions.append_column("post", posts))

    def finish(self) -> Iterator[Batch]:
        self._compare_cases()
        if self._posts:
            posts = pa.concat_tables(self._posts)
            authors = posts.group_by("id", use_threads=False).aggregate(
                [("author", "min"), ("author", "max")]
            )
            for row in (
                authors.filter(pc.field("author_min") != pc.field("author_max")).slice(0, 1).to_pylist()
            ):
                places = dict.fromkeys(posts.filter(pc.field("id") == row["id"])["place"].to_pylist())
                raise InputError(
                    f"{' and '.join(list(places)[:2])}: post {show(row['id'])} has two authors, "
                    f"{show(row['author_min'])} and {show(row['author_max'])}. "
                    "Point to a column that tells posts apart with --column id=NAME."
                )
        if self._replies:  # interactions add up, so a post that was saved twice must count once
            replies = pa.concat_tables(self._replies, promote_options="default")
            once = replies.group_by(replies.column_names, use_threads=False).aggregate([])
            yield Rows("interactions", once.drop_columns("post"))
        yield from self.removals


def refuse_size_line(sheet: Sheet, rows: int) -> None:
    """Some edge lists start with their numbers of nodes and edges."""
    cells = [cell for row in sheet.sample for cell in row]
    if sheet.unit == "line" and not sheet.has_header and rows > 3 and all(map(str.isdecimal, cells)):
        nodes, edges, *others = map(float, cells)
        if edges == rows - 1 and nodes >= max(others, default=0):
            raise InputError(
                f"{sheet.name}: the first row could be a follow, or the numbers of nodes and edges. "
                "Put # and a space before it, or add --no-header if it is a follow."
            )


def _repeated(text: str, like: pa.Table) -> pa.Array:
    return pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int8()), len(like)), [text])
