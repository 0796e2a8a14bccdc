"""Finds every bad setting, where loading them stops at the first kind."""

from collections.abc import Mapping

from pydantic import ValidationError

from core.errors import InputError
from core.parameters import DECLARED, Parameters
from core.settings import Settings, explain


def sift(environment: Mapping[str, str]) -> tuple[Settings, dict[str, str]]:
    """The settings without those that are bad, and what is wrong with each of these. No secret is quoted."""
    values = {name: value for name, value in environment.items() if name.isupper()}
    problems: dict[str, str] = {}
    for name in sorted(values.keys() & DECLARED.keys()):
        try:
            Parameters.parse({name: values[name]})
        except InputError as error:
            problems[name] = str(error)
    while True:
        try:
            return Settings.model_validate(values), problems
        except ValidationError as error:
            first = error.errors()[0]
        place, reason = first["loc"], explain(first["msg"])
        # A rule that spans several settings has no place, and begins with the name of the one that asks too much.
        name = str(place[0]).replace("_MEMBER_", f"_{place[-1]}_") if place else reason.replace("=", " ").split()[0]
        if values.pop(name, None) is None or name == "PENNY_HOME":
            return Settings.load(environment), problems  # Nothing is left to leave out, so this tells the error.
        if place:
            problems[name] = f"{name}: {reason}."
        elif not any(earlier in reason for earlier in problems):
            problems[name] = f"{reason}."
