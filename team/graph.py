"""One cycle: each agent that is due does its most urgent job."""

from functools import partial
from typing import Literal

from langgraph.graph import START, StateGraph

from team.steps import Cycle, Office, look, survey, work


def build(office: Office) -> StateGraph[Cycle]:
    """There are no checkpoints: GitHub holds the state, and a new cycle works out what a broken one left undone."""
    graph = StateGraph(Cycle)
    for step in (survey, look, work):
        graph.add_node(step.__name__, partial(step, office), input_schema=Cycle)
    graph.add_edge(START, "survey")
    graph.add_conditional_edges("survey", what_next)
    graph.add_conditional_edges("look", what_next)
    graph.add_conditional_edges("work", anyone_left)
    return graph


def what_next(state: Cycle) -> Literal["look", "work", "__end__"]:
    return "work" if state["found"] else "look" if state["due"] else "__end__"


def anyone_left(state: Cycle) -> Literal["survey", "__end__"]:
    """A job takes minutes, so GitHub is read afresh after it."""
    return "survey" if state["due"] else "__end__"
