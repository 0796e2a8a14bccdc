"""Learns from the pages that were read, and from what the owner said."""

from typing import Literal

from langgraph.graph import END, START, StateGraph

from nodes.history import backlog
from nodes.history.backlog import collect, merge, report
from nodes.history.facts import extract_facts
from nodes.history.opinions import find_topics, judge_valence
from nodes.history.pages import summarise_pages
from nodes.history.state import STORED_TYPES, HistoryState
from nodes.roles import played_by
from nodes.services import Services

__all__ = ["STORED_TYPES", "build", "has_work"]


async def has_work(services: Services) -> bool:
    return await backlog.has_work(services.in_role("history"))


def build(services: Services) -> StateGraph[HistoryState]:
    """Messages go round one at a time, so that each is read in the light of those before it."""
    graph = StateGraph(HistoryState)
    for step in (collect, summarise_pages, find_topics, judge_valence, extract_facts, merge, report):
        graph.add_node(step.__name__, played_by("history", step, services))
    graph.add_edge(START, "collect")
    graph.add_edge("collect", "summarise_pages")
    graph.add_conditional_edges("summarise_pages", has_more)
    graph.add_edge("find_topics", "judge_valence")
    graph.add_edge("judge_valence", "extract_facts")
    graph.add_edge("extract_facts", "merge")
    graph.add_conditional_edges("merge", has_more)
    graph.add_edge("report", END)
    return graph


def has_more(state: HistoryState) -> Literal["find_topics", "report"]:
    return "find_topics" if state["queue"] and not state["problem"] else "report"
