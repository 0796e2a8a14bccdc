"""The bundled cases, which lie in `data/`, a file for each part."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import yaml
from pydantic import BaseModel

from core.errors import InputError
from core.evidence import Page
from core.text import shorten


class Message(BaseModel, frozen=True, extra="forbid"):
    text: str


class Exchange(Message, frozen=True):
    answer: str
    pages: list[str]


class RouteCase(Message, frozen=True):
    before: Exchange | None = None
    routes: list[str]
    lookups: list[list[str]] = []
    kind: Literal["web", "weather"] = "web"
    never: list[str] = []


class AnswerCase(Message, frozen=True):
    pages: list[str]
    facts: dict[str, list[str]] = {}
    """By page. None, if the pages cannot answer."""
    never: list[str] = []
    ideal: str = "The sources do not say."


class PreferenceCase(Message, frozen=True):
    likes: list[str] = []
    dislikes: list[str] = []


class TimingCase(Message, frozen=True):
    task: str
    due: list[datetime]
    days: str
    time: str


Case = RouteCase | AnswerCase | PreferenceCase | TimingCase

PARTS: dict[str, tuple[type[Case], str]] = {
    "routing": (RouteCase, "picks the route and the query"),
    "follow-ups": (RouteCase, "carries the subject over"),
    "answers": (AnswerCase, "states the facts, and cites"),
    "gaps": (AnswerCase, "admits what no page says"),
    "preferences": (PreferenceCase, "finds likes and dislikes"),
    "timings": (TimingCase, "reads when a reminder is due"),
}


def chosen(parts: Sequence[str] = (), sample: int | None = None) -> dict[str, list[Case]]:
    """Each file opens with a mix of its kinds of case, so its first few serve as a sample."""
    if unknown := [name for name in parts if name not in PARTS]:
        raise InputError(f"There is no part “{shorten(unknown[0], 40)}”. Choose from: {', '.join(PARTS)}.")
    return {
        name: [kind.model_validate(entry) for entry in _read(name)[:sample]]
        for name, (kind, _) in PARTS.items()
        if name in parts or not parts
    }


def page(name: str) -> Page:
    return Page(url=f"https://{name}.example/", **_read("pages")[name])


@cache
def _read(name: str) -> Any:
    return yaml.safe_load(files(__package__).joinpath("data", f"{name}.yaml").read_text(encoding="utf-8"))
