"""What a browser sends with a message. No service holds it, so its bytes come along."""

from dataclasses import dataclass, field
from typing import Literal

from core.channels import Attachment

Form = Literal["file", "page", "selection"]

PAGE = "text/x.penny.page"
SELECTION = "text/x.penny.selection"
"""The types of an open page's HTML, and of words selected on one. Both are in UTF-8."""
_FORMS: dict[str, Form] = {PAGE: "page", SELECTION: "selection"}


@dataclass(frozen=True)
class Upload(Attachment):
    """Its `reference` is the web address that it was taken from, if any."""

    content: bytes = field(repr=False)


def form_of(mime: str) -> Form:
    return _FORMS.get(mime, "file")
