"""The research graph."""

from typing import Any

from langgraph.graph import END, START, StateGraph

from nodes.services import Services
from nodes.state import ResearchState

STORED_TYPES: tuple[type, ...] = ()


def build(services: Services) -> StateGraph[Any, None, Any, Any]:
    graph = StateGraph(ResearchState)
    graph.add_edge(START, END)
    return graph
