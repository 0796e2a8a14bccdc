"""From a question to a recommendation and its dissent. `chair` gives the floor to one speaker after another."""

from functools import partial
from typing import Literal

from langgraph.graph import END, START, StateGraph

from nodes.council.convening import convene, plan
from nodes.council.debate import chair, conclude, speak, verify, vote
from nodes.council.report import report
from nodes.council.state import STORED_TYPES, CouncilInput, CouncilState
from nodes.read import read
from nodes.search import search
from nodes.select import select
from nodes.services import Services

__all__ = ["STORED_TYPES", "build"]


def build(services: Services) -> StateGraph[CouncilState, None, CouncilInput, CouncilState]:
    graph = StateGraph(CouncilState, input_schema=CouncilInput)
    for step in (convene, plan, search, read, select, chair, speak, conclude, vote, verify, report):
        graph.add_node(step.__name__, partial(step, services), input_schema=CouncilState)
    graph.add_edge(START, "convene")
    graph.add_edge("convene", "plan")
    graph.add_edge("plan", "search")
    graph.add_edge("search", "read")
    graph.add_edge("read", "select")
    graph.add_conditional_edges("select", has_enough)
    graph.add_conditional_edges("chair", next_up)
    for turn in ("speak", "conclude", "vote"):
        graph.add_edge(turn, "verify")
    graph.add_edge("verify", "chair")
    graph.add_edge("report", END)
    return graph


def has_enough(state: CouncilState) -> Literal["search", "chair"]:
    return "chair" if all(lookup.settled for lookup in state["lookups"]) else "search"


def next_up(state: CouncilState) -> Literal["speak", "conclude", "vote", "report"]:
    if not state["waiting"]:
        return "report"
    if state["stage"] == "debate":
        return "speak"
    return "conclude" if state["stage"] == "conclusion" else "vote"
