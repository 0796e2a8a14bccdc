"""Numbered messages on all three channels, through duplicates, disconnects, send errors and SIGKILLs.

Half are sent with Signal's bridge in each of its modes. The seed fixes the faults, but not what she is doing just then.
"""

import asyncio
import random
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path
from subprocess import Popen, TimeoutExpired
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.report import Figure
from tests.daemon import eventually, serving
from tests.household import is_plan, plan, task_of
from tests.isolation import own_environment, quiet_environment
from tests.standins.chat import ChatService, Sent
from tests.standins.discord import DiscordService
from tests.standins.model import ModelServer
from tests.standins.signal import SignalBridge
from tests.standins.telegram import TelegramService

MESSAGES, KILLS, SEED = 1000, 20, 5
SIGNAL_MODES = {"json-rpc": "signal (WebSocket)", "normal": "signal (polling)"}
CHANCES = {"duplicates": 0.1, "disconnects": 0.03, "send errors": 0.04}
"""After each message."""
SAID_WHILE_DEAD = 2
"""After each kill."""
BACKLOG = 4
"""The owner is never further ahead of her, so that kills fall among arrivals as well as among replies."""
PATIENCE_SECONDS = 60


async def measure(data: Path) -> list[Figure]:
    return await asyncio.to_thread(run, MESSAGES, KILLS)


