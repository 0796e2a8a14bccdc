"""How a route gets hold of Penny."""

from typing import Annotated

from fastapi import Depends, Request

from penny.companion import Penny


async def _penny(request: Request) -> Penny:
    penny: Penny = request.app.state.penny
    return penny


ThePenny = Annotated[Penny, Depends(_penny)]
