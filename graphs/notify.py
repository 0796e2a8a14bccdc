from langgraph.graph import START, StateGraph
from typing_extensions import TypedDict

from nodes.services import Services

STORED_TYPES: tuple[type, ...] = ()


class State(TypedDict, total=False):
    report: str


async def has_work(services: Services) -> bool:
    return False


def build(services: Services) -> StateGraph[State]:
    graph = StateGraph(State)
    graph.add_node("report", lambda state: {"report": ""})
    graph.add_edge(START, "report")
    return graph
