"""Her page reader and her claim check, on their own."""

import asyncio
from datetime import date
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field, StringConstraints

from nodes.grounding import Verdict, check
from penny.api.dependencies import ThePenny

router = APIRouter(prefix="/api")


class Address(BaseModel):
    url: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=8000)]


class Read(BaseModel):
    url: str
    title: str
    text: str
    structured: str
    published: date | None
    image: str | None


class Claim(BaseModel):
    claim: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000)]
    evidence: Annotated[str, Field(max_length=2_000_000)]


@router.post("/read")
async def read(penny: ThePenny, address: Address) -> Read:
    return Read.model_validate(await penny.services.reader.read(address.url), from_attributes=True)


@router.post("/verify")
async def verify(claim: Claim) -> Verdict:
    return await asyncio.to_thread(check, claim.claim, claim.evidence)
