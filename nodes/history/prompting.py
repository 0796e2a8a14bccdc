"""Every task for the history model opens alike."""

from core.models import Prompt
from nodes.prompts import fill


def prompt(name: str, /, **values: object) -> Prompt:
    return Prompt(fill("learn"), (), fill(name, **values))
