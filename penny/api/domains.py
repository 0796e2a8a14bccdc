"""Which sites she may open in the owner's browser."""

from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from core.domains import MAX_TYPED_CHARS, Permission, Rule, domain_in, spelled
from penny.api.dependencies import ThePenny

router = APIRouter(prefix="/api")


class Wanted(BaseModel):
    domain: Annotated[str, Field(max_length=MAX_TYPED_CHARS)]
    """A name, or the address of any page there."""
    permission: Permission


class Rules(BaseModel):
    domains: list[Rule]
    mode: str
    """`DOMAIN_PERMISSION_MODE`, which decides about all other sites."""


@router.get("/domains")
async def rules(penny: ThePenny) -> Rules:
    services = penny.services
    return Rules(domains=await services.memory.domains.all(), mode=services.parameters.domain_permission_mode)


@router.put("/domains")
async def set_rule(penny: ThePenny, wanted: Wanted) -> Rule:
    """Adds a rule, or changes the one that this domain has."""
    return await penny.services.memory.domains.set(domain_in(wanted.domain), wanted.permission)


@router.delete("/domains/{domain}", status_code=204)
async def remove_rule(penny: ThePenny, domain: str) -> None:
    if not await penny.services.memory.domains.remove(spelled(domain)):
        raise HTTPException(404, "There is no rule for that domain.")
