"""Runs a graph on a checkpoint thread of its own, from the start or from where it was stopped."""

import logging
import time
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START
from langgraph.graph.state import CompiledStateGraph

from core.errors import StorageError
from core.messages import Event
from memory.runs import Runs, Step
from nodes.verbs.verb import RunGraph

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, make: Callable[[], CompiledStateGraph[Any, None, Any, Any]], runs: Runs) -> None:
        """`runs` is where the steps are noted."""
        self._make = make
        self._runs = runs

    @cached_property
    def _graph(self) -> CompiledStateGraph[Any, None, Any, Any]:
        """Made when first needed, since a brief command runs one graph at most."""
        return self._make()

    async def run(self, run_id: str, given: Any, emit: Callable[[Event], None]) -> dict[str, Any]:
        """The final state."""
        config: RunnableConfig = {"configurable": {"thread_id": run_id}}
        saved = await self._graph.aget_state(config)
        state: dict[str, Any] = saved.values
        earlier = await self._steps_done(config) if saved.created_at else []
        watch = _Stopwatch()
        parts = self._graph.astream(
            None if saved.created_at else given,
            config,
            stream_mode=["custom", "values", "tasks"],
            subgraphs=True,
            durability="sync",
            version="v2",
        )
        try:
            async for part in parts:
                if part["type"] == "custom":
                    emit(part["data"])
                elif part["ns"]:  # Of a subgraph, only its progress matters here.
                    continue
                elif part["type"] == "values":
                    state = part["data"]
                elif part["type"] == "tasks":
                    watch.see(part["data"])
        finally:
            await self._note(run_id, earlier, watch.steps())
        return state

    async def _steps_done(self, config: RunnableConfig) -> list[str]:
        _, *passed = [checkpoint async for checkpoint in self._graph.aget_state_history(config)]
        return [task.name for checkpoint in reversed(passed) for task in checkpoint.tasks if task.name != START]

    async def _note(self, run_id: str, earlier: list[str], steps: list[Step]) -> None:
        """One write for all the steps, since each write waits for the disk. Its failure must not cost the answer."""
        try:
            await self._runs.add_steps(run_id, earlier, steps)
        except StorageError as error:
            log.error("The steps of run %s could not be noted: %s", run_id, error)


def running_in(graphs: Mapping[str, Runner], run_id: str, emit: Callable[[Event], None]) -> RunGraph:
    """For a verb that is called outside any graph."""
    return lambda name, given: graphs[name].run(run_id, given, emit)


class _Stopwatch:
    def __init__(self) -> None:
        self._ended: list[Step] = []
        self._begun: dict[str, float] = {}

    def see(self, task: Mapping[str, Any]) -> None:
        """LangGraph tells of a task twice: with its input, and then with its result."""
        name = task["name"]
        if "input" in task:
            self._begun[name] = time.monotonic()
        elif name in self._begun:
            self._ended.append(Step(name, _since(self._begun.pop(name)), finished=not task["error"]))

    def steps(self) -> list[Step]:
        return [*self._ended, *(Step(name, _since(start), finished=False) for name, start in self._begun.items())]


def _since(start: float) -> float:
    return round(time.monotonic() - start, 4)
