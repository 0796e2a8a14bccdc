"""Runs a graph's steps on a role's model."""

from collections.abc import Awaitable, Callable
from typing import Any

from nodes.services import Services


def played_by(role: str, step: Callable[[Services, Any], Awaitable[Any]], services: Services) -> Callable[..., Any]:
    """The step as a node. `services` is left alone until it runs, since a graph can be drawn without any."""

    async def node(state: Any) -> Any:
        return await step(services.in_role(role), state)

    return node
