"""A browser that the owner has paired."""

from pydantic import BaseModel

from core.messages import Time


class Device(BaseModel, frozen=True, from_attributes=True):
    id: int
    name: str
    paired: Time
    last_seen: Time
