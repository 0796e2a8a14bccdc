"""A month of a whole Penny on a moved clock, with stand-ins for the model and the web. It needs no data.

The owner has six likes. They thumb up two, thumb down two, and ignore the rest. The web keeps listing pages that
were shared, and reprints stories under new headlines. The model shares anything, and prefers what it has told once.
"""

import os
import random
import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock
from zoneinfo import ZoneInfo

from benchmarks.report import Figure
from core.clock import Clock
from core.parameters import Parameters
from tests.household import Household, task_of
from tests.isolation import own_environment, quiet_environment
from tests.standins.model import ModelServer
from tests.standins.open_meteo import OpenMeteo
from tests.standins.searxng import SearXNG
from tests.standins.site import Site

DAYS = 30
ZONE = ZoneInfo("America/New_York")
START = datetime(2026, 10, 19, 7, tzinfo=ZONE)
"""The clocks go back in the second week."""
REACTIONS = {"sailing": "👎", "astronomy": "👍", "chess": None, "pottery": "👎", "beekeeping": "👍", "jazz": None}
FREE_SUBJECT = "volcanoes"

_TICK = timedelta(hours=1)
_READS_AT = (9, 13, 20)
_BETWEEN_PAGES = timedelta(hours=12)
_PAGES_LISTED = 10
_REPRINT_EVERY = 3


class _MovedClock(Clock):
    runs_by_itself = False

    def __init__(self) -> None:
        self.time = START.astimezone(UTC)

    def now(self) -> datetime:
        return self.time

    def advance(self, **span: float) -> None:
        self.time += timedelta(**span)


@dataclass(frozen=True)
class _Story:
    topic: str
    text: str


@dataclass(frozen=True)
class _Sent:
    time: datetime
    story: _Story | None
    """None for a check-in."""


class _World:
    """The web and the model. Names are made up, so that two stories share only their topic and their grammar."""

    def __init__(self, site: Site, clock: Clock) -> None:
        self.stories: dict[str, _Story] = {}
        self.shared: set[str] = set()
        self.shared_pages_listed = 0
        self.drafts: Counter[_Story] = Counter()
        self._by_title: dict[str, _Story] = {}
        self._site, self._clock, self._random = site, clock, random.Random(0)
        self._pages: dict[str, list[dict[str, str]]] = {topic: [] for topic in (*REACTIONS, FREE_SUBJECT)}

    def search(self, query: str) -> list[dict[str, str]]:
        topic = next(topic for topic in self._pages if topic in query.lower())
        while len(self._pages[topic]) < _REPRINT_EVERY + (self._clock.now() - START) // _BETWEEN_PAGES:
            self._publish(topic)
        listed = self._pages[topic][-_PAGES_LISTED:]
        self.shared_pages_listed += sum(page["url"] in self.shared for page in listed)
        return self._random.sample(listed, len(listed))

    def reply(self, body: dict[str, Any]) -> object:
        task, schema = task_of(body), body.get("response_format", {}).get("json_schema", {}).get("name")
        if schema == "Angle":
            topic = found[1] if (found := re.search(r"interested in “(\w+)”", task)) else FREE_SUBJECT
            return {"subject": topic, "queries": [f"{topic} news"]}
        if "<page>" in task:
            return "It tells of a prize."
        sources = re.findall(r'<source number="(\d+)" title="([^"]+)"', task)
        number, title = max(sources, key=lambda source: self.drafts[self._by_title[source[1]]] == 1)
        if schema == "Verdict":
            return {"decision": "share", "title": title}
        if "Your own notes" not in task:
            return "That is worth telling."
        story = self._by_title[title]
        self.drafts[story] += 1
        return story.text.replace(".", f" [{number}].")

    def _publish(self, topic: str) -> None:
        pages = self._pages[topic]
        person, place, club, craft, prize = (self._name() for _ in range(5))
        if len(pages) % _REPRINT_EVERY == _REPRINT_EVERY - 1:
            story, title = self.stories[pages[-2]["url"]], f"{club} {craft} digest of {topic}"
        else:
            text = f"{person} of {place} won the {prize} prize for {topic} with the {club} {craft} method."
            story, title = _Story(topic, text), f"{person} of {place} and {topic}"
        url = self._site.article(f"/{topic}/{len(pages)}", title, story.text, f"That is this week's {topic} news.")
        self.stories[url] = self._by_title[title] = story
        pages.append({"url": url, "title": title, "content": ""})

    def _name(self) -> str:
        return "".join(self._random.choice("bdfgklmnprtvz") + self._random.choice("aiou") for _ in range(3)).title()


