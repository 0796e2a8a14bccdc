"""Likes and dislikes, in two passes: what a message is about, and then what the owner makes of it."""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel

from core.errors import ModelError
from core.text import terms, words
from memory.backlog import Said
from memory.reactions import valence_of
from memory.schema import Valence
from nodes.grounding.languages import language
from nodes.history.leaning import has_opinion, leaning
from nodes.history.likeness import topic_terms
from nodes.history.prompting import prompt
from nodes.history.state import Findings, HistoryState, Topic
from nodes.history.statements import Statement, holds, statements
from nodes.outages import decided
from nodes.planning.intent import Intent, intent_of, is_pasted
from nodes.progress import announce
from nodes.services import Services

MAX_TOPICS = 6
MAX_TOPIC_WORDS = 6


class Topics(BaseModel):
    topics: list[str]


class Verdict(BaseModel):
    number: int
    feeling: Literal["like", "dislike", "neither"]


class Verdicts(BaseModel):
    verdicts: list[Verdict]


async def find_topics(services: Services, state: HistoryState) -> HistoryState:
    if not (said := await services.memory.backlog.read(state["queue"][0])):
        return {"findings": None}
    tally = state["tally"]
    announce(f"Learning from message {tally.messages + tally.reactions + 1}…")
    found = Findings(said, [] if said.emoji else statements(said.text))
    sources = _question(said) if said.emoji else [one for one in found.stated if _may_hold_opinion(one, said)]
    if not sources:
        return {"findings": found}
    text = "\n".join(dict.fromkeys(source.sentence for source in sources))
    asked = prompt("learn_subject" if said.emoji else "learn_topics", text=text)
    try:
        reply = await decided(services.model, asked, Topics, "topics")
    except ModelError as error:
        return {"problem": str(error)}
    topics = _found_in(sources, reply.topics if reply else [])
    return {"findings": replace(found, topics=topics[: 1 if said.emoji else MAX_TOPICS], choked=reply is None)}


async def judge_valence(services: Services, state: HistoryState) -> HistoryState:
    if state["problem"] or not (found := state.get("findings")) or not found.topics:
        return {}
    if found.said.emoji and (valence := valence_of(found.said.emoji)):
        return {"findings": replace(found, opinions=[(topic.name, valence) for topic in found.topics])}
    asked = prompt(
        "learn_valence",
        text="\n".join(dict.fromkeys(topic.statement.sentence for topic in found.topics)),
        topics="\n".join(f"{number}. {topic.name}" for number, topic in enumerate(found.topics, 1)),
    )
    try:
        reply = await decided(services.model, asked, Verdicts, "valence")
    except ModelError as error:
        return {"problem": str(error)}
    feelings = {verdict.number: verdict.feeling for verdict in reply.verdicts} if reply else {}
    opinions: list[tuple[str, Valence]] = [
        (topic.name, feeling)
        for number, topic in enumerate(found.topics, 1)
        if (feeling := feelings.get(number, "neither")) != "neither"
        and (language(found.said.text) != "en" or leaning(topic.statement.sentence, topic.name) == feeling)
    ]
    return {"findings": replace(found, opinions=opinions, choked=reply is None)}


def _may_hold_opinion(statement: Statement, said: Said) -> bool:
    return has_opinion(statement.sentence) or language(said.text) != "en"


def _question(said: Said) -> list[Statement]:
    """A reaction is about what the owner asked for, and never about the words of her answer."""
    text = said.text.removeprefix("/search").strip()
    if not valence_of(said.emoji or "") or is_pasted(text):
        return []
    return [] if intent_of(text) in (Intent.WRITING, Intent.SMALL_TALK, Intent.SUMS) else [Statement(text, text)]


def _found_in(sources: list[Statement], proposed: list[str]) -> list[Topic]:
    """The topics that stand in the owner's words, each with the last statement that has it."""
    topics: dict[frozenset[str], Topic] = {}
    for proposal in proposed:
        name = " ".join(proposal.split()).strip(" .,;:!?\"'“”*")
        holding = [source for source in sources if holds(source.text, name)]
        if holding and terms(name) and len(words(name)) <= MAX_TOPIC_WORDS and not has_opinion(name):
            topics.setdefault(frozenset(topic_terms(name)), Topic(name, holding[-1]))
    # Of "coffee" and "coffee grinders" from the same words, only the longer was meant.
    return [topic for topic in topics.values() if not any(_lies_in(topic, other) for other in topics.values())]


def _lies_in(topic: Topic, other: Topic) -> bool:
    rest = " ".join(words(topic.statement.text)).replace(" ".join(words(other.name)), "")
    return topic is not other and holds(other.name, topic.name) and not holds(rest, topic.name)
