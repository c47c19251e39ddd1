"""What came of the impressions: clicks and follows, by day, position and label."""

from collections import Counter
from datetime import date, datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import OptionError
from graphrec.options import ATTRIBUTION_WINDOW, IMPRESSION_DAYS
from graphrec.recording import confidence_intervals
from graphrec.recording.event_fields import CLOCK_LEAD
from graphrec.recording.expiry import midnight
from graphrec.results import Comparison, LabelSeries, OutcomeCounts, Outcomes
from graphrec.store import Store
from graphrec.tables import COUNT, TEXT, TIME

PLOTTED_LABELS = 6
_PLACE = {"user": TEXT, "day": TEXT, "position": COUNT, "label": TEXT}
_COUNTS = {"impressions": COUNT, "clicks": COUNT, "follows": COUNT}
_FOLLOWED = {"user": TEXT, "target": TEXT, "at": TIME, "position": COUNT, "label": TEXT, "since": TIME}


def outcomes(store: Store, days: int, label: str | None, against: str | None) -> Outcomes:
    if not isinstance(days, int) or not 1 <= days <= IMPRESSION_DAYS:
        raise OptionError(
            f"--days must be from 1 to {IMPRESSION_DAYS}, which is how long impressions are kept."
        )
    if label is not None and against is not None:
        raise OptionError("--label leaves nothing to compare with --against. Leave out one of them.")
    store.stored()
    # The longest report has all that is kept: today, and that many whole days.
    since, until = midnight(days if days == IMPRESSION_DAYS else days - 1), midnight(0)
    cells = _cells(store, since)
    if label is not None:
        cells = cells.filter(pc.equal(cells["label"], str(label)))
    return summarise(cells, since.date(), until.date(), against)


def _cells(store: Store, since: datetime) -> pa.Table:
    """Counts for each user, day, position and label."""
    followed = store.read("followed_impressions", _FOLLOWED, since=since).to_pylist()
    shown = store.read("events/shown", _PLACE | _COUNTS, since=since)
    last = {
        (row["user"], row["target"]): (row["user"], str(row["at"].date()), row["position"], row["label"])
        for row in sorted(followed, key=lambda row: (row["at"], row["label"] or "", row["position"] or 0))
        if row["since"] - row["at"] <= ATTRIBUTION_WINDOW
    }
    credited = [
        dict(zip(shown.column_names, (*place, 0, 0, follows), strict=True))
        for place, follows in Counter(last.values()).items()
    ]
    return pa.concat_tables([shown, pa.Table.from_pylist(credited, shown.schema)])


def summarise(cells: pa.Table, since: date, until: date, against: str | None) -> Outcomes:
    span = pc.min_max(cells["day"]).as_py()
    if (span["max"] or "") > str(until):  # a site's clock may lead
        until += CLOCK_LEAD
    first = date.fromisoformat(span["min"]) if span["min"] else until + timedelta(1)
    days = [str(first + timedelta(day)) for day in range((until - first).days + 1)]

    def daily(part: pa.Table) -> list[OutcomeCounts]:
        found = {tally.key: tally for tally in _tallies(part, "day")}
        return [found.get(day) or _tally(day, cells.slice(0, 0)) for day in days]

    def of_label(name: str | None) -> pa.Table:
        return cells.filter(pc.is_null(cells["label"]) if name is None else pc.equal(cells["label"], name))

    by_label = sorted(_tallies(cells, "label"), key=lambda tally: -tally.impressions)
    labels = [None if tally.key is None else str(tally.key) for tally in by_label[:PLOTTED_LABELS]]
    return Outcomes(
        since=str(since),
        until=str(until),
        total=_tally(None, _per_user(cells)),
        by_day=daily(cells),
        by_position=_tallies(cells, "position"),
        by_label=by_label,
        by_label_and_day=[LabelSeries(name, daily(of_label(name))) for name in labels],
        comparisons=_comparisons(by_label, against, since),
    )


def _per_user(cells: pa.Table, *keys: str) -> pa.Table:
    sums = cells.group_by([*keys, "user"]).aggregate([(name, "sum") for name in _COUNTS])
    return sums.rename_columns({f"{name}_sum": name for name in _COUNTS})


def _tallies(cells: pa.Table, key: str) -> list[OutcomeCounts]:
    """In order of the key, with None last."""
    users, start, tallies = _per_user(cells, key).sort_by(key), 0, []
    for group in pc.value_counts(users[key]).to_pylist():
        tallies.append(_tally(group["values"], users.slice(start, group["counts"])))
        start += group["counts"]
    return tallies


def _tally(key: str | int | None, users: pa.Table) -> OutcomeCounts:
    shown, clicks, follows = (users[name].to_numpy() for name in _COUNTS)
    follows = follows.clip(max=shown)  # the two reads may lie on either side of a `forget`
    rates = confidence_intervals.rate(clicks, shown), confidence_intervals.rate(follows, shown)
    return OutcomeCounts(key, len(users), int(shown.sum()), int(clicks.sum()), int(follows.sum()), *rates)


def _comparisons(by_label: list[OutcomeCounts], against: str | None, since: date) -> list[Comparison]:
    """Each label against the chosen one, or else against the first."""
    named = {tally.key: tally for tally in by_label if tally.key is not None}
    baseline = next(iter(named), "") if against is None else str(against)
    if against is not None and baseline not in named:
        known = ", ".join(f"`{label}`" for label in named)
        advice = f". Choose from: {known}." if named else ", nor any other label."
        raise OptionError(f"No impression since {since} has the label `{against}`{advice}")
    return [_comparison(tally, named[baseline]) for label, tally in named.items() if label != baseline]


def _comparison(ours: OutcomeCounts, theirs: OutcomeCounts) -> Comparison:
    return Comparison(
        str(ours.key),
        str(theirs.key),
        confidence_intervals.difference(ours.click_rate, theirs.click_rate),
        confidence_intervals.difference(ours.follow_rate, theirs.follow_rate),
    )
