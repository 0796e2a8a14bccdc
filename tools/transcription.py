"""Speech to text on this machine. faster-whisper runs in a child, whose end frees the memory and stops the work."""

import asyncio
import json
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from subprocess import DEVNULL, PIPE

from core.errors import InputError, ModelError, TooLargeError
from core.models import hub
from core.records import Ledger
from core.settings import Settings
from tools.children import working
from tools.plain import one_line

MAX_AUDIO_MINUTES = 10
WORK_PER_MINUTE = 2
"""Minutes that the work may take, for each that a recording may last."""

_CHILD = Path(__file__).with_name("transcription_child.py")
_SIZE = re.compile(r"(distil-)?((?:tiny|base|small|medium)(?:\.en)?|large-v[123])")
_TURBO = "mobiuslabsgmbh/faster-whisper-large-v3-turbo"
_NICKNAMES = {"large": "large-v3", "turbo": _TURBO, "large-v3-turbo": _TURBO}
_WEIGHTS = "model.bin"
_NOT_INSTALLED = (
    "I need faster-whisper to listen to that. In Penny's folder, run "
    ".venv/bin/pip install --constraint constraints.txt --editable '.[voice]' and then send it again."
)


def repository_of(name: str) -> str:
    name = _NICKNAMES.get(name.lower(), name)
    if size := _SIZE.fullmatch(name.lower()):
        return f"Systran/faster-{size[1] or ''}whisper-{size[2]}"
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        return name
    raise ModelError(f"WHISPER_MODEL is {name}, which is no size, Hugging Face name or folder. Try small.")


class Transcriber:
    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self._settings, self._ledger = settings, ledger

    async def transcribe(self, audio: bytes, announce: Callable[[str], None]) -> str:
        return " ".join(text for _, text in await self.segments(audio, announce, MAX_AUDIO_MINUTES))

    async def segments(
        self, audio: bytes | Path, announce: Callable[[str], None], minutes: int
    ) -> list[tuple[float, str]]:
        """What is said, each with its second.

        Raises `InputError` where the recording is at fault, and `ModelError` where the set-up is.
        """
        if not find_spec("faster_whisper"):
            raise ModelError(_NOT_INSTALLED)
        folder = await asyncio.to_thread(self._own_folder) or await self._downloaded(announce)
        announce("Listening…")
        said, ending = await _listen(audio, folder, minutes, announce)
        match ending:
            case {"problem": None} if any(re.search(r"\w", text) for _, text in said):
                return said
            case {"problem": None}:
                raise InputError("I heard no words in it. Record it again, closer to the microphone.")
            case {"problem": "audio"}:
                raise InputError("It holds no sound that I can play. Record it again.")
            case {"problem": "length"}:
                raise TooLargeError(f"It is longer than {minutes} minutes. Send it in parts.")
            case {"problem": "model"}:
                raise ModelError(f"{folder} holds no model that faster-whisper can load. Check WHISPER_MODEL.")
        raise ModelError("The transcriber stopped, perhaps for lack of memory. Set WHISPER_MODEL to a smaller one.")

    def _own_folder(self) -> Path | None:
        with suppress(OSError, RuntimeError):
            if (folder := Path(self._settings.whisper_model).expanduser()).is_dir():
                return folder
        return None

    async def _downloaded(self, announce: Callable[[str], None]) -> Path:
        """The weights come last, so that where they are, the rest is too."""
        repository = repository_of(self._settings.whisper_model)

        async def fetch(name: str) -> Path:
            return await hub.fetch(hub.HubFile(repository, name), self._settings.hf_endpoint, self._ledger)

        if not hub.cached(hub.HubFile(repository, _WEIGHTS)):
            announce(f"Downloading {repository}, once…")
            for name in ("config.json", "tokenizer.json"):
                await fetch(name)
            for name in ("vocabulary.txt", "vocabulary.json", "preprocessor_config.json"):
                with suppress(hub.MissingError):  # Each model has only some of these.
                    await fetch(name)
        return (await fetch(_WEIGHTS)).parent


async def _listen(
    audio: bytes | Path, folder: Path, minutes: int, announce: Callable[[str], None]
) -> tuple[list[tuple[float, str]], object]:
    """What was said, and the child's last report, which is None if it died."""
    sent, path = (b"", str(audio)) if isinstance(audio, Path) else (audio, "")
    orders = {"model": str(folder), "bytes": len(sent), "path": path, "seconds": minutes * 60}
    said: list[tuple[float, str]] = []
    patience = minutes * WORK_PER_MINUTE
    command, given = [sys.executable, "-P", str(_CHILD)], json.dumps(orders).encode() + b"\n" + sent
    try:
        async with working(command, given, patience, stdout=PIPE, stderr=DEVNULL) as child:
            assert child.stdout
            async for line in child.stdout:
                if "problem" in (report := json.loads(line)):
                    return said, report
                if text := one_line(report["text"]):
                    said.append((report["start"], text))
                if report["start"] >= 60:
                    announce(f"Listening… {min(report['share'], 1):.0%}")
            return said, None
    except TimeoutError:
        raise ModelError(f"I gave up after {patience} minutes. Set WHISPER_MODEL to a smaller one.") from None
