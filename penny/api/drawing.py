"""Draws a reply for `penny ask`, which would take longer to load the libraries than she takes to use them."""

from io import StringIO
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from core.messages import Answer

router = APIRouter(prefix="/api", include_in_schema=False)

_Cells = Annotated[int, Field(ge=1, le=10_000)]


class Drawing(BaseModel):
    answer: Answer
    is_terminal: bool
    size: tuple[_Cells, _Cells]
    environment: dict[str, str]
    """The variables that tell what the terminal can show."""


@router.post("/drawing")
def draw(drawing: Drawing) -> str:
    from channels.terminal.screen import Screen

    drawn, (width, height) = StringIO(), drawing.size
    screen = Screen(
        file=drawn, force_terminal=drawing.is_terminal or None, width=width, height=height, _environ=drawing.environment
    )
    screen.show(drawing.answer)
    return drawn.getvalue()
