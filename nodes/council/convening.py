"""Seats the members, decides what they may know, shares out the window, and plans the Researcher's searches."""

import asyncio
from collections.abc import Iterable

from pydantic import BaseModel

from core.errors import InputError, ModelError, PennyError, SilentError, TooLargeError
from core.models import Prompt
from core.models.choice import ModelStatus
from core.parameters import MAX_COUNCIL_ROUNDS
from core.text import counted, words
from nodes.context import context
from nodes.council.allowance import share_out
from nodes.council.floor import model_of, room_for
from nodes.council.members import RESEARCHER, Member, roster
from nodes.council.state import CHAIR, CouncilState
from nodes.planning.intent import Intent, intent_of
from nodes.planning.links import split_links
from nodes.planning.router import Plan, Query, Router
from nodes.progress import announce
from nodes.prompts import fill
from nodes.services import Services
from nodes.state import Situation

MAX_QUESTION_CHARS = 2000

_SOURCE_TAG_TOKENS = 150
_UNREAD_LINKS = "The council opens no link of yours. Ask me about that page, and put what matters into the question."


class Searches(BaseModel):
    queries: list[str] = []


async def convene(services: Services, state: CouncilState) -> CouncilState:
    topic = _question(services.settings.redact(state["topic"]))
    rounds = state.get("rounds", services.parameters.council_rounds)
    if not isinstance(rounds, int) or not 1 <= rounds <= MAX_COUNCIL_ROUNDS:
        raise InputError(f"A council sits for 1 to {MAX_COUNCIL_ROUNDS} rounds.")
    announce("Convening the council…", "thinking")
    listed = await asyncio.to_thread(roster, services.owners_home)
    everyone = [*listed.members, CHAIR]
    statuses = dict(zip(everyone, await asyncio.gather(*(_status(services, each) for each in everyone)), strict=True))
    present = {member: status for member, status in statuses.items() if not status.problem}
    members = [member for member in present if member != CHAIR]
    remarks = [f"Skipped {problem}" for problem in listed.problems] + [_UNREAD_LINKS] * bool(split_links(topic)[0])

    known = await context(services, {"text": topic})
    situation = known["situation"]
    if situation.notes and (far := strangers(present.values(), statuses[CHAIR])):
        remarks.append(f"I kept my memory of you out of this, since a member's model is elsewhere ({', '.join(far)}).")
        situation = situation.but(notes="")
    seated: CouncilState = {
        "topic": topic,
        "today": known["today"],
        "notes": situation.notes,
        "in_view": situation.in_view if situation.notes else {},
        "members": members,
        "absent": {member.title: status.problem for member, status in statuses.items() if status.problem},
        "transcript": [],
    }
    rooms = await asyncio.gather(*(room_for(services, seated, member) for member in present))
    allowance = share_out(min(rooms, default=known["evidence_tokens"]), len(members), rounds)
    if members and allowance.rounds < rounds:
        remarks.append(f"The smallest model's window holds {counted(allowance.rounds, 'round')}, not {rounds}.")
    return seated | {
        "rounds": allowance.rounds,
        "speech_tokens": allowance.speech_tokens,
        "evidence_tokens": max(allowance.evidence_tokens - _SOURCE_TAG_TOKENS, allowance.evidence_tokens // 2),
        "steps_left": known["steps_left"],
        "remarks": remarks,
        "round": 0,
        "stage": "debate",
        "waiting": [],
        "votes": {},
    }


def _question(text: str) -> str:
    if len(text) > MAX_QUESTION_CHARS:
        raise TooLargeError(
            f"That question has {len(text):,} characters, and the council takes {MAX_QUESTION_CHARS:,}. Shorten it."
        )
    if not words(text):
        raise InputError("Give the council a question, like: /council should I replace the boiler with a heat pump?")
    return " ".join(text.split())


async def _status(services: Services, member: Member) -> ModelStatus:
    try:
        return await model_of(services, member).status()
    except PennyError as error:
        return ModelStatus(name=None, server="no server", window=0, local=True, problem=str(error))


def strangers(members: Iterable[ModelStatus], chat: ModelStatus) -> list[str]:
    """The servers elsewhere to which chat shows no memory. One is enough to withhold it, since all hear each other."""
    trusted = None if chat.local else chat.server
    return list(dict.fromkeys(each.server for each in members if not each.local and each.server != trusted))


async def plan(services: Services, state: CouncilState) -> CouncilState:
    """As in chat, a personal question is never searched in its own words. Whoever writes the queries sees no memory."""
    text, count = split_links(state["topic"])[1].strip(), services.parameters.chat_max_queries
    searches, changes = Searches(), CouncilState()
    if researcher := next((member for member in state["members"] if member.name == RESEARCHER), None):
        announce("The Researcher is planning what to look up…", "thinking")
        task = fill("council_queries", topic=text, today=f"{state['today']:%d %B %Y}", count=count)
        try:
            searches = await model_of(services, researcher).decide(
                Prompt(fill("council_member"), (), task), Searches, purpose="council: queries"
            )
        except ModelError as error:
            if isinstance(error, SilentError):  # One that hangs is not waited for a second time.
                changes = without(state, researcher, error)

    profile = await services.memory.profile.get()
    alone = Situation(
        now=services.local_time(profile), profile=profile, history=[], links=[], last_answer="", last_lookups=[]
    )
    intent = Intent.QUESTION if intent_of(text) in (Intent.QUESTION, Intent.KEYWORDS) else Intent.PERSONAL_QUESTION
    proposal = Plan(route="search", lookups=[Query(kind="web", query=query) for query in searches.queries])
    _, lookups = Router(text, intent, alone, has_weather=False).route(proposal, has_links=False)
    return changes | {"lookups": lookups[:count]}


def without(state: CouncilState, member: Member, error: PennyError) -> CouncilState:
    """A member whose model has failed takes no further part."""
    return {
        "members": [each for each in state["members"] if each != member],
        "absent": state["absent"] | {member.title: str(error)},
    }
