"""The profile and the runtime parameters. Keys and other settings of `.env` are never served."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from core.parameters import DECLARED, Parameters, parameter_named
from memory.profile import Profile
from nodes.services import Services
from penny.api.dependencies import ThePenny
from penny.commands.profile import from_fields

router = APIRouter(prefix="/api")

_SCHEMAS = Parameters.model_json_schema()["properties"]
_DEFAULTS = Parameters()
_Line = Annotated[str, Field(max_length=200)]


class Introduction(BaseModel):
    name: _Line
    location: _Line
    zone: _Line = ""
    """Left out, it is found from the location."""


class Parameter(BaseModel):
    name: str
    group: str
    help: str
    type: Literal["boolean", "integer", "number", "string"]
    choices: list[str]
    value: str
    default: str
    unset: str
    """What a reset goes back to: the environment's value, else the default."""
    origin: str


class Listing(BaseModel):
    parameters: list[Parameter]


class Value(BaseModel, coerce_numbers_to_str=True):
    value: Annotated[str, Field(max_length=4000)] | bool


@router.get("/profile")
async def profile(penny: ThePenny) -> Profile:
    return await penny.services.memory.profile.get()


@router.put("/profile")
async def introduce(penny: ThePenny, given: Introduction) -> Profile:
    services, memory = penny.services, penny.services.memory
    new = await from_fields(*map(services.settings.redact, (given.name, given.location, given.zone)))
    await memory.profile.save(new)
    penny.turns.take_up_question()
    # Repeats move with the owner.
    await memory.schedules.all(services.local_time(new))
    return new


@router.get("/parameters")
async def listing(penny: ThePenny) -> Listing:
    return Listing(parameters=[_shown(penny.services, name) for name in DECLARED])


@router.put("/parameters/{name}")
async def change(penny: ThePenny, name: str, given: Value) -> Parameter:
    await penny.services.memory.parameters.set(name := parameter_named(name), str(given.value).strip())
    return _shown(penny.services, name)


@router.delete("/parameters/{name}")
async def reset(penny: ThePenny, name: str) -> Parameter:
    await penny.services.memory.parameters.reset(name := parameter_named(name))
    return _shown(penny.services, name)


def _shown(services: Services, name: str) -> Parameter:
    store, schema, redact = services.memory.parameters, _SCHEMAS[name], services.settings.redact
    return Parameter(
        name=name,
        group=schema["title"],
        help=schema["description"],
        type=schema["type"],
        choices=schema.get("enum", []),
        value=redact(store.current.value(name)),
        default=_DEFAULTS.value(name),
        unset=redact(store.unset.value(name)),
        origin=store.origin(name),
    )