def run(messages: int, kills: int) -> list[Figure]:
    dice, runs = random.Random(SEED), len(SIGNAL_MODES)
    whole: Counter[str] = Counter()
    by_channel: dict[str, Counter[str]] = {}
    for mode, signal_name in SIGNAL_MODES.items():
        with (
            SignalBridge(mode) as signal,
            DiscordService() as discord,
            TelegramService() as telegram,
            ModelServer(script=_echo) as model,
            TemporaryDirectory() as folder,
        ):
            ordeal = _Ordeal([signal, discord, telegram], Path(folder) / "home", model.url, dice)
            ordeal.run(messages // runs, kills // runs)
            whole.update(ordeal.faults)
            for name, service in ((signal_name, signal), ("discord", discord), ("telegram", telegram)):
                whole.update(counts := ordeal.tally(service))
                by_channel.setdefault(name, Counter()).update(counts)

    figures = [Figure(name, whole[name]) for name in ("messages sent to her", *CHANCES, "kills")]
    figures.append(Figure("messages that reached her store", whole["stored"], at_least=1))
    for name in ("unanswered", "answered out of order", "stored twice", "unexplained repeats"):
        figures.append(Figure(name, whole[name], at_most=0))
    for name, counts in sorted(by_channel.items()):
        figures += [
            Figure(f"{name}: kills between send and confirmation", counts["caught"], at_least=1),
            Figure(f"{name}: repeats", counts["repeats"], at_most=0 if name == "discord" else None),
            Figure(f"{name}: never reached her store", counts["lost"], at_most=None if "signal" in name else 0),
        ]
    return figures


class _Tripwire(list[Sent]):
    """A service's record of what it accepted. It is written before the service replies, which is the moment to kill."""

    victim: Popen[bytes] | None = None

    def append(self, sent: Sent) -> None:
        if victim := self.victim:
            victim.kill()
        super().append(sent)


class _Ordeal:
    """One data folder, and the processes that hold it one after another."""

    def __init__(self, services: Sequence[ChatService], home: Path, model_url: str, dice: random.Random) -> None:
        self.faults: Counter[str] = Counter()
        self._services, self._home, self._dice = services, home, dice
        self._said: dict[str, dict[int, str]] = {service.name: {} for service in services}
        """The service's id for each number."""
        self._caught: Counter[int] = Counter()
        """How often each reply had been accepted, and was still in the outbox, when she died."""
        self._wires = {service.name: _Tripwire() for service in services}
        self._environment = own_environment()
        self._environment |= quiet_environment(home) | {"LLM_API_URL": model_url, "CHANNEL_RETRY_SECONDS": "0.05"}
        for service in services:
            service.sent = self._wires[service.name]
            self._environment |= service.settings

    def run(self, messages: int, kills: int) -> None:
        """Each life gets an equal share of the messages, and each kill follows one of them."""
        for life in range(kills + 1):
            before = {service.name: len(service.sent) for service in self._services}
            with serving(self._home, self._environment) as (process, api):
                if not life:
                    api.post("/api/chat", json={"text": "/profile Ada, London"}).raise_for_status()
                eventually(lambda: all(service.listening for service in self._services))
                self._talk(up_to=messages * (life + 1) // (kills + 1) - (life < kills))
                if life == kills:
                    _wait(self._is_done)
                    return
                # Every other kill is aimed, at each service in turn.
                self._kill(process, self._services[life // 2 % len(self._services)], aimed=life % 2 == 0)
            time.sleep(0.2)  # A request that was on its way still lands.
            unconfirmed = set(self._numbers("id IN (SELECT message_id FROM outbox)"))
            for service in self._services:
                self._caught.update(unconfirmed.intersection(_replies(service, before[service.name])))
                service.disconnect()
            for _ in range(SAID_WHILE_DEAD):
                self._say(self._dice.choice(self._services))

    def tally(self, service: ChatService) -> dict[str, int]:
        said, stored = self._said[service.name], self._stored(service)
        replies = _replies(service)
        repeats = Counter(replies) - Counter(set(replies))
        return {
            "messages sent to her": len(said),
            "stored": len(set(stored)),
            "lost": len(said.keys() - stored),
            "stored twice": len(stored) - len(set(stored)),
            "unanswered": len(set(stored) - set(replies)),
            "answered out of order": sum(later < earlier for earlier, later in pairwise(replies)),
            "caught": sum(self._caught[number] for number in said),
            "repeats": repeats.total(),
            "unexplained repeats": (repeats - self._caught).total(),
        }

    def _talk(self, up_to: int) -> None:
        while self._count < up_to:
            _wait(lambda: len(self._numbers("id IN (SELECT message_id FROM inbox)")) < BACKLOG)
            number = self._say(service := self._dice.choice(self._services))
            befalls = [fault for fault, chance in CHANCES.items() if self._dice.random() < chance]
            which, error = self._dice.random(), self._dice.choice(["busy", "broken", "broken"])
            self.faults.update(befalls)
            if "duplicates" in befalls:  # Never of an older one that was lost, which would then come out of turn.
                again = [number, *self._stored(service)[-2:]]
                service.repeat(self._said[service.name][again[int(which * len(again))]])
            if "disconnects" in befalls:
                service.disconnect()
            if "send errors" in befalls:
                service.faults.append(error)
            time.sleep(0.02)

    def _kill(self, process: Popen[bytes], service: ChatService, *, aimed: bool) -> None:
        wire = self._wires[service.name]
        eventually(lambda: service.listening)
        wire.victim = process if aimed else None
        self._say(service)
        with suppress(TimeoutExpired):
            process.wait(PATIENCE_SECONDS if aimed else self._dice.uniform(0, 0.3))
        process.kill()
        wire.victim = None
        self.faults["kills"] += 1

    def _say(self, service: ChatService) -> int:
        number = self._count
        self._said[service.name][number] = service.say(f"rewrite: parcel {number}")
        return number

    def _is_done(self) -> bool:
        """Twice in a row, since a message may be in her hands, on its way from the service to the store."""
        if not self._is_quiet():
            return False
        time.sleep(2)
        return self._is_quiet()

    def _is_quiet(self) -> bool:
        unfinished = self._numbers("id IN (SELECT message_id FROM inbox UNION SELECT message_id FROM outbox)")
        return not unfinished and not any(map(self._has_more, self._services))

    def _has_more(self, service: ChatService) -> bool:
        if isinstance(service, SignalBridge):  # What it has lost will never come.
            return bool(service.waiting)
        return bool(self._said[service.name].keys() - self._stored(service))

    @property
    def _count(self) -> int:
        return sum(map(len, self._said.values()))

    def _stored(self, service: ChatService) -> list[int]:
        return self._numbers(f"role = 'user' AND channel = '{service.name}'")

    def _numbers(self, condition: str) -> list[int]:
        """Read-only, so that recovering from the kill is left to her."""
        with closing(sqlite3.connect(f"{(self._home / 'penny.db').as_uri()}?mode=ro", uri=True)) as database:
            rows = database.execute(f"SELECT text FROM messages WHERE {condition} ORDER BY id")
            return _numbers_in(text for (text,) in rows)


def _echo(body: dict[str, Any]) -> object:
    asked = _numbers_in([task_of(body)])
    return plan("chat") if is_plan(body) else f"Done: parcel {asked[-1]}" if asked else "Hello."


def _numbers_in(texts: Iterable[str]) -> list[int]:
    return [int(number) for text in texts for number in re.findall(r"parcel (\d+)", text)]


def _replies(service: ChatService, since: int = 0) -> list[int]:
    return _numbers_in(sent.text for sent in service.sent[since:] if sent.text.startswith("Done"))


def _wait(probe: Callable[[], bool]) -> None:
    """If it never happens, the figures say what is missing."""
    with suppress(AssertionError):
        eventually(probe, PATIENCE_SECONDS)
