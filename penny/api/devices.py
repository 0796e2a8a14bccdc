"""Pairing, and the browsers that are paired."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Request
from pydantic import AfterValidator, BaseModel, Field

from core.devices import Device
from core.markup import printable
from core.messages import Time
from penny.api.dependencies import ThePenny

router = APIRouter(prefix="/api")

_GONE = "There is no such device. `penny devices` lists them."


def _one_line(name: str) -> str:
    if not (name := " ".join(printable(name).split())):
        raise ValueError("it should not be blank")
    return name


_Id = Annotated[int, Path(ge=0, lt=2**63)]


class Named(BaseModel):
    name: Annotated[str, Field(max_length=60), AfterValidator(_one_line)]


class Claim(Named):
    code: Annotated[str, Field(max_length=40)]


class Code(BaseModel):
    code: str
    expires: Time


class Paired(BaseModel):
    token: str
    device: Device


class Devices(BaseModel):
    devices: list[Device]
    current: int | None
    """The one that is asking."""


@router.post("/pairing-codes", status_code=201)
async def offer(penny: ThePenny) -> Code:
    code, expires = penny.pairing.offer()
    return Code(code=code, expires=expires)


@router.post("/pair", status_code=201)
async def pair(penny: ThePenny, claim: Claim) -> Paired:
    """It needs no token: the code is the check."""
    if not penny.pairing.redeem(claim.code):
        raise HTTPException(403, "That code is wrong, used or expired. Run `penny pair` for a new one.")
    device, token = await penny.services.memory.devices.add(claim.name)
    return Paired(token=token, device=device)


@router.get("/devices")
async def devices(penny: ThePenny, request: Request) -> Devices:
    asking: Device | None = request.state.device
    return Devices(devices=await penny.services.memory.devices.all(), current=asking.id if asking else None)


@router.put("/devices/{device_id}", status_code=204)
async def rename(penny: ThePenny, device_id: _Id, named: Named) -> None:
    if not await penny.services.memory.devices.rename(device_id, named.name):
        raise HTTPException(404, _GONE)


@router.delete("/devices/{device_id}", status_code=204)
async def revoke(penny: ThePenny, device_id: _Id) -> None:
    """Its token stops working, and its sockets are closed."""
    if not await penny.services.memory.devices.revoke(device_id):
        raise HTTPException(404, _GONE)
