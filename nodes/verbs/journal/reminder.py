"""Not built yet."""

from nodes.services import Services


async def remind_if_due(services: Services) -> None:
    pass
