"""The methods that record what people do, and say what came of the suggestions."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from graphrec.client.connection import Connection
from graphrec.errors import OptionError, StoreError
from graphrec.files import PathLike
from graphrec.options import IMPRESSION_DAYS
from graphrec.progress import SILENT, Progress
from graphrec.recording import expiry, feedback
from graphrec.recording.events import Event, checked
from graphrec.recording.outcomes import outcomes
from graphrec.recording.recorder import Recorder
from graphrec.results import Feedback, Outcomes, Recorded
from graphrec.store import Store
from graphrec.tables import utc_now


class Recording(Connection):
    """Safe to call from many threads, whose calls then share writes."""

    def __init__(self, store: Store, index_dir: PathLike | None = None, progress: Progress = SILENT) -> None:
        super().__init__(store, index_dir, progress)
        self._recorder = Recorder(store)
        self._expired_on: date | None = None

    def record(self, events: Iterable[Mapping[str, Any]]) -> Recorded:
        """Stores up to 1,000 events, all or none. They name accounts by id, and create unknown ones."""
        if not (valid := checked(events)):
            return Recorded(0, 0, 0)
        recorded = self._recorder.submit(valid, lambda unit: unit.record(valid))
        if self._expired_on != utc_now().date():
            with suppress(StoreError):  # the events are stored, and must not seem to have failed
                self.expire()
        return recorded

    def follow(self, user: str, other: str) -> bool:
        """Records it in the store, never on a live service. Like the next two, says if anything changed."""
        return self._decide("follow", user, other)

    def unfollow(self, user: str, other: str, undo: bool = False) -> bool:
        """The account is then not suggested for six months, unless this is to `undo` a follow."""
        return self._decide("unfollow", user, other, leaves_unfollow=not undo)

    def dismiss(self, user: str, other: str, undo: bool = False) -> bool:
        return self._decide("undismiss" if undo else "dismiss", user, other)

    def feedback(self, action: str, user: str, other: str) -> Feedback:
        """A `follow`, `unfollow` or `dismiss` from a page, with what it takes to `undo` it."""
        if action not in feedback.ACTIONS:
            raise OptionError(f"`{action}` is no action. Choose from: {', '.join(feedback.ACTIONS)}.")
        event = self._event(action, user, other)
        return self._recorder.submit([event], lambda unit: feedback.apply_with_receipt(unit, event))

    def undo(self, token: str) -> bool:
        """Restores what `feedback` changed. False if that is done; a `ConflictError` if it changed again."""
        receipt = feedback.Receipt.of(token)
        self.store.stored()
        return self._recorder.submit([feedback.event_for("undo", receipt.user, receipt.other)], receipt.undo)

    def outcomes(
        self, days: int = IMPRESSION_DAYS, label: str | None = None, against: str | None = None
    ) -> Outcomes:
        """The impressions of the last days, with the clicks and follows that came of them.

        Each label is compared with the label `against`, by default the most shown.
        """
        return outcomes(self.store, days, label, against)

    def expire(self) -> int:
        """Deletes the impressions that are over 90 days old, and says how many."""
        self._expired_on = utc_now().date()
        self.store.stored()
        return expiry.expire(self.store)

    def _decide(self, action: str, user: str, other: str, leaves_unfollow: bool = True) -> bool:
        event = self._event(action, user, other)
        return self._recorder.submit(
            [event], lambda unit: feedback.decide(unit, event, leaves_unfollow=leaves_unfollow)
        )

    def _event(self, action: str, user: str, other: str) -> Event:
        a, b = self.find_to_write(user), self.find_to_write(other)
        if a == b:
            raise OptionError(f"`{user}` and `{other}` are the same account. Name two.")
        return feedback.event_for(action, a, b)
