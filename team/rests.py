"""A job that failed waits before its next try, so that it neither burns money nor blocks the jobs behind it."""

from datetime import datetime, timedelta

from pydantic import AwareDatetime, BaseModel

from team.notebook import Notebook

FIRST_REST = timedelta(minutes=5)
LONGEST_REST = timedelta(days=1)

_FORGOTTEN_AFTER = timedelta(days=30)


class _Rest(BaseModel):
    span: timedelta
    until: AwareDatetime


class _Page(BaseModel):
    by_key: dict[str, _Rest] = {}


class Rests:
    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self._rests = notebook.read("rests", _Page).by_key

    def until(self, key: str, now: datetime) -> datetime | None:
        rest = self._rests.get(key)
        return rest.until if rest and now < rest.until <= now + LONGEST_REST else None

    def begin(self, key: str, now: datetime) -> None:
        """Each rest is four times the last."""
        span = min(self._rests[key].span * 4, LONGEST_REST) if key in self._rests else FIRST_REST
        recent = {other: rest for other, rest in self._rests.items() if now - rest.until < _FORGOTTEN_AFTER}
        self._keep(recent | {key: _Rest(span=span, until=now + span)})

    def end(self, key: str) -> None:
        if key in self._rests:
            self._keep({other: rest for other, rest in self._rests.items() if other != key})

    def _keep(self, rests: dict[str, _Rest]) -> None:
        self._rests = rests
        self._notebook.write("rests", _Page(by_key=rests))
