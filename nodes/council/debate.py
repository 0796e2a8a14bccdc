"""The rounds, Penny's conclusion, and the vote on it. One speaker a step, so that a stop costs one speech at most."""

import asyncio
import re
from collections.abc import Sequence

from pydantic import BaseModel

from core.errors import ModelError, SettingsError
from core.markup import uncited
from core.text import terms
from nodes.council.allowance import CONCLUSION_TOKENS, OBJECTION_TOKENS, clipped, words_in
from nodes.council.convening import without
from nodes.council.floor import PASS, put_to, task_of
from nodes.council.members import RESEARCHER, Member
from nodes.council.opinions import sparing_opinions
from nodes.council.state import CHAIR, CouncilState, Speech, Vote, speakers
from nodes.drafts import tidied
from nodes.progress import announce
from nodes.prompts import fill
from nodes.services import Services
from nodes.verify import DraftState, verify_draft
from tools.web import urls_in

_NEW_SHARE = 0.3
"""Of a speech's words, which nobody may have used yet for it to count as new."""
_VOTE_TOKENS = 40
_PASSED = re.compile(rf"\W*(?:I )?{PASS}\W*", re.IGNORECASE)


class Ballot(BaseModel):
    vote: Vote


async def chair(services: Services, state: CouncilState) -> CouncilState:
    """Says who speaks next. With nobody waiting after this, the sitting is over."""
    if state["waiting"] or state["stage"] == "vote":
        return {}
    if state["stage"] == "conclusion":
        concluded = any(speech.stage == "conclusion" for speech in state["transcript"])
        return {"stage": "vote", "waiting": state["members"] if concluded else []}
    remarks = state["remarks"]
    if speakers(state) and state["round"] < state["rounds"]:
        if not state["round"] or any(each.is_new for each in state["transcript"] if each.round == state["round"]):
            return {"round": state["round"] + 1, "waiting": speakers(state)}
        remarks = [*remarks, f"The council stopped after round {state['round']}, which brought nothing new."]
    return {"stage": "conclusion", "waiting": [] if CHAIR.title in state["absent"] else [CHAIR], "remarks": remarks}


async def speak(services: Services, state: CouncilState) -> CouncilState:
    member = state["waiting"][0]
    announce(f"Round {state['round']} of {state['rounds']}: the {member.title} is speaking…", "thinking")
    tokens = state["speech_tokens"]
    return await _hear(services, state, member, task_of(member, state["round"], tokens), tokens, member.name)


async def conclude(services: Services, state: CouncilState) -> CouncilState:
    announce("Concluding…", "thinking")
    task = task_of(CHAIR, state["round"], CONCLUSION_TOKENS)
    return await _hear(services, state, CHAIR, task, CONCLUSION_TOKENS, "conclusion")


async def vote(services: Services, state: CouncilState) -> CouncilState:
    """The vote is typed. The reason is asked for apart, since a small model's JSON breaks when it runs on."""
    member = state["waiting"][0]
    announce(f"The {member.title} is voting…", "thinking")
    purpose = f"council: {member.name}'s vote"
    try:
        ballot = await put_to(
            services,
            state,
            member,
            fill("council_vote", title=member.title),
            lambda model, prompt: model.decide(prompt, Ballot, purpose=purpose, reply_tokens=_VOTE_TOKENS),
        )
    except (ModelError, SettingsError) as error:
        return without(state, member, error) | {"draft": None}
    voted: CouncilState = {"votes": state["votes"] | {member.title: ballot.vote}, "draft": None}
    if ballot.vote == "agree":
        return voted
    task = fill("council_objection", title=member.title, vote=ballot.vote, words=words_in(OBJECTION_TOKENS))
    return voted | await _hear(services, state, member, task, OBJECTION_TOKENS, f"{member.name}'s objection")


async def _hear(
    services: Services, state: CouncilState, member: Member, task: str, tokens: int, purpose: str
) -> CouncilState:
    try:
        written = await put_to(
            services,
            state,
            member,
            task,
            lambda model, prompt: model.write(prompt, purpose=f"council: {purpose}", reply_tokens=tokens),
        )
    except (ModelError, SettingsError) as error:
        return without(state, member, error) | {"draft": None}
    return {"draft": "" if _PASSED.fullmatch(written.text) else clipped(tidied(written), tokens)}


async def verify(services: Services, state: CouncilState) -> CouncilState:
    """A speech enters the transcript with its marks, so that nobody builds on an invented figure unwarned."""
    member, *waiting = state["waiting"]
    said, text = f"{state['notes']}\n{state['topic']}", state["draft"] or ""
    draft: DraftState = {"draft": text, "evidence": state["evidence"], "today": state["today"], "steps_left": 0}
    checked = (await verify_draft(services, draft, said, frozenset(urls_in(state["topic"])))).get("checked")
    if not checked or not terms(checked.answer.text):
        return {"waiting": waiting}
    if member.name != RESEARCHER or state["stage"] == "vote":
        evidence = "\n".join(passage.text for passage in state["evidence"])
        checked = await asyncio.to_thread(sparing_opinions, checked, text, said, evidence)
    speech = Speech(
        member=member,
        stage=state["stage"],
        round=state["round"],
        answer=checked.answer,
        failures=checked.failures,
        is_new=is_new(checked.answer.text, [each.answer.text for each in state["transcript"]]),
    )
    return {"waiting": waiting, "transcript": [*state["transcript"], speech]}


def is_new(speech: str, earlier: Sequence[str]) -> bool:
    said = set(terms(uncited(speech)))
    return len(said - set(terms(" ".join(earlier)))) > _NEW_SHARE * len(said)
