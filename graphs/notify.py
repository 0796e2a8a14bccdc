"""Shares the best unsent thought, if now is a good time. Silence is the default."""

from typing import Literal

from langgraph.graph import START, StateGraph

from nodes.notify.choosing import gate, score, shortlist
from nodes.notify.outlook import has_work
from nodes.notify.recheck import recheck
from nodes.notify.sending import send
from nodes.notify.state import STORED_TYPES, NotifyInput, NotifyState
from nodes.roles import played_by
from nodes.services import Services

__all__ = ["STORED_TYPES", "build", "has_work"]


def build(services: Services) -> StateGraph[NotifyState, None, NotifyInput, NotifyState]:
    """A run that finds at `send` that things have changed begins again, rather than act on an old decision.

    `recheck` reads the owner's messages, so it asks the history model, which sees them anyway.
    """
    graph = StateGraph(NotifyState, input_schema=NotifyInput)
    for step in (gate, shortlist, score, recheck, send):
        graph.add_node(step.__name__, played_by("history", step, services), input_schema=NotifyState)
    graph.add_edge(START, "gate")
    graph.add_conditional_edges("gate", may_speak)
    graph.add_edge("shortlist", "score")
    graph.add_conditional_edges("score", needs_recheck)
    graph.add_conditional_edges("recheck", needs_recheck)
    graph.add_conditional_edges("send", is_outdated)
    return graph


def may_speak(state: NotifyState) -> Literal["shortlist", "__end__"]:
    return "__end__" if state["report"] else "shortlist"


def needs_recheck(state: NotifyState) -> Literal["recheck", "send"]:
    return "recheck" if state["candidates"] and not state["cleared"] else "send"


def is_outdated(state: NotifyState) -> Literal["gate", "__end__"]:
    return "__end__" if state["report"] else "gate"
