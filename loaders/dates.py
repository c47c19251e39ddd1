"""Times as the tables hold them: in UTC, without a zone."""

from datetime import UTC, datetime

EPOCH = datetime(1970, 1, 1)


def naive_utc(when: datetime) -> datetime:
    """A time without a zone is taken to be in UTC already."""
    return when.astimezone(UTC).replace(tzinfo=None) if when.tzinfo else when
