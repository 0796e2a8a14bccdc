"""From a seed to a checked thought, or to the reason why there is none."""

from functools import partial
from typing import Literal

from langgraph.graph import END, START, StateGraph

from nodes.read import read
from nodes.roles import played_by
from nodes.select import select
from nodes.services import Services
from nodes.thinking import seeds
from nodes.thinking.keeping import give_up, store
from nodes.thinking.repeats import reject_repeats
from nodes.thinking.research import plan, search, sift
from nodes.thinking.seeds import pick_seed
from nodes.thinking.state import STORED_TYPES, ThinkingInput, ThinkingState
from nodes.thinking.writing import reflect, verify, write

__all__ = ["STORED_TYPES", "build", "has_work"]


async def has_work(services: Services) -> bool:
    return await seeds.has_work(services.in_role("thinking"))


def build(services: Services) -> StateGraph[ThinkingState, None, ThinkingInput, ThinkingState]:
    graph = StateGraph(ThinkingState, input_schema=ThinkingInput)
    for step in (pick_seed, plan, search, sift, read, select, reflect, write, verify, reject_repeats, store, give_up):
        graph.add_node(step.__name__, played_by("thinking", step, services), input_schema=ThinkingState)

    def unless_ended(source: str, target: str) -> None:
        graph.add_conditional_edges(source, partial(onward, target), [target, "give_up"])

    graph.add_edge(START, "pick_seed")
    unless_ended("pick_seed", "plan")
    unless_ended("plan", "search")
    graph.add_edge("search", "sift")
    graph.add_edge("sift", "read")
    graph.add_edge("read", "select")
    graph.add_conditional_edges("select", has_enough)
    unless_ended("reflect", "write")
    unless_ended("write", "verify")
    graph.add_conditional_edges("verify", needs_repair)
    unless_ended("reject_repeats", "store")
    graph.add_edge("store", END)
    graph.add_edge("give_up", END)
    return graph


def onward(target: str, state: ThinkingState) -> str:
    return "give_up" if state["ending"] else target


def has_enough(state: ThinkingState) -> Literal["search", "reflect"]:
    return "reflect" if all(lookup.settled for lookup in state["lookups"]) else "search"


def needs_repair(state: ThinkingState) -> Literal["write", "reject_repeats", "give_up"]:
    if state["ending"]:
        return "give_up"
    return "write" if state["repairing"] else "reject_repeats"
