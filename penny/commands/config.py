"""`/config`: the runtime parameters."""

import re
from itertools import groupby

from core.errors import InputError
from core.parameters import DECLARED, parameter_named
from memory.parameters import ParameterStore
from penny.commands.call import Call, Command

_EQUALS = re.compile(r"^((?:set )?\w+) ?=", re.IGNORECASE)
"""Only right after the name, since a value such as an address may hold one too."""


async def _run(call: Call) -> str:
    store = call.services.memory.parameters
    typed = _EQUALS.sub(r"\1 ", call.text).split()
    verb = typed.pop(0).lower() if typed and typed[0].lower() in ("list", "show", "set", "reset") else None
    if typed[1:] and typed[-1].lower() in ("reset", "default"):
        verb, typed = "reset", typed[:-1]

    match verb, typed:
        case None | "list" | "show", []:
            return _listing(store)
        case None | "show", [name]:
            name = parameter_named(name)
            return f"{_line(store, name)}\n\n{DECLARED[name].description} The default is {DECLARED[name].default}."
        case None | "set", [name, value]:
            await store.set(name := parameter_named(name), value.strip("\"'"))
        case "reset", [name]:
            await store.reset(name := parameter_named(name))
        case _:
            raise InputError("Write /config, /config NAME, /config NAME VALUE or /config reset NAME.")
    return _line(store, name)


def _listing(store: ParameterStore) -> str:
    return "\n\n".join(
        f"**{group}**\n\n" + "\n".join(f"- {_line(store, name)}" for name in names)
        for group, names in groupby(DECLARED, key=lambda name: DECLARED[name].title)
    )


def _line(store: ParameterStore, name: str) -> str:
    return f"`{name}` = {store.current.value(name)} ({store.origin(name)})"


CONFIG = Command(
    "config", "[NAME [VALUE] | reset NAME]", "List, show, set or reset a parameter, with effect at once.", _run
)
