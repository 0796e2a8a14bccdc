"""Embeddings, from a server or in process. They are a help to keywords, so their failure stops nothing."""

import asyncio
import logging
import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from core.errors import ModelError
from core.models import failures, hub
from core.models.caller import import_client
from core.models.door import Model
from core.models.endpoint import host_of, is_relayed
from core.process import loading_for_good
from core.records import Ledger
from core.settings import OFF, Settings

if TYPE_CHECKING:
    from core.models.encoder import Encoder

MAX_TEXT_CHARS = 2000
DOWNLOAD_WAIT_SECONDS = 3
LOAD_WAIT_SECONDS = 15
SERVER_SECONDS = 10
PAUSE = timedelta(minutes=2)

_SERVER_BATCH = 32
_LOCAL_BATCH = 8
_TOKENIZER = "tokenizer.json"
_WEIGHTS = "onnx/model.onnx"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_log = logging.getLogger(__name__)


class Embedder:
    def __init__(self, settings: Settings, ledger: Ledger, model: Model) -> None:
        self._settings, self._ledger, self._model = settings, ledger, model
        onnx = None if settings.embedding_onnx_model.lower() == OFF else settings.embedding_onnx_model
        self.name: str | None = settings.llm_embedding_model or onnx
        """Vectors of different names cannot be compared."""
        self.problem: str | None = None if self.name else "Embeddings are turned off by EMBEDDING_ONNX_MODEL=none."
        self._failed_at: datetime | None = None
        self._loading: asyncio.Task[Encoder | None] | None = None
        self._wait_until = 0.0

    @property
    def needs_download(self) -> bool:
        name = self.name or ""
        return not self._settings.llm_embedding_model and bool(_HUB_NAME.fullmatch(name)) and not _at_hand(name)

    def try_again(self) -> None:
        """Ends the pause that follows a failure."""
        self._failed_at = None

    async def warm_up(self) -> None:
        """Load the model. A download is begun, and waited for no longer than in `embed`."""
        if self._settings.llm_embedding_model:
            await import_client()
        elif self.name and not self._paused():
            await self._encoder(self.name)

    async def wait_until_loaded(self) -> None:
        """Unlike `warm_up`, this sits out a first download."""
        await self.warm_up()
        if self._loading:
            await asyncio.wait([self._loading])

    async def is_local(self) -> bool:
        """Whether the texts stay on this machine."""
        if not self._settings.llm_embedding_model:
            return True
        try:
            endpoint = await self._model.endpoint_for("embedding")
        except ModelError:
            return False
        return endpoint.local and not is_relayed(endpoint.model)

    async def embed(self, texts: Sequence[str]) -> NDArray[np.float32] | None:
        """One unit vector a text, or `None` when keywords have to serve."""
        if self.name is None or self._paused():
            return None
        if not texts:
            return np.zeros((0, 0), dtype=np.float32)
        # A batch is padded to its longest text.
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        ordered = [self._prepared(texts[index]) for index in order]
        try:
            if self._settings.llm_embedding_model:
                vectors = await self._from_server(ordered)
            elif encoder := await self._encoder(self.name):
                vectors = await self._in_process(encoder, ordered)
            else:
                return None
        except ModelError as error:
            self._fail(error)
            return None
        self.problem = None
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors[np.argsort(order)]

    async def aclose(self) -> None:
        if self._loading:
            self._loading.cancel()
            await asyncio.wait([self._loading])
            self._loading = None

    def _prepared(self, text: str) -> str:
        """Servers refuse an empty text, and one past their window."""
        text = self._settings.redact(text[: 2 * MAX_TEXT_CHARS])[:MAX_TEXT_CHARS]
        return text.encode(errors="replace").decode().strip() or "."

    def _paused(self) -> bool:
        return self._failed_at is not None and self._model.clock.now() - self._failed_at < PAUSE

    def _fail(self, error: ModelError) -> None:
        self.problem, self._failed_at = self._settings.redact(str(error)), self._model.clock.now()
        _log.warning("No embeddings for now; keywords serve. %s", failures.unquoted(error))

    async def _from_server(self, texts: list[str]) -> NDArray[np.float32]:
        endpoint = await self._model.endpoint_for("embedding")
        await import_client()
        from core.models import client

        rows = []
        for batch in _batches(texts, _SERVER_BATCH):
            await self._ledger.record(host_of(endpoint.url), "embedding")
            rows += await client.embed(endpoint, batch, min(SERVER_SECONDS, self._settings.llm_timeout))
        try:
            vectors = np.array(rows, dtype=np.float32)
        except (ValueError, TypeError):
            raise failures.foreign(endpoint) from None
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
            raise failures.foreign(endpoint)
        return vectors

    async def _in_process(self, encoder: "Encoder", texts: list[str]) -> NDArray[np.float32]:
        try:
            return np.vstack([await asyncio.to_thread(encoder.encode, part) for part in _batches(texts, _LOCAL_BATCH)])
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise _unusable(self.name) from error

    async def _encoder(self, name: str) -> "Encoder | None":
        """The wait is counted from the start of the loading, so a long download delays one answer at most."""
        now = asyncio.get_running_loop().time()
        if self._loading is None:
            self._wait_until = now + (LOAD_WAIT_SECONDS if _at_hand(name) else DOWNLOAD_WAIT_SECONDS)
            self._loading = asyncio.create_task(self._load(name))
        loading = self._loading
        if not loading.done():
            await asyncio.wait([loading], timeout=max(self._wait_until - now, 0))
        return loading.result() if loading.done() and not loading.cancelled() else None

    async def _load(self, name: str) -> "Encoder | None":
        try:
            encoder = await asyncio.to_thread(_open, name, *(_at_hand(name) or await self._download(name)))
        except ModelError as error:
            self._fail(error)
            self._loading = None
            return None
        self.problem = None
        return encoder

    async def _download(self, name: str) -> list[Path]:
        if not _HUB_NAME.fullmatch(name):
            raise _unusable(name)
        self.problem = f"{name} is still being downloaded."
        files = [hub.HubFile(name, file) for file in (_TOKENIZER, _WEIGHTS)]
        return [await hub.fetch(file, self._settings.hf_endpoint, self._ledger) for file in files]


def _at_hand(name: str) -> list[Path] | None:
    """The tokenizer and the weights, if they need no download."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return [folder / _TOKENIZER, folder / (_WEIGHTS if (folder / _WEIGHTS).exists() else "model.onnx")]
    tokenizer, weights = (hub.cached(hub.HubFile(name, file)) for file in (_TOKENIZER, _WEIGHTS))
    return [tokenizer, weights] if tokenizer and weights else None


def _open(name: str, tokenizer: Path, weights: Path) -> "Encoder":
    try:
        with loading_for_good():
            from core.models.encoder import Encoder

            return Encoder(tokenizer, weights)
    except Exception as error:  # Neither library has a narrower class for its errors.
        raise _unusable(name) from error


def _unusable(name: str | None) -> ModelError:
    return ModelError(
        f"The embedder {name} cannot be used. Set EMBEDDING_ONNX_MODEL to a Hugging Face name or a folder "
        f"that has an intact {_TOKENIZER} and {_WEIGHTS}."
    )


def _batches(texts: list[str], size: int) -> list[list[str]]:
    return [texts[start : start + size] for start in range(0, len(texts), size)]
