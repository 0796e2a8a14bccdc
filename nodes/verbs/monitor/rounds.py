"""Not built yet."""

from nodes.services import Services


async def check_due_watches(services: Services) -> None:
    pass
