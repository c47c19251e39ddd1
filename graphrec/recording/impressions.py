"""Which impression a click belongs to, in whatever order the two arrive."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from graphrec.options import ATTRIBUTION_WINDOW

SAME_VISIT = timedelta(minutes=30)


class Placement(NamedTuple):
    """When and where an impression or a click happened."""

    at: datetime
    position: int | None
    label: str | None


Impressions = dict[Placement, bool | None]
"""The impressions of one account to one user, each with whether it was clicked."""


def add(
    shown: Impressions, clicks: set[Placement], impression: Placement | None, click: Placement | None
) -> None:
    """A late impression may be the true cause of a click, so all clicks are credited again."""
    if impression:  # where no history is kept, the impression that a click implied stands for that click
        clicks = clicks | {each for each in shown if _may_be_implied(shown, each, impression, clicks)}
    implied = {_implied(each) for each in clicks} - {impression}
    real = {each for each in shown if not (each in implied and shown[each])}
    new = filter(None, (impression, click and _implied(click)))
    if len(real) == len(shown) and not any(_may_cause(each, earlier) for each in new for earlier in clicks):
        clicks = set()  # no earlier click can move to another impression
    before = _credited(real, clicks)
    if impression:
        real.add(impression)
        shown[impression] = bool(shown.get(impression))
    after = _credited(real, clicks | {click} if click else clicks)
    for each in before - after:
        if each in real:
            shown[each] = False
        else:
            shown.pop(each, None)
    shown |= dict.fromkeys(after - before, True)


def _may_be_implied(shown: Impressions, old: Placement, new: Placement, clicks: set[Placement]) -> bool:
    return not clicks and bool(shown[old]) and old.position is None and new.at < old.at <= new.at + SAME_VISIT


def _implied(click: Placement) -> Placement:
    """The account must have been shown, or it could not have been clicked."""
    return click._replace(position=None)


def _credited(impressions: Iterable[Placement], clicks: set[Placement]) -> set[Placement]:
    known, credited = set(impressions), set[Placement]()
    for click in sorted(clicks, key=_order):
        causes = (each for each in known if _may_cause(each, click))
        cause = min(causes, key=lambda each: _distance(each, click), default=_implied(click))
        known.add(cause)
        credited.add(cause)
    return credited


def _may_cause(impression: Placement, click: Placement) -> bool:
    is_near = click.at - ATTRIBUTION_WINDOW <= impression.at <= click.at + SAME_VISIT  # two clocks may differ
    return is_near and (click.label is None or impression.label in (None, click.label))


def _distance(cause: Placement, click: Placement) -> tuple[object, ...]:
    elsewhere = bool(click.position) and cause.position != click.position
    return elsewhere, cause.at > click.at, abs(cause.at - click.at), cause != click, _order(cause)


def _order(place: Placement) -> tuple[datetime, int, str]:
    return place.at, -1 if place.position is None else place.position, place.label or ""
