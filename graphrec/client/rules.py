"""The methods that set and give a site's own rules."""

from collections.abc import Mapping
from typing import Any

from graphrec.client.queries import Queries
from graphrec.rules_file import as_stored, rules_of, settings_of


class SiteRules(Queries):
    def rules(self) -> dict[str, Any]:
        """The rules in force, as the settings of a rules file."""
        return settings_of(self.store.rules())

    def set_rules(self, rules: Mapping[str, Any]) -> None:
        """Replaces all the rules."""
        text = as_stored(rules_of(rules))
        self.store.record(lambda transaction: transaction.run("marker/set_rules", rules=text))
