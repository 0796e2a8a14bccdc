"""The time, behind a seam so that tests can move it."""

from datetime import UTC, datetime


class Clock:
    runs_by_itself = True
    """A clock that is moved by hand needs no timer: whoever moves it also ticks the scheduler."""

    def now(self) -> datetime:
        return datetime.now(UTC)
