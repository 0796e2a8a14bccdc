"""For background work: tells a model that is down from one that chokes on a single item, and waits an outage out."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Literal, TypeVar

from pydantic import BaseModel

from core.errors import ModelError
from core.models import Model, Prompt
from nodes.prompts import fill

T = TypeVar("T")
S = TypeVar("S", bound=BaseModel)

_LONGEST_PAUSE = timedelta(hours=4)
_MOST_DOUBLINGS = 20


class Probe(BaseModel):
    ready: Literal["yes"]


async def insist(model: Model, ask: Callable[[], Awaitable[T]]) -> T | None:
    """None if the model fails at this twice while it can do something else. `ModelError` if it can do nothing.

    No error says which of the two it is: a timeout, a 500 and rubbish can each be either.
    """
    for _ in range(2):
        try:
            return await ask()
        except ModelError:
            await model.decide(Prompt(fill("learn"), (), fill("learn_probe")), Probe, purpose="probe", reply_tokens=30)
    return None


async def decided(model: Model, asked: Prompt, schema: type[S], purpose: str) -> S | None:
    return await insist(model, lambda: model.decide(asked, schema, purpose=purpose, reply_tokens=400))


def backs_off(outages: int, since_the_last: timedelta, usual_seconds: float) -> bool:
    """Each further outage in a row doubles the wait, or failed tries would take each day's whole budget."""
    seconds = usual_seconds * 2 ** min(outages - 1, _MOST_DOUBLINGS)
    return outages > 0 and 0 <= since_the_last.total_seconds() < min(seconds, _LONGEST_PAUSE.total_seconds())
