"""From a topic to a checked report. `search` and `read` serve all the sub-questions at once."""

from functools import partial
from typing import Literal

from langgraph.graph import END, START, StateGraph

from nodes.read import read
from nodes.research.allotting import allot
from nodes.research.outline import outline
from nodes.research.report import report
from nodes.research.state import STORED_TYPES, ReportInput, ReportState
from nodes.research.writing import sum_up, verify, write
from nodes.search import search
from nodes.select import select
from nodes.services import Services

__all__ = ["STORED_TYPES", "build"]


def build(services: Services) -> StateGraph[ReportState, None, ReportInput, ReportState]:
    graph = StateGraph(ReportState, input_schema=ReportInput)
    for step in (outline, search, read, select, allot, write, verify, sum_up, report):
        graph.add_node(step.__name__, partial(step, services), input_schema=ReportState)
    graph.add_edge(START, "outline")
    graph.add_edge("outline", "search")
    graph.add_edge("search", "read")
    graph.add_edge("read", "select")
    graph.add_conditional_edges("select", has_enough)
    graph.add_conditional_edges("allot", has_more)
    graph.add_edge("write", "verify")
    graph.add_conditional_edges("verify", after_a_check)
    graph.add_conditional_edges("sum_up", has_more)
    graph.add_edge("report", END)
    return graph


def has_enough(state: ReportState) -> Literal["search", "allot"]:
    return "allot" if all(lookup.settled for lookup in state["lookups"]) else "search"


def has_more(state: ReportState) -> Literal["write", "report"]:
    return "write" if state["waiting"] else "report"


def after_a_check(state: ReportState) -> Literal["write", "sum_up", "report"]:
    """A section that needs a repair is still waiting."""
    if state["waiting"]:
        return "write"
    return "report" if state["written"][-1].is_summary else "sum_up"
