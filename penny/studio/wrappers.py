"""Each graph as Studio runs it: inside one node, which does what the queue of turns or the scheduler would.

A Studio thread keeps its state from run to run, and Penny's graphs expect a new one each time. As subgraphs they
get that, and Studio still shows their every step.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, NotRequired, cast, get_args

from langchain_core.runnables import RunnableConfig
from langgraph.channels import EphemeralValue
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from typing_extensions import TypedDict

from core.errors import InputError, PennyError
from core.messages import Answer, checked_text
from core.records import current_run
from memory.inbox import Result, Waiting
from memory.schema import MessageKind
from nodes.services import Services
from nodes.state import Mode
from penny.graphs import GRAPHS

Wrapper = CompiledStateGraph[Any, None, Any, Any]
_CHANNEL = "studio"
_ON_REQUEST = ("research", "mail", "council")
"""They take a topic, and give a reply."""


class Said(TypedDict):
    text: str
    mode: NotRequired[Mode]


class Topic(TypedDict, total=False):
    topic: str


class Nothing(TypedDict):
    pass


class Replied(TypedDict):
    reply: Answer


class Reported(TypedDict):
    report: str


class _State(TypedDict, total=False):
    """An input lasts for one run, so that the next on the thread does not inherit it."""

    text: Annotated[str, EphemeralValue]
    mode: Annotated[Mode, EphemeralValue]
    topic: Annotated[str, EphemeralValue]
    reply: Answer
    report: str


@contextmanager
def told() -> Iterator[None]:
    """The server hides the message of any error that is not one of Python's own."""
    try:
        yield
    except PennyError as error:
        raise ValueError(str(error)) from error


def wrapped(name: str, opened: Services | None) -> Wrapper:
    """Without services it can be drawn, but not run."""
    services = cast(Services, opened)
    inner = GRAPHS[name].build(services).compile(name=name)

    async def turn(state: _State, config: RunnableConfig) -> _State:
        text, mode = state.get("text"), state.get("mode") or "auto"
        with told():
            if not isinstance(text, str) or mode not in get_args(Mode):
                raise InputError('Give {"text": "your message"}, and as "mode" either "search", "private" or nothing.')
            text = services.settings.redact(checked_text(text))
        message = await _received(services, text, "private" if mode == "private" else "chat", config)
        current_run.set(message.run_id)
        end = await inner.ainvoke({"text": text, "mode": mode, "message_id": message.id}, config)
        result = Result(end["reply"], end["outcome"], message.kind, rests_on=end.get("rests_on", ()))
        await services.memory.inbox.answer(message, result)
        services.indexes.nudge()
        return {"reply": end["reply"]}

    async def run(state: _State, config: RunnableConfig) -> _State:
        current_run.set(run_id := await services.memory.runs.open(name))
        with told():
            topic = state.get("topic")
            if name in _ON_REQUEST and not topic:
                raise InputError('Give {"topic": "your question"}.')
            end = await inner.ainvoke({"topic": checked_text(str(topic))} if topic else {}, config)
        await services.memory.runs.close(run_id, "done")
        return {"reply": end["reply"]} if name in _ON_REQUEST else {"report": end["report"]}

    given: type = {"chat": Said, "history": Nothing, "notify": Nothing}.get(name, Topic)
    graph: StateGraph[Any, None, Any, Any] = StateGraph(
        _State, input_schema=given, output_schema=Replied if name in ("chat", *_ON_REQUEST) else Reported
    )
    graph.add_node(name, turn if name == "chat" else run, input_schema=_State)
    graph.add_edge(START, name)
    return graph.compile(name=name)


async def _received(services: Services, text: str, kind: MessageKind, config: RunnableConfig) -> Waiting:
    """Stored like any message, so that follow-ups work. A run that was interrupted finds its own again."""
    inbox, task = services.memory.inbox, config["configurable"]["checkpoint_ns"]
    run_id = await inbox.receive(_CHANNEL, task, text, kind)
    if await inbox.reply(run_id):  # Studio is replaying a step of a finished run.
        run_id = await inbox.receive(_CHANNEL, None, text, kind)
    message = next(each for each in await inbox.waiting() if each.run_id == run_id)
    await inbox.begin(message)
    return message
