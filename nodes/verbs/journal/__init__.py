"""The journal verb."""

from core.errors import InputError
from nodes.state import Situation
from nodes.verbs.verb import Arguments, Request, Verb
from tools.verbs import Action


class JournalArguments(Arguments, frozen=True):
    """Not built yet."""


async def _prepare(request: Request, arguments: JournalArguments) -> Action:
    raise InputError("Not built yet.")


def _heard(text: str, situation: Situation) -> None:
    return None


JOURNAL = Verb("journal", JournalArguments, _prepare, _heard)