async def measure(data: Path) -> list[Figure]:
    clock = _MovedClock()
    with TemporaryDirectory() as folder, Site() as site, OpenMeteo() as meteo:
        world = _World(site, clock)
        environment = own_environment()
        environment |= quiet_environment(Path(folder) / "home") | {"TZ": ZONE.key}
        with (
            SearXNG(world.search) as searxng,
            ModelServer(script=world.reply) as model,
            mock.patch.dict(os.environ, environment, clear=True),
        ):
            penny = Household(clock, site, searxng, model, meteo)
            await penny.start()
            try:
                for _ in range(timedelta(days=1) // _TICK):
                    await penny.wait(seconds=_TICK.total_seconds())
                idle_calls = len(model.chats)
                began = clock.now()
                sent = await _live(penny, world)
            finally:
                await penny.stop()
    return [
        *_figures(sent, began),
        Figure("stories that the model offered a second time", world.drafts.total() - len(world.drafts), at_least=1),
        Figure("shared pages that search listed again", world.shared_pages_listed, at_least=1),
        Figure("model calls a day", (len(model.chats) - idle_calls) / DAYS),
        Figure("model calls on an idle day with no work", idle_calls, at_most=0),
    ]


async def _live(penny: Household, world: _World) -> list[_Sent]:
    for topic in REACTIONS:
        await penny.say(f"/like {topic}")
    sent: list[_Sent] = []
    ticks = DAYS * (timedelta(days=1) // _TICK)
    for left in reversed(range(ticks)):
        await penny.wait(seconds=_TICK.total_seconds())
        now = penny.clock.now().astimezone(ZONE)
        if left and now.hour not in _READS_AT:
            continue
        for message in (await penny.unprompted())[len(sent) :]:
            urls = [source["url"] for source in message["sources"]]
            story = world.stories[urls[0]] if urls else None
            world.shared.update(urls)
            sent.append(_Sent(datetime.fromisoformat(message["time"]).astimezone(ZONE), story))
            if story and (emoji := REACTIONS.get(story.topic)):
                reacted = await penny.api.post(f"/api/messages/{message['id']}/reaction", json={"emoji": emoji})
                reacted.raise_for_status()
    return sent


def _figures(sent: list[_Sent], began: datetime) -> list[Figure]:
    told = [((each.time - began).days, each.story) for each in sent if each.story]
    later = Counter(story.topic for day, story in told if day >= 7)

    def liked_share(days: range) -> float:
        topics = [story.topic for day, story in told if day in days]
        return sum(REACTIONS.get(topic) == "👍" for topic in topics) / max(len(topics), 1)

    busiest = max(Counter(each.time.date() for each in sent).values(), default=0)
    return [
        Figure(f"messages in {DAYS} days", len(sent)),
        Figure("repeats", len(told) - len({story for _, story in told}), at_most=0),
        Figure("messages in quiet hours", sum(not 8 <= each.time.hour < 22 for each in sent), at_most=0),
        Figure("most in a day", busiest, at_most=Parameters().notify_daily_cap),
        Figure("share of the two liked topics, first two days", liked_share(range(2)), 1 / 3),
        Figure("share of the two liked topics, first week", liked_share(range(7)), 1 / 3),
        Figure("share of the two liked topics, last week", liked_share(range(DAYS - 7, DAYS + 1)), 1 / 3, at_least=0.7),
        *(
            Figure(
                f"tries of {topic} ({'thumbed down' if emoji else 'ignored'}) after the first week",
                later[topic],
                at_least=1,
            )
            for topic, emoji in REACTIONS.items()
            if emoji != "👍"
        ),
    ]
