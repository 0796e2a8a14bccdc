"""From one message to one reply."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph

from graphs import mail, research
from nodes.act import act, choose
from nodes.answer import answer
from nodes.consult import consult
from nodes.context import context
from nodes.finish import finish
from nodes.plan import look_elsewhere, plan
from nodes.read import read
from nodes.recollect import recollect
from nodes.search import search
from nodes.select import select
from nodes.services import Services
from nodes.state import STORED_TYPES, ChatInput, ChatState
from nodes.verify import verify

__all__ = ["STORED_TYPES", "build"]

Next = Literal["act", "recollect", "consult", "search", "select", "answer", "finish"]


def build(services: Services) -> StateGraph[ChatState, None, ChatInput, ChatState]:
    graph = StateGraph(ChatState, input_schema=ChatInput)
    gathering = (recollect, consult, look_elsewhere, search, read, select)
    for step in (context, plan, choose, *gathering, answer, verify, finish):
        graph.add_node(step.__name__, partial(step, services), input_schema=ChatState)
    graph.add_node("act", partial(act, services, partial(_run_inside, services)), input_schema=ChatState)
    graph.add_edge(START, "context")
    graph.add_edge("context", "plan")
    graph.add_conditional_edges("plan", planned)
    graph.add_conditional_edges("choose", chosen)
    graph.add_edge("act", END)
    graph.add_edge("recollect", "select")
    graph.add_conditional_edges("consult", has_file)
    graph.add_edge("search", "read")
    graph.add_edge("read", "select")
    graph.add_conditional_edges("select", has_enough)
    graph.add_conditional_edges("answer", states_facts)
    graph.add_conditional_edges("verify", needs_repair)
    graph.add_edge("look_elsewhere", "plan")
    graph.add_edge("finish", END)
    return graph


async def _run_inside(services: Services, name: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
    """As a subgraph, on this run's checkpoints."""
    inner: Any = {"research": research, "mail": mail}[name]
    return dict(await inner.build(services).compile().ainvoke(given))


def planned(state: ChatState) -> Literal["choose", Next]:
    return "choose" if state.get("may_be_a_wish") else chosen(state)


def chosen(state: ChatState) -> Next:
    if state.get("wish"):
        return "act"
    if "reckoned" in state:
        return "finish"
    if state["route"] == "memory":
        return "recollect"
    if state["route"] in ("document", "rework"):
        return "consult"
    if state["route"] == "earlier":
        return "select"
    return "search" if state["route"] == "search" else "answer"


def has_file(state: ChatState) -> Literal["answer", "finish"]:
    return "answer" if state["evidence"] else "finish"


def has_enough(state: ChatState) -> Literal["search", "answer", "finish"]:
    """A question about the world never reaches `answer` without evidence."""
    if not all(lookup.settled for lookup in state["lookups"]):
        return "search"
    return "answer" if state["evidence"] else "finish"


def states_facts(state: ChatState) -> Literal["verify", "finish"]:
    if state["route"] == "rework":
        return "finish"
    return "verify" if state.get("evidence") or state["route"] == "sums" else "finish"


def needs_repair(state: ChatState) -> Literal["answer", "look_elsewhere", "finish"]:
    if state["repairing"]:
        return "answer"
    checked = state.get("checked")
    declined = checked is not None and not (checked.passed or checked.failures or state.get("noted"))
    return "look_elsewhere" if state["route"] == "library" and declined else "finish"
