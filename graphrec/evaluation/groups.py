"""`--by`: the accounts grouped by one attribute, and each group's accuracy and exposure."""

import numpy as np
import pyarrow as pa
from scipy.special import stdtrit

from graphrec.attributes import comparable
from graphrec.evaluation.metrics import ratio
from graphrec.evaluation.results import ACCURACY
from graphrec.index.accounts import AccountTable
from graphrec.matrices.sparse import Array
from graphrec.tables import TEXT


class Groups:
    """Numbered from the largest. The accounts without a value are the last group, whose name is None."""

    def __init__(self, accounts: AccountTable, attribute: str) -> None:
        values = [accounts.attributes(account).get(attribute, "") for account in range(len(accounts))]
        members: dict[str, list[int]] = {}
        for account, value in enumerate(values):
            members.setdefault(comparable(value), []).append(account)
        ordered = sorted(members, key=lambda key: (not key, -len(members[key]), key))
        self.names = pa.array([values[members[key][0]] or None for key in ordered], TEXT)
        self.numbers = np.zeros(len(accounts), np.int32)
        """Each account's group."""
        for number, key in enumerate(ordered):
            self.numbers[members[key]] = number
        self.has_value = np.array(list(map(bool, values)))

    def within(self, users: Array, lists: Array) -> Array:
        """A flag for each place that holds an account of its user's group. As in the rules, a missing value
        is the same as nobody's."""
        return np.asarray(
            (lists >= 0) & self.has_value[lists] & (self.numbers[lists] == self.numbers[users, None])
        )

    def sizes(self, eligible: Array) -> dict[str, Array]:
        counts = self._sums(np.flatnonzero(eligible))
        return {"accounts": counts, "accounts_share": counts / counts.sum()}

    def accuracy(self, users: Array, per_user: dict[str, Array], headline: str) -> dict[str, Array]:
        """Means over each group's tested users. The interval is Student's: a bootstrap needs many users."""
        tested = self._sums(users)
        means = {name: ratio(self._sums(users, per_user[name]), tested) for name in ACCURACY}
        mean = means[headline]
        squares = self._sums(users, np.square(per_user[headline] - mean[self.numbers[users]]))
        margin = stdtrit(np.maximum(tested - 1, 1), 0.975) * np.sqrt(ratio(squares, tested * (tested - 1)))
        low, high = np.clip([mean - margin, mean + margin], 0, 1)
        return {"users": tested, **means, f"{headline}_low": low, f"{headline}_high": high}

    def exposure(self, users: Array, lists: Array) -> dict[str, Array]:
        """Each group's share of all places in the lists, and the share of its own users' that it fills."""
        received = self._sums(lists[lists >= 0])
        given = self._sums(users, (lists >= 0).sum(axis=1) * self.has_value[users])
        return {
            "received_share": ratio(received, received.sum()),
            "within_share": ratio(self._sums(users, self.within(users, lists).sum(axis=1)), given),
        }

    def _sums(self, accounts: Array, values: Array | None = None) -> Array:
        return np.bincount(self.numbers[accounts], values, len(self.names))
