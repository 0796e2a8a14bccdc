"""Not built yet."""

from nodes.services import Services


async def send_digest_if_due(services: Services) -> None:
    pass
