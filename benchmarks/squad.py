"""SQuAD's articles as pages behind a stand-in SearXNG."""

import json
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from core.settings import Settings
from tests.isolation import quiet_environment
from tests.standins.searxng import SearXNG
from tests.standins.site import Site

RESULTS = 3


@dataclass(frozen=True)
class Question:
    text: str
    answers: list[str]
    article: int

    def is_answered_by(self, text: str) -> bool:
        return any(answer in text for answer in self.answers)


class Library:
    """Search returns the question's own article and the next two."""

    def __init__(self, data: Path, site: Site, searxng: SearXNG, home: Path) -> None:
        self._articles = json.loads((data / "squad" / "articles.json").read_text(encoding="utf-8"))["data"]
        self._searxng = searxng
        self.site = site
        self._results = []
        for number, article in enumerate(self._articles):
            title = article["title"].replace("_", " ")
            self._results.append({"url": site.article(f"/{number}", title, *self.paragraphs(number)), "title": title})
        self.environment = quiet_environment(home) | {
            "SEARCH_BACKENDS": "searxng",
            "SEARXNG_URL": searxng.url,
            "FETCH_ALLOW_HOSTS": site.host,
            "EMBEDDING_ONNX_MODEL": Settings.model_fields["embedding_onnx_model"].default,
        }

    def questions(self, per_article: int, seed: int = 0) -> list[Question]:
        chance = random.Random(seed)
        return [
            _question(asked, number)
            for number, article in enumerate(self._articles)
            for asked in chance.sample([qa for part in article["paragraphs"] for qa in part["qas"]], per_article)
        ]

    def pairs(self) -> list[tuple[Question, Question]]:
        """The first two questions on each paragraph that has two."""
        return [
            (_question(part["qas"][0], number), _question(part["qas"][1], number))
            for number, article in enumerate(self._articles)
            for part in article["paragraphs"]
            if len(part["qas"]) > 1
        ]

    def found_for(self, question: Question) -> list[int]:
        return [(question.article + step) % len(self._articles) for step in range(RESULTS)]

    def expect(self, question: Question) -> None:
        self._searxng.results = [self._results[number] for number in self.found_for(question)]

    def paragraphs(self, article: int) -> list[str]:
        return [part["context"] for part in self._articles[article]["paragraphs"]]


def _question(asked: dict[str, Any], article: int) -> Question:
    return Question(asked["question"], [answer["text"] for answer in asked["answers"]], article)


@contextmanager
def open_library(data: Path) -> Iterator[Library]:
    with Site() as site, SearXNG() as searxng, TemporaryDirectory() as home:
        yield Library(data, site, searxng, Path(home))
