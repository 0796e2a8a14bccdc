"""Runs a graph on a checkpoint thread of its own, from the start or from where it was stopped."""

from collections.abc import Callable
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph

from core.messages import Event


class Runner:
    def __init__(self, graph: CompiledStateGraph[Any, None, Any, Any]) -> None:
        self._graph = graph

    async def run(self, run_id: str, given: Any, emit: Callable[[Event], None]) -> dict[str, Any]:
        """The final state."""
        config: RunnableConfig = {"configurable": {"thread_id": run_id}}
        saved = await self._graph.aget_state(config)
        state: dict[str, Any] = saved.values
        steps = self._graph.astream(
            None if saved.created_at else given,
            config,
            stream_mode=["custom", "values"],
            durability="sync",
            version="v2",
        )
        async for step in steps:
            if step["type"] == "custom":
                emit(step["data"])
            elif step["type"] == "values":
                state = step["data"]
        return state
