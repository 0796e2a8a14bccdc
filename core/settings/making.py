"""The settings of drawing, speech and video."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from core.settings.base import Group
from core.settings.values import Address, Key, Seconds

ImageStyle = Literal["ollama", "openai"]


class MakingSettings(Group):
    llm_image_model: str | None = None
    """Model that draws. Unset: there is no `/draw`."""
    llm_image_api_url: Address | None = None
    """Its server. Default: `LLM_API_URL`, or else the first of `LLM_DISCOVERY_URLS`."""
    llm_image_api_key: Key | None = None
    """Its key. Default: `LLM_API_KEY`, if the server is that of `LLM_API_URL`."""
    llm_image_api_style: Annotated[ImageStyle, BeforeValidator(str.lower)] | None = None
    """`ollama` or `openai`. Unset: whichever the server answers to."""
    llm_image_timeout: Seconds = 600
    """Seconds allowed for one picture."""
    piper_voice: str = "en_US-ljspeech-medium"
    """The voice that reads aloud: a name from `rhasspy/piper-voices`, or the path of an `.onnx` file."""
