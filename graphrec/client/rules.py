"""The methods that set and give a site's own rules."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from graphrec.client.queries import Queries
from graphrec.errors import StoreError
from graphrec.options import HORIZONS
from graphrec.rules import NO_RULES, Rules
from graphrec.rules_file import RulesSource, as_stored, read_rules, settings_of
from graphrec.store import stale_suggestions

if TYPE_CHECKING:
    from graphrec.client.rules_report import RulesReport


class SiteRules(Queries):
    def rules(self) -> dict[str, Any]:
        """The rules in force, as the settings of a rules file."""
        return settings_of(self.store.rules())

    def set_rules(self, rules: RulesSource | None) -> "RulesReport":
        """Replaces all the rules by those of a TOML file, a dict or None, and says what they do."""
        from graphrec.client.rules_report import checked_report

        self.store.permit("rules")
        chosen = NO_RULES if rules is None else read_rules(rules)
        self.store.stored()  # a mistyped --db makes no store
        report = checked_report(self.store, chosen, self.progress)
        self.store.record(lambda transaction: transaction.run("marker/set_rules", rules=as_stored(chosen)))
        try:
            report = replace(report, withdrawn=stale_suggestions.delete_barred(self.store))
        except StoreError as error:
            raise StoreError(
                f"The rules are set, but stored suggestions may break them until you set them again: {error}"
            ) from None
        if chosen.max_share:
            self._check_cap_now(chosen)
        return report

    def lacking_attributes(self, user: str | None) -> list[str]:
        """Those under `same` that this user, or a visitor, has no value for, and so sees nobody."""
        live = self._live_user(user)
        return live.rules.lacked_by(live.attributes)

    def _check_cap_now(self, rules: Rules) -> None:
        """For both horizons, with one notice at most."""
        from graphrec.recommending import flow

        try:
            index = self.index_directory.fresh()
        except StoreError as error:
            self.progress.notice(f"Whether max_share can be met is not known yet: {error}")
            return
        asked = (self._options({}, horizon, rules) for horizon in HORIZONS)
        shares = [(found.greatest_share, each) for each in asked if (found := flow.cutoffs(index, each))]
        if shares:
            self._check_cap(index, max(shares, key=lambda pair: pair[0])[1])
