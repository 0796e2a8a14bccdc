"""Pictures from Ollama's `/api/generate`, or from an OpenAI-style `/images/generations`."""

import asyncio
import io
import json
import re
from base64 import b64decode
from contextlib import suppress
from typing import Any

from core.errors import ModelError
from core.models.endpoint import api_url, host_of
from core.settings import OFF, Settings
from core.settings.making import ImageStyle
from tools.plain import plain_line
from tools.web import Web
from tools.web.door import Fetched, ServiceError

MAX_REPLY_BYTES = 40_000_000
MAX_PIXELS = 25_000_000
FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}

_REASON_CHARS = 300


class _NoSuchRouteError(ModelError):
    """The server may speak the other style."""


def server_of(settings: Settings) -> str | None:
    choices = (settings.llm_image_api_url, settings.llm_api_url, *settings.llm_discovery_urls[:1])
    return next((url for url in choices if url and url != OFF), None)


def drawing_lacks(settings: Settings) -> str | None:
    if settings.llm_image_model and server_of(settings):
        return None
    return "Drawing needs an image model. Set LLM_IMAGE_MODEL to its name, and LLM_IMAGE_API_URL to its server."


class Easel:
    def __init__(self, settings: Settings, web: Web) -> None:
        if lacking := drawing_lacks(settings):
            raise ModelError(lacking)
        self._settings, self._web = settings, web
        self._url = re.sub(r"/(?:api/generate|images/generations)$", "", server_of(settings) or "")
        self.model, self.host = settings.llm_image_model or "", host_of(self._url)
        shared = settings.llm_api_key if self.host == host_of(settings.llm_api_url or "") else None
        key = settings.llm_image_api_key or shared
        self._headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}

    async def draw(self, prompt: str, size: tuple[int, int] | None, suffix: str) -> bytes:
        """A picture in the format of `suffix`."""
        failures = []
        for style in self._styles():
            try:
                drawn = await (self._by_ollama if style == "ollama" else self._by_openai)(prompt, size)
            except _NoSuchRouteError as error:
                failures.append(error)
            else:
                if picture := await asyncio.to_thread(_redrawn, drawn, FORMATS[suffix]):
                    return picture
                raise ModelError(f"{self.host} sent no picture that I can open. Check that {self.model} can draw.")
        raise failures[0]

    def _styles(self) -> list[ImageStyle]:
        if style := self._settings.llm_image_api_style:
            return [style]
        return ["openai", "ollama"] if api_url(self._url) == self._url else ["ollama", "openai"]

    async def _by_ollama(self, prompt: str, size: tuple[int, int] | None) -> bytes:
        body = {"stream": False} | ({"width": size[0], "height": size[1]} if size else {})
        reply = await self._ask(f"{self._url.removesuffix('/v1')}/api/generate", prompt, body)
        return _decoded(self._accepted(reply).get("image"))

    async def _by_openai(self, prompt: str, size: tuple[int, int] | None) -> bytes:
        url = f"{api_url(self._url)}/images/generations"
        body = {"n": 1} | ({"size": f"{size[0]}x{size[1]}"} if size else {})
        reply = await self._ask(url, prompt, body | {"response_format": "b64_json"})
        if reply.status == 400 and b"response_format" in reply.body:  # OpenAI's newer models refuse the field.
            reply = await self._ask(url, prompt, body)
        match self._accepted(reply).get("data"):
            case [{"b64_json": str(encoded)}, *_] if encoded:
                return _decoded(encoded)
            case [{"url": str(address)}, *_]:
                return _decoded(address) if address.startswith("data:") else await self._collect(address)
        return b""

    async def _collect(self, address: str) -> bytes:
        """A reply must not be able to send her, or her key, anywhere else."""
        origin = f"{self._url.partition(':')[0]}://{self.host}/"
        if not address.startswith(origin):
            raise ModelError(
                f"{self.host} answered with a link to another address, which I don't follow. "
                "Use a model that sends the picture itself."
            )
        return (await self._ask(address, "", None)).body

    async def _ask(self, url: str, prompt: str, body: dict[str, Any] | None) -> Fetched:
        try:
            return await self._web.ask(
                url,
                {},
                purpose="image",
                sent=prompt,
                headers=self._headers,
                method="POST" if body else "GET",
                json=body and {"model": self.model, "prompt": prompt, **body},
                seconds=self._settings.llm_image_timeout,
                max_bytes=MAX_REPLY_BYTES,
            )
        except ServiceError as error:
            raise ModelError(f"Drawing failed: {error} See LLM_IMAGE_API_URL and LLM_IMAGE_TIMEOUT.") from None

    def _accepted(self, reply: Fetched) -> dict[str, Any]:
        fields = reply.json_object() or _last_line(reply.body)
        error = fields.get("error")
        if reply.status == 200 and not error:
            return fields
        said = error.get("message") if isinstance(error, dict) else error or fields.get("detail")
        reason = plain_line(self._settings.redact(str(said or "")), _REASON_CHARS).rstrip(".")
        if reply.status in (401, 403):
            raise ModelError(f"{self.host} did not accept the key. Check LLM_IMAGE_API_KEY.")
        if "not currently supported" in reason:
            raise ModelError(
                "This Ollama cannot draw: version 0.32.6 took that out. "
                "Use an earlier one, or point LLM_IMAGE_API_URL at a server with an OpenAI-style images endpoint."
            )
        if reply.status == 404 and "model" in reason.lower():
            raise ModelError(f"{self.host} has no model {self.model}. Install it there, or mend LLM_IMAGE_MODEL.")
        if reply.status in (404, 405) or reason.startswith("Unexpected endpoint"):
            raise _NoSuchRouteError(f"{self.host} has no route for drawing. Check LLM_IMAGE_API_URL.")
        cure = "Try again later." if reply.status == 429 or reply.status >= 500 else "Try other words or another size."
        raise ModelError(f"{self.host} did not draw it: {reason or f'it answered {reply.status}'}. {cure}")


def _last_line(body: bytes) -> dict[str, Any]:
    """Ollama may stream although it was asked not to. The picture, or an error, then comes last."""
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(body.strip().rpartition(b"\n")[2]), dict):
            return fields
    return {}


def _decoded(encoded: object) -> bytes:
    with suppress(ValueError):
        return b64decode(encoded.rpartition(",")[2]) if isinstance(encoded, str) else b""
    return b""


def _redrawn(content: bytes, wanted: str) -> bytes:
    """Empty unless all of it decodes. One that is in the wanted format stays as it came."""
    from PIL import Image

    with (
        suppress(OSError, SyntaxError, ValueError, EOFError, Image.DecompressionBombError),
        Image.open(io.BytesIO(content), formats=list(FORMATS.values())) as image,
    ):
        if image.width * image.height <= MAX_PIXELS:
            pixels = image.convert("RGBA" if image.has_transparency_data and wanted != "JPEG" else "RGB")
            if image.format == wanted:
                return content
            pixels.save(saved := io.BytesIO(), wanted, quality=92)
            return saved.getvalue()
    return b""
