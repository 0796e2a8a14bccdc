"""Tells a model that is down from one that chokes on a single item."""

from collections.abc import Awaitable, Callable
from typing import Literal, TypeVar

from pydantic import BaseModel

from core.errors import ModelError
from core.models import Model, Prompt
from nodes.prompts import fill

T = TypeVar("T")
S = TypeVar("S", bound=BaseModel)


class Probe(BaseModel):
    ready: Literal["yes"]


def prompt(name: str, /, **values: object) -> Prompt:
    return Prompt(fill("learn"), (), fill(name, **values))


async def insist(model: Model, ask: Callable[[], Awaitable[T]]) -> T | None:
    """None if the model fails at this twice while it can do something else. `ModelError` if it can do nothing.

    No error says which of the two it is: a timeout, a 500 and rubbish can each be either.
    """
    for _ in range(2):
        try:
            return await ask()
        except ModelError:
            await model.decide(prompt("learn_probe"), Probe, purpose="probe", reply_tokens=30)
    return None


async def decided(model: Model, asked: Prompt, schema: type[S], purpose: str) -> S | None:
    return await insist(model, lambda: model.decide(asked, schema, purpose=purpose, reply_tokens=400))
