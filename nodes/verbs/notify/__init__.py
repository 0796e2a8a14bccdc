"""The notify verb."""

from core.errors import InputError
from nodes.state import Situation
from nodes.verbs.verb import Arguments, Request, Verb
from tools.verbs import Action


class NotifyArguments(Arguments, frozen=True):
    """Not built yet."""


async def _prepare(request: Request, arguments: NotifyArguments) -> Action:
    raise InputError("Not built yet.")


def _heard(text: str, situation: Situation) -> None:
    return None


NOTIFY = Verb("notify", NotifyArguments, _prepare, _heard)
