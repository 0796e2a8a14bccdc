"""From a request about the mailbox to a checked answer, a list, or the wording of a draft."""

from functools import partial
from typing import Literal

from langgraph.graph import END, START, StateGraph

from nodes.mail.finding import list_folders, list_mails, read, search
from nodes.mail.planning import plan
from nodes.mail.state import STORED_TYPES, MailInput, MailState
from nodes.mail.writing import answer, compose, finish, verify
from nodes.select import select
from nodes.services import Services

__all__ = ["STORED_TYPES", "build"]


def build(services: Services) -> StateGraph[MailState, None, MailInput, MailState]:
    graph = StateGraph(MailState, input_schema=MailInput)
    for step in (plan, list_folders, search, list_mails, read, select, answer, verify, finish, compose):
        graph.add_node(step.__name__, partial(step, services), input_schema=MailState)
    graph.add_edge(START, "plan")
    graph.add_conditional_edges("plan", planned)
    graph.add_conditional_edges("search", found, ["list_mails", "read", END])
    graph.add_edge("read", "select")
    graph.add_conditional_edges("select", selected)
    graph.add_edge("answer", "verify")
    graph.add_conditional_edges("verify", needs_repair)
    for last in ("list_folders", "list_mails", "finish", "compose"):
        graph.add_edge(last, END)
    return graph


def planned(state: MailState) -> Literal["list_folders", "compose", "search"]:
    if state["errand"].task == "folders":
        return "list_folders"
    return "compose" if state["errand"].task == "draft" else "search"


def found(state: MailState) -> str:
    if not state.get("mails"):
        return END
    return "list_mails" if state["errand"].task == "list" else "read"


def selected(state: MailState) -> Literal["compose", "answer"]:
    return "compose" if state["errand"].task == "reply" else "answer"


def needs_repair(state: MailState) -> Literal["answer", "finish"]:
    return "answer" if state["repairing"] else "finish"
