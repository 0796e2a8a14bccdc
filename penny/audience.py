"""Who is told of a turn's events: followers wait for one run, and watchers see them all."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from core.messages import Accepted, Draft, Event, Status
from memory.inbox import Waiting

Watcher = Callable[[Waiting, Event], None]


@dataclass
class Progress:
    """How far the running turn has got, for whoever looks in late."""

    message: Waiting
    status: str = ""
    draft: str = ""


class Audience:
    def __init__(self) -> None:
        self.progress: Progress | None = None
        self._followers: dict[asyncio.Queue[Event], str] = {}
        self._watchers: list[Watcher] = []

    @property
    def followed(self) -> set[str]:
        """The runs that someone waits for."""
        return set(self._followers.values())

    @contextmanager
    def following(self, run_id: str) -> Iterator[asyncio.Queue[Event]]:
        events: asyncio.Queue[Event] = asyncio.Queue()
        self._followers[events] = run_id
        try:
            yield events
        finally:
            del self._followers[events]

    @contextmanager
    def joined_by(self, watcher: Watcher) -> Iterator[None]:
        """It is told of every turn's events, with `Accepted` as the work begins."""
        self._watchers.append(watcher)
        try:
            yield
        finally:
            self._watchers.remove(watcher)

    @contextmanager
    def showing(self, message: Waiting) -> Iterator[None]:
        """Its turn runs in here."""
        self.progress = Progress(message)
        self.tell_watchers(message, Accepted(run_id=message.run_id))
        try:
            yield
        finally:
            self.progress = None

    def tell(self, message: Waiting, event: Event) -> None:
        if self.progress and isinstance(event, Status):
            self.progress.status = event.text
        elif self.progress and isinstance(event, Draft):
            self.progress.draft = event.text
        self.tell_followers(event, of=message.run_id)
        self.tell_watchers(message, event)

    def tell_followers(self, event: Event, *, of: str | None = None) -> None:
        """Those of one run, or else all."""
        for events, run_id in self._followers.items():
            if of in (None, run_id):
                events.put_nowait(event)

    def tell_watchers(self, message: Waiting, event: Event) -> None:
        for watcher in self._watchers:
            watcher(message, event)
