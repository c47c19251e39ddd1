"""What a load changed, or would change."""

from dataclasses import dataclass, field

from graphrec.tables import BOOKKEEPING

_NOT_IN_THE_INDEX = ("dismissals", "impressions", "suggested", "forgotten", *BOOKKEEPING)
_SHORT_LIVED = ("suggested", "requests", "history")
MUCH_SHARE = 0.2
MUCH_ROWS = 10


@dataclass(frozen=True)
class TableChange:
    added: int
    changed: int
    unchanged: int
    removed: int

    @property
    def removes_much(self) -> bool:
        stored = self.changed + self.unchanged + self.removed
        return self.removed > MUCH_SHARE * stored and (self.removed > MUCH_ROWS or self.removed == stored)


@dataclass(frozen=True)
class Loosening:
    accounts: int
    blank: int
    """Those of them whose cell is empty."""
    protected: int
    """How many had the protection before."""

    @property
    def is_much(self) -> bool:
        """An empty cell is nobody's consent, so one is enough."""
        return self.blank > 0 or self.accounts > max(MUCH_SHARE * self.protected, MUCH_ROWS)


@dataclass(frozen=True)
class AttributeChange:
    users: int
    """How many of the load's users have it afterwards."""
    changed: int
    """Those of them who had another value."""
    cleared: int


@dataclass(frozen=True)
class Summary:
    tables: dict[str, TableChange] = field(default_factory=dict)
    """What a removed user or list takes along is counted too."""
    self_links: int = 0
    """Rows dropped because a user follows, blocks or mutes themselves."""
    forgotten: int = 0
    """Rows dropped because they name someone who was forgotten."""
    loosened: dict[str, Loosening] = field(default_factory=dict)
    """For each privacy flag, the accounts that a sync takes its protection from."""
    kept: int = 0
    """Rows that the load would have added, changed or removed, had an event not been newer than its data."""
    excluded: int = 0
    """Follows and requests dropped because of a block, and requests because of a follow."""
    attributes: dict[str, AttributeChange] = field(default_factory=dict)

    @property
    def changes_anything(self) -> bool:
        return any(t.added or t.changed or t.removed for t in self.tables.values())

    @property
    def changes(self) -> int:
        """How many of the rows that an index is built from."""
        counted = (change for name, change in self.tables.items() if name not in _NOT_IN_THE_INDEX)
        return sum(change.added + change.changed + change.removed for change in counted)

    @property
    def risks(self) -> list[str]:
        """What a sync does only if it is confirmed."""
        lasting = {name: change for name, change in self.tables.items() if name not in _SHORT_LIVED}
        much = [f"{change.removed:,} {name}" for name, change in lasting.items() if change.removes_much]
        lifted = [
            f"lift the `{flag}` setting of {each.accounts:,} account{'s' * (each.accounts > 1)}"
            + (f" ({each.blank:,} by an empty cell)" if each.blank else "")
            for flag, each in self.loosened.items()
            if each.is_much
        ]
        return ([f"delete {', '.join(much)}"] if much else []) + lifted
