"""Splits a topic into sub-questions, each with a query that is fit to send."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from core.errors import ModelError, SilentError
from core.models import Prompt
from core.text import shorten, terms
from nodes.personas import persona
from nodes.planning.dates import without_dates
from nodes.planning.lookups import Drafter, parts_of
from nodes.planning.scrub import scrub
from nodes.progress import announce
from nodes.prompts import fill
from nodes.research.state import MAX_SOURCES, QUESTIONS, ReportState
from nodes.services import Services
from nodes.state import Lookup, Situation

_OVERVIEW = "Overview"
_ANGLES = {
    "Problems and criticism": "problems criticism",
    "Recent developments": "recent developments",
    "Background": "history background",
    "Alternatives": "alternatives compared",
}
"""For when no model proposes better: each heading, with the words that it adds to the topic."""
_QUESTION_CHARS = 160
_QUERY_CHARS = 200
_OUTLINE_TOKENS = 400
_TOKENS_BESIDE_EVIDENCE = 550
"""The question, the sources' tags and a request for repair."""


class Question(BaseModel):
    question: str
    query: str


class Outline(BaseModel):
    questions: list[Question] = []


async def outline(services: Services, state: ReportState) -> ReportState:
    topic, count = services.settings.redact(state["topic"]), QUESTIONS[state.get("depth", "standard")]
    profile, status = await services.memory.profile.get(), await services.model.status()
    now = services.local_time(profile)
    task = fill("research_outline", topic=topic, count=count, today=f"{now:%d %B %Y}")
    prompt = Prompt(persona(services), (), task + state.get("guidance", ""))
    proposal, problem = Outline(), status.problem
    if not problem:
        announce("Planning the research…", "thinking")
        try:
            proposal = await services.model.decide(
                prompt, Outline, purpose="research: outline", reply_tokens=_OUTLINE_TOKENS
            )
        except ModelError as error:  # One that hangs is not waited for a second time.
            problem = str(error) if isinstance(error, SilentError) else None

    situation = Situation(now=now, profile=profile, history=[], links=[], last_answer="", last_lookups=[])
    drafter = Drafter(topic, situation, may_quote=False)
    chosen = sub_questions(drafter, proposal.questions, count)
    beside = services.parameters.answer_max_tokens + _TOKENS_BESIDE_EVIDENCE
    room = max(await services.model.room(prompt, beside), status.window // 4)
    return {
        "topic": topic,
        "subject": drafter.web(topic, topic).query,
        "max_sources": state.get("max_sources", MAX_SOURCES),
        "today": now.date(),
        "questions": list(chosen),
        "lookups": list(chosen.values()),
        "section_tokens": room,
        "evidence_tokens": room * len(chosen),
        "steps_left": services.parameters.message_max_steps - 1,
        "model_problem": problem,
    }


def sub_questions(drafter: Drafter, proposed: Sequence[Question], count: int) -> dict[str, Lookup]:
    """The model's, as far as they keep to the topic and differ from each other. Code makes up the number."""
    chosen: dict[str, Lookup] = {}
    for question, lookup in [*_proposed(drafter, proposed), *_standard(drafter, count)]:
        asked = set(terms(lookup.query))
        if asked and question not in chosen and all(asked != set(terms(each.query)) for each in chosen.values()):
            chosen[question] = lookup
    if count == 1 and chosen:  # A lone sub-question must not narrow the topic.
        return {drafter.message: next(iter(chosen.values()))}
    return dict(sorted(list(chosen.items())[:count], key=lambda each: each[0] != _OVERVIEW))


def _proposed(drafter: Drafter, proposed: Sequence[Question]) -> Iterator[tuple[str, Lookup]]:
    topic = drafter.message
    for each in proposed:
        question = shorten(" ".join(each.question.split()), _QUESTION_CHARS)
        lookup = drafter.web(each.query, topic)
        if terms(question) and not set(terms(topic)).isdisjoint(terms(lookup.query)):
            yield question, lookup.but(topic=f"{lookup.query} {question}")


def _standard(drafter: Drafter, count: int) -> Iterator[tuple[str, Lookup]]:
    topic = drafter.message
    parts = parts_of(topic) if count > 1 else [topic]
    for part in parts:
        yield shorten(part, _QUESTION_CHARS) if len(parts) > 1 else _OVERVIEW, drafter.web(part, part)
    # Cleared before it is cut, since half an address would no longer be recognised.
    subject = shorten(scrub(parts[0], topic, drafter.situation.profile), _QUERY_CHARS).rstrip("?…")
    for heading, words in _ANGLES.items() if terms(subject) else ():
        lookup = drafter.web(f"{subject} {words}", topic, crux=without_dates(subject))
        yield heading, lookup.but(topic=lookup.query)
