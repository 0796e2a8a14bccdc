"""The message itself. Code writes all of it but the thought, which was checked when she had it."""

from uuid import uuid4

from core.markup import aside, escape
from core.messages import Answer, Source
from core.records import current_run
from core.text import shorten
from memory.schema import ThoughtRow
from nodes.notify.outlook import Moment, Stock, take_stock, the_moment
from nodes.notify.rotation import topic_of
from nodes.notify.state import NotifyState
from nodes.services import Services

_QUOTED_CHARS = 160
_AFRESH: NotifyState = {"report": ""}


def why(thought: ThoughtRow) -> str:
    seed = _brief(thought.seed)
    match thought.seed_kind:
        case "like" if seed:
            return f"Because you like {seed}."
        case "question" | "asked" if seed:
            return f"Because you asked about “{seed}”."
        case "private":  # The message joins the conversation, where a turn that searches can see it.
            return "Because of something that you told me."
    return "I came across this while exploring."


def as_answer(thought: ThoughtRow) -> Answer:
    text = f"**{escape(' '.join(thought.title.split()))}**\n\n{thought.text.strip()}\n\n{aside(why(thought))}"
    return Answer(text=text, sources=[Source.model_validate(source) for source in thought.sources])


async def send(services: Services, state: NotifyState) -> NotifyState:
    """Hours may have passed since the step before, so all that code can check is checked again."""
    notices, run_id = services.memory.notices, current_run.get() or uuid4().hex
    if await notices.sent_by(run_id):
        services.memory.outbox.bell.ring()
        return {"report": "The message had been sent before this run was interrupted."}
    moment, stock = await the_moment(services), await take_stock(services)
    if moment.hold or state["heard"] != await notices.last_incoming():
        return _AFRESH
    if state["candidates"]:
        sent = await _share(services, moment, stock, state["candidates"][0], run_id)
    elif moment.check_in_is_due:
        sent = await _check_in(services, moment, run_id)
    else:
        return {"report": f"Nothing was sent: {_for_want_of(stock, state['dropped'])}."}
    services.memory.outbox.bell.ring()
    services.indexes.nudge()
    return {"report": f"Sent {sent} to the {moment.channel} channel."} if sent else _AFRESH


async def _share(services: Services, moment: Moment, stock: Stock, thought_id: int, run_id: str) -> str | None:
    for thought in stock.among([thought_id]):
        if not stock.rotation.rests(topic_of(thought)) and await services.memory.notices.send(
            as_answer(thought),
            channel=moment.channel,
            run_id=run_id,
            thought_id=thought.id,
            rests_on=thought.message_id,
        ):
            return f"“{_brief(thought.title)}”"
    return None


async def _check_in(services: Services, moment: Moment, run_id: str) -> str | None:
    memory = services.memory
    name = (await memory.profile.get()).name
    thread = await memory.notices.open_thread(moment.standing.last_check_in)
    greeting = f"Hello, {escape(name)}." if name else "Hello."
    question = (
        f"A while ago you said: “{escape(_brief(thread.quote))}” How is that going?"
        if thread
        else "It has been a few days. What's new, and is there anything that I should keep an eye on?"
    )
    answer, rests_on = Answer(text=f"{greeting} {question}"), thread.message_id if thread else None
    sent = await memory.notices.send(answer, channel=moment.channel, run_id=run_id, rests_on=rests_on)
    return "a check-in" if sent else None


def _for_want_of(stock: Stock, dropped: list[str]) -> str:
    if dropped:
        return f"no thought was fit to send ({'; '.join(dict.fromkeys(dropped))})"
    return "the thoughts that I have are on topics that are resting" if stock.fit else "I have no unsent thought"


def _brief(text: str) -> str:
    return shorten(" ".join(text.split()), _QUOTED_CHARS)
