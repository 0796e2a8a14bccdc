import random
import re
from pathlib import Path
from typing import Annotated

from pydantic import Field

from core.markup import escape
from core.messages import Answer
from nodes.services import Services
from nodes.state import ChatState
from nodes.verbs.registry import VERBS
from nodes.verbs.verb import Arguments, Request, Verb
from penny.commands import COMMANDS
from penny.commands.call import Call, Command
from team.settings import TeamSettings
from tests import reference
from tools.verbs import Action, Outcome

ROOT = Path(__file__).parents[1]


def test_the_reference_matches_the_code():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run `make docs`"


def test_every_line_of_the_example_env_file_is_a_valid_setting():
    example = dict(re.findall(r"^# ?([A-Z_]+)=(\S+)", (ROOT / ".env.example").read_text(), re.MULTILINE))

    settings = TeamSettings.load(example | {"PENNY_HOME": "home"})

    assert example and {name.lower() for name in example} <= settings.model_fields_set


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([\w./-]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


async def test_the_examples_of_the_architecture_work(penny, monkeypatch):
    known = (Action, Answer, Arguments, Call, ChatState, Command, Field, Outcome, Request, Services, Verb, escape)
    made = {each.__name__: each for each in known} | {"Annotated": Annotated, "random": random}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "architecture.md").read_text(), re.DOTALL):
        exec(example, made)
    monkeypatch.setitem(COMMANDS, "shout", made["SHOUT"])
    monkeypatch.setitem(VERBS, "roll", made["ROLL"])

    assert await penny.say("/shout land ho") == "LAND HO"
    assert re.fullmatch(r"It shows [1-6]\.", await penny.say("Roll a die"))
    assert (await penny.do("roll", sides=2))["text"] in ("It shows 1.", "It shows 2.")
    assert [call["verb"] for call in await penny.audit()] == ["roll", "roll"]
    penny.clock.advance(hours=16)
    assert await made["notice_the_hour"](penny.services, {"remarks": []}) == {"remarks": ["It's late."]}
