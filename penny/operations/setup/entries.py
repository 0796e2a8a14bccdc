"""Lists, sets and unsets settings and parameters alike."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from core.errors import InputError, StorageError, TooLargeError
from core.parameters import DECLARED, Parameters
from penny.operations.setup import names, stored
from penny.operations.setup.configuration import DEFAULT, Configuration

MAX_VALUE_CHARS = 10_000
DATABASE = "database"


@dataclass(frozen=True)
class Entry:
    name: str
    value: str
    origin: str
    kind: str
    help: str


def listing(configuration: Configuration, *, reveal: bool = False) -> tuple[dict[str, Entry], list[str]]:
    """All that can be set and whatever else is saved, and what is wrong with it."""
    problems = configuration.problems()
    try:
        kept = stored.parameters(configuration)
    except StorageError as error:
        kept, problems = {}, [*problems, str(error)]
    values, origins = configuration.values | kept, configuration.origins() | dict.fromkeys(kept, DATABASE)
    entries = {}
    for name in dict.fromkeys([*names.FIELDS, *filter(names.field_of, values), *configuration.saved]):
        value, field = values.get(name) or names.default_of(name), names.field_of(name)
        entries[name] = Entry(
            name,
            value if reveal else names.masked(name, value),
            origins.get(name, DEFAULT),
            "parameter" if name in DECLARED else "setting" if field else "other",
            (field and field.description) or "",
        )
    return entries, problems


def assign(configuration: Configuration, name: str, value: str) -> list[str]:
    """Gives what the owner should be told."""
    if name == "PENNY_HOME":
        raise InputError("PENNY_HOME says where the settings are kept, so set it in the environment or in ./.env.")
    if not (value := value.strip()):
        raise InputError(f"The value is empty. To remove {name}, run: penny config unset {name}")
    if len(value) > MAX_VALUE_CHARS:
        raise TooLargeError(f"A value has at most {MAX_VALUE_CHARS:,} characters.")
    if name in DECLARED:
        value = Parameters.parse({name: value}).value(name)
    done = f"{name} = {names.masked(name, value)}"
    if name in DECLARED and _needs_database(configuration, name):
        if name in configuration.saved:  # A bad value there would keep her from starting.
            configuration.save({name: value})
        stored.send(configuration, "PUT", f"/api/parameters/{name}", {"value": value})
        return [f"{done}, saved in her database. It counts at once."]
    configuration.save({name: value})
    return [f"{done}, saved in {configuration.path}.", *afterwards(configuration, [name])]


def remove(configuration: Configuration, name: str) -> list[str]:
    told = []
    if saved := name in configuration.saved:
        configuration.save({name: None})
        told.append(f"Removed {name} from {configuration.path}.")
    if name in DECLARED and name in stored.parameters(configuration):
        stored.send(configuration, "DELETE", f"/api/parameters/{name}")
        told.append(f"Removed {name} from her database.")
    notes = afterwards(configuration, [name]) if saved else configuration.overridden([name])
    return [*(told or [f"{name} was not saved, so nothing changed."]), *notes]


def afterwards(configuration: Configuration, changed: list[str]) -> list[str]:
    """What may still keep a saved change from counting."""
    restart = [stored.RESTART] if changed and stored.is_running(configuration) else []
    return [*configuration.overridden(changed), *(f"Still bad: {each}" for each in configuration.problems()), *restart]


def outcome(configuration: Configuration, before: Mapping[str, str], answered: Collection[str]) -> list[str]:
    """What `penny init` tells of the names that it set. `before` is what was saved when it began."""
    saved = configuration.saved
    changed = [name for name in answered if saved.get(name) != before.get(name)]
    return [
        f"Saved {', '.join(changed)} in {configuration.path}." if changed else "The settings are as they were.",
        *configuration.overridden(name for name in answered if name not in changed),
        *afterwards(configuration, changed),
    ]


def _needs_database(configuration: Configuration, name: str) -> bool:
    """Otherwise `.env` does as well, and she need not be started for it."""
    return (
        stored.is_running(configuration) or name in configuration.overrides or name in stored.parameters(configuration)
    )
