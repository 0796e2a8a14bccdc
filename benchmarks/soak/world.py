"""What surrounds her in the soak: an owner who keeps saying new things, a web that keeps growing, and a flaky model."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from tests.household import plan, task_of
from tests.standins.model import error, streamed
from tests.standins.server import Response
from tests.standins.site import Site

FAULT_CHANCE = 0.06
"""Of each request to the model."""
FAULTS = {
    "errors": (error(500, "internal error"), error(503, "Loading model"), error(400, "bad request")),
    "rubbish": ('{"route": [[', "", "zq ]] <|im_end|> " * 20, Response("<html>Hello</html>")),
    "dropped connections": (streamed({"content": "It is"}, finish_reason=None), streamed(finish_reason=None)),
}

_THINGS = ("lighthouse", "bridge", "tower", "abbey", "windmill", "viaduct", "observatory", "castle")
_HOBBIES = ("sailing", "astronomy", "chess", "pottery", "jazz", "baking", "cycling", "weaving", "rowing", "opera")
_PEOPLE = ("sister", "neighbour", "dentist", "cousin", "colleague", "landlord", "niece", "coach")
_SITTINGS = (
    (10, ("How tall is the {place} {thing}?",)),
    (5, ("When was the {place} {thing} built?", "And who designed it?")),
    (12, ("Good morning!",)),
    (6, ("Thanks!",)),
    (13, ("I had a long day in {place} with {name}.",)),
    (9, ("My {person} {name} lives in {place}.",)),
    (5, ("I love {hobby}, and I had a go at it in {place}.",)),
    (4, ("What did I tell you about my {person}?",)),
    (6, ("rewrite: {name} cant come to {place} on day {number}",)),
    (3, ("/remind in 1 minute call {name}",)),
    (1, ("remind me in 2 minutes to write to {name}",)),
    *((4, (command,)) for command in ("/why", "/debug", "/like {hobby}", "/schedule", "/usage")),
)
"""Each with its weight."""


def owner(dice: random.Random) -> Iterator[str]:
    yield "/profile Ada, London"
    weights, sittings = zip(*_SITTINGS, strict=True)
    while True:
        words = {"thing": dice.choice(_THINGS), "hobby": dice.choice(_HOBBIES), "person": dice.choice(_PEOPLE)}
        words |= {"place": _name(dice), "name": _name(dice), "number": str(dice.randrange(1, 29))}
        yield from (line.format(**words) for line in dice.choices(sittings, weights)[0])


class Web:
    """Each search finds three pages of about 3,000 characters that nobody has seen before."""

    def __init__(self, site: Site, dice: random.Random) -> None:
        self.down = False
        self.failed = 0
        self._site, self._dice = site, dice

    def search(self, query: str) -> list[dict[str, str]]:
        self.failed += self.down
        named = re.search(rf"\w+ ({'|'.join(_THINGS)})", query)
        return [] if self.down else [self._publish(named[0] if named else query) for _ in range(3)]

    def _publish(self, subject: str) -> dict[str, str]:
        dice = self._dice
        title = f"{_name(dice)} {_name(dice)} on the {subject}"
        lead = (
            f"The {subject} is {dice.randrange(20, 200)} metres tall. The {subject} was built in "
            f"{dice.randrange(1500, 1990)}. {_name(dice)} {_name(dice)} designed the {subject}."
        )
        rest = (" ".join(self._aside() for _ in range(5)) for _ in range(8))
        return {"url": self._site.article(f"/{dice.getrandbits(64):x}", title, lead, *rest), "title": title}

    def _aside(self) -> str:
        dice = self._dice
        who, where, year = _name(dice), _name(dice), dice.randrange(1500, 1990)
        return f"In {year}, {who} came over from {where} and taught {dice.choice(_HOBBIES)} to a {_name(dice)} family."


class FlakyModel:
    """Between its faults it does each task well enough for the work behind it to go on."""

    def __init__(self, dice: random.Random) -> None:
        self.faults: Counter[str] = Counter()
        self._dice = dice

    def reply(self, body: dict[str, Any]) -> object:
        if self._dice.random() < FAULT_CHANCE:
            self.faults[kind := self._dice.choice(list(FAULTS))] += 1
            return self._dice.choice(FAULTS[kind])
        task = task_of(body)
        said = _inside("message", task)
        if schema := body.get("response_format", {}).get("json_schema", {}).get("name"):
            return self._decide(schema, task, said)
        if page := _inside("page", task):
            return " ".join(page.split()[:60])
        if source := re.search(r'<source number="(\d+)"[^>]*>\s*([^.<]+)', task):
            return f"{source[2]} [{source[1]}]."
        return f"I see. {said or 'That is good to hear.'}"

    def _decide(self, schema: str, task: str, said: str) -> object:
        match schema:
            case "Plan" if "tell you" in said:
                return plan("memory")
            case "Plan" if said.startswith("And"):
                return plan("earlier", "who designed it")
            case "Plan":
                return plan("search", said.rstrip("?")) if said.endswith("?") else plan("chat")
            case "Topics":
                return {"topics": [hobby for hobby in _HOBBIES if hobby in said]}
            case "Verdicts":
                return {"verdicts": [{"number": 1, "feeling": "like"}]}
            case "Notes":
                stated = re.findall(r"(My (\w+ \w+) lives in \w+)", said)
                return {"notes": [{"quote": quote, "kind": "fact", "subject": who.lower()} for quote, who in stated]}
            case "Angle":
                subject = f"{_name(self._dice)} {self._dice.choice(_THINGS)}"
                return {"subject": subject, "queries": [subject]}
            case "Verdict":
                return {"decision": "share", "title": f"{_name(self._dice)} {_name(self._dice)}"}
            case "Recheck":
                return {"verdict": "wanted", "remark": 0}
            case "Probe":
                return {"ready": "yes"}
        return {}


def _inside(tag: str, task: str) -> str:
    found = re.search(rf"<{tag}>(.*?)</{tag}>", task, re.DOTALL)
    return found[1].strip() if found else ""


def _name(dice: random.Random) -> str:
    return "".join(dice.choice("bdfgklmnprtvz") + dice.choice("aiou") for _ in range(3)).title()
