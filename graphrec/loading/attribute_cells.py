"""Merges the users' attributes one by one, where other columns are merged cell by cell."""

from collections import Counter

from graphrec.attributes import as_cell, comparable, parsed
from graphrec.errors import InputError
from graphrec.loading.comparing import find_changed
from graphrec.loading.staging import Staging
from graphrec.loading.summary import AttributeChange
from graphrec.store.derived_links import map_distinct
from graphrec.store.rule_values import values_in
from graphrec.tables import TEXT


def merge(s: Staging, sync: bool) -> None:
    """Call it when `users` is compared. A sync clears only the attributes that its input names."""
    if "attributes" not in s.supplied.get("users", ()):
        return

    def merged(cells: str) -> str | None:
        held, *given = map(parsed, cells.split("\n"))
        if sync:
            held = {} if s.has_all_attributes else {n: held[n] for n in held.keys() - s.attributes}
        return as_cell(held | {name: value for each in given for name, value in each.items()})

    _refuse_two_values(s)
    # The stored cell and the given ones are one text, so that users who are alike are merged once.
    users = s.table(
        """SELECT id, concat(n.attributes, chr(10), given) AS cells FROM users_new n JOIN (
            SELECT id, string_agg(attributes, chr(10) ORDER BY seq) AS given
            FROM users_in WHERE seq >= 0 GROUP BY id
        ) USING (id)"""
    )
    s.run(
        "UPDATE users_new n SET attributes = m.cell FROM merged m WHERE m.id = n.id",
        merged=users.select(["id"]).append_column("cell", map_distinct(users["cells"], merged, TEXT)),
    )
    find_changed(s, "users")


def _refuse_two_values(s: Staging) -> None:
    """As from a join of users with their workspaces. Taking either could show someone to the wrong people."""
    differing = s.table(
        """SELECT id, list(DISTINCT attributes) AS cells FROM users_in
        WHERE seq >= 0 AND attributes IS NOT NULL GROUP BY id
        HAVING count(DISTINCT attributes) > 1 ORDER BY id"""
    )
    for row in differing.to_pylist():
        for name, values in values_in(map(parsed, row["cells"])).items():
            if len({*map(comparable, values)}) > 1:
                one, other, *_ = sorted(values)
                raise InputError(
                    f"The users have rows that give `{row['id']}` both `{one}` and `{other}` as `{name}`. "
                    "An attribute has one value for each user."
                )


def counted(s: Staging) -> dict[str, AttributeChange]:
    """For each attribute that the input names or clears, among the input's users."""
    if "attributes" not in s.supplied.get("users", ()):
        return {}
    pairs = s.table(
        """SELECT o.attributes AS old, n.attributes AS new, count(*) AS users
        FROM users_new n LEFT JOIN users_old o USING (id)
        WHERE id IN (SELECT id FROM users_in WHERE seq >= 0) GROUP BY ALL"""
    )
    having, changed, cleared = Counter[str](), Counter[str](), Counter[str]()
    for row in pairs.to_pylist():
        old, new = parsed(row["old"]), parsed(row["new"])
        for name in old | new:
            having[name] += row["users"] * (name in new)
            changed[name] += row["users"] * (name in new and name in old and new[name] != old[name])
            cleared[name] += row["users"] * (name not in new)
    names = sorted(s.attributes | {*+cleared})
    return {name: AttributeChange(having[name], changed[name], cleared[name]) for name in names}
