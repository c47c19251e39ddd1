"""What a load changed, or would change."""

from dataclasses import dataclass, field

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
class Summary:
    tables: dict[str, TableChange] = field(default_factory=dict)
    """What a removed user or list takes along is not counted."""
    self_links: int = 0
    """Rows dropped because a user follows, blocks or mutes themselves."""
    forgotten: int = 0
    """Rows dropped because they name someone who was forgotten."""

    @property
    def changes_anything(self) -> bool:
        return any(t.added or t.changed or t.removed for t in self.tables.values())
