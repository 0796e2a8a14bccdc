"""What a speaker is shown: the question, the sources and the whole transcript, and then their own task."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from core.errors import ModelError
from core.evidence import Page
from core.models import Model, Prompt, count_tokens
from nodes.bibliography import Bibliography
from nodes.council.allowance import CONCLUSION_TOKENS, LONGEST_SPEECH, words_in
from nodes.council.members import Member
from nodes.council.state import CHAIR, CouncilState
from nodes.personas import persona
from nodes.prompts import fill
from nodes.prompts.parts import numbered, tagged_sources
from nodes.services import Services
from nodes.state import Passage
from nodes.verify import as_source

R = TypeVar("R")

PASS = "PASS"
_REPLY_TOKENS = max(CONCLUSION_TOKENS, LONGEST_SPEECH)
_SECOND_TRY_TOKENS = 20
"""The door adds a reminder to the task."""
_NO_SOURCES = "There are no sources, so reason from the question alone, and state no facts about the world."
_FIRST_TURN = "Give your view, and answer those who spoke before you."
_LATER_TURN = f"Answer the others, and repeat nothing. If you have nothing new to say, write only {PASS}."


def model_of(services: Services, member: Member) -> Model:
    return services.model if member == CHAIR else services.model.for_role(member.name, member.model, member.url)


def task_of(member: Member, round_: int, tokens: int) -> str:
    if member == CHAIR:
        return fill("council_conclusion", words=words_in(CONCLUSION_TOKENS))
    turn = _FIRST_TURN if round_ == 1 else _LATER_TURN
    return fill("council_speech", title=member.title, brief=member.brief, turn=turn, words=words_in(tokens))


async def room_for(services: Services, state: CouncilState, member: Member) -> int:
    """What is left for sources and speeches in this member's longest prompt."""
    task = _task(state, [], {}, task_of(member, 2, LONGEST_SPEECH))
    return await _room(services, member) - count_tokens(task)


async def put_to(
    services: Services, state: CouncilState, member: Member, task: str, ask: Callable[[Model, Prompt], Awaitable[R]]
) -> R:
    """A server may own up to a smaller window only when it overflows. What it then heard in part is asked again."""
    model = model_of(services, member)
    prompt = await _prompt(services, state, member, task)
    said = await ask(model, prompt)
    refitted = await _prompt(services, state, member, task)
    return said if refitted == prompt else await ask(model, refitted)


async def _prompt(services: Services, state: CouncilState, member: Member, task: str) -> Prompt:
    """Where a window has shrunk since it was shared out, the weakest passages go, and never a speech."""
    evidence, room = state["evidence"], await _room(services, member)
    pages = await services.memory.pages.get(passage.page_id for passage in evidence)
    for kept in range(len(evidence), -1, -1):
        if count_tokens(whole := _task(state, evidence[:kept], pages, task)) <= room:
            return Prompt(_system(services, member), (), whole)
    raise ModelError("Its window is too small for the whole transcript. Give it a larger one, or ask for fewer rounds.")


def _system(services: Services, member: Member) -> str:
    """The members share theirs, so that a server which several of them use reads the transcript once."""
    return persona(services) if member == CHAIR else fill("council_member")


async def _room(services: Services, member: Member) -> int:
    bare = Prompt(_system(services, member), (), "")
    return await model_of(services, member).room(bare, _REPLY_TOKENS) - _SECOND_TRY_TOKENS


def _task(state: CouncilState, evidence: Sequence[Passage], pages: Mapping[int, Page], task: str) -> str:
    cited = Bibliography()
    for number, page_id in numbered(state.get("evidence", [])).items():
        if page := pages.get(page_id):
            cited.sources[page.url] = as_source(number, page, [])
    speeches = [
        f'<speech by="{speech.member.title}">\n{cited.renumbered(speech.answer).replace("<", "‹")}\n</speech>'
        for speech in state["transcript"]
        if speech.stage != "vote"
    ]
    return fill(
        "council_floor",
        today=f"{state['today']:%d %B %Y}",
        topic=state["topic"],
        notes=state["notes"],
        sources=tagged_sources(evidence, pages) or _NO_SOURCES,
        transcript="\n".join(speeches),
        task=task,
    )
