"""Connected apps, and the owner's answer to those that ask to be."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path, Request
from pydantic import BaseModel, Field

from core.errors import InputError
from memory.apps import App
from penny.api.dependencies import ThePenny
from penny.lending.addresses import destination
from penny.lending.borrower import MAX_NAME_CHARS, SCOPES, Scope, plain_name
from penny.lending.consent import Asking, Consents

router = APIRouter(prefix="/api")


async def _consents(request: Request) -> Consents:
    consents: Consents = request.app.state.consents
    return consents


_Consents = Annotated[Consents, Depends(_consents)]


class Apps(BaseModel):
    apps: list[App]
    scopes: dict[Scope, str] = SCOPES
    """What each allows."""


class NewApp(BaseModel):
    name: Annotated[str, Field(max_length=MAX_NAME_CHARS)]
    scopes: Annotated[list[Scope], Field(min_length=1)]


class Added(BaseModel):
    token: str
    app: App


class Consent(BaseModel):
    id: str
    name: str
    """As the app gave it. Nothing vouches for it."""
    scopes: dict[Scope, str]
    redirect_uri: str
    destination: str


class Waiting(BaseModel):
    consents: list[Consent]


class Answer(BaseModel):
    approve: bool
    scopes: list[Scope] | None = None
    """Without it, all that were asked for."""


class Answered(BaseModel):
    redirect: str
    """Opening it takes the answer to the app."""


@router.get("/apps")
async def apps(penny: ThePenny) -> Apps:
    return Apps(apps=await penny.services.memory.apps.all())


@router.post("/apps", status_code=201)
async def add(penny: ThePenny, new: NewApp) -> Added:
    """A lasting token, for a client without OAuth."""
    if not (name := plain_name(new.name)):
        raise InputError("Give the app a name. Its notes will carry it.")
    tokens = await penny.services.memory.apps.connect(name, [scope for scope in SCOPES if scope in new.scopes])
    return Added(token=tokens.access, app=tokens.app)


@router.delete("/apps/{app_id}", status_code=204)
async def revoke(penny: ThePenny, app_id: Annotated[int, Path(ge=0, lt=2**63)]) -> None:
    """Its tokens stop working. Its notes stay."""
    if not await penny.services.memory.apps.revoke(app_id):
        raise HTTPException(404, "There is no such app. `penny apps` lists them.")


@router.get("/consents")
async def waiting(consents: _Consents) -> Waiting:
    return Waiting(consents=[_shown(*each) for each in consents.waiting().items()])


@router.get("/consents/{consent_id}")
async def consent(consents: _Consents, consent_id: str) -> Consent:
    return _shown(consent_id, _asking(consents, consent_id))


@router.post("/consents/{consent_id}")
async def answer(consents: _Consents, consent_id: str, given: Answer) -> Answered:
    asking = _asking(consents, consent_id)
    scopes = asking.scopes if given.scopes is None else given.scopes
    return Answered(redirect=consents.allow(consent_id, scopes) if given.approve else consents.deny(consent_id))


def _asking(consents: Consents, consent_id: str) -> Asking:
    if not (asking := consents.waiting().get(consent_id)):
        raise HTTPException(404, "That request was answered, or has expired. Start again in the app.")
    return asking


def _shown(consent_id: str, asking: Asking) -> Consent:
    return Consent(
        id=consent_id,
        name=asking.name,
        scopes={scope: SCOPES[scope] for scope in asking.scopes},
        redirect_uri=asking.redirect_uri,
        destination=destination(asking.redirect_uri),
    )
