"""Speech to text on this machine. faster-whisper runs in a child, whose end frees the memory and stops the work."""

import asyncio
import json
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from core.errors import InputError, ModelError, TooLargeError
from core.models import hub
from core.records import Ledger
from core.settings import Settings
from tools.plain import one_line

MAX_AUDIO_MINUTES = 10
MAX_WORK_MINUTES = 20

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
        """Raises `InputError` where the recording is at fault, and `ModelError` where the set-up is."""
        if not find_spec("faster_whisper"):
            raise ModelError(_NOT_INSTALLED)
        folder = await asyncio.to_thread(self._own_folder) or await self._downloaded(announce)
        announce("Listening…")
        match await _listen(audio, folder):
            case {"text": str(text)} if re.search(r"\w", text):
                return one_line(text)
            case {"text": _}:
                raise InputError("I heard no words in it. Record it again, closer to the microphone.")
            case {"problem": "audio"}:
                raise InputError("It holds no sound that I can play. Record it again.")
            case {"problem": "length"}:
                raise TooLargeError(f"It is longer than {MAX_AUDIO_MINUTES} minutes. Send it in parts.")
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


async def _listen(audio: bytes, folder: Path) -> object:
    """What the child reports, or None if it died."""
    orders = {"model": str(folder), "bytes": len(audio), "seconds": MAX_AUDIO_MINUTES * 60}
    pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    child = await asyncio.create_subprocess_exec(sys.executable, "-P", _CHILD, stdin=pipe, stdout=pipe, stderr=nowhere)
    assert child.stdin and child.stdout
    try:
        async with asyncio.timeout(MAX_WORK_MINUTES * 60):
            child.stdin.write(json.dumps(orders).encode() + b"\n" + audio)
            return json.loads(await child.stdout.read() or "null")
    except TimeoutError:
        raise ModelError(f"I gave up after {MAX_WORK_MINUTES} minutes. Set WHISPER_MODEL to a smaller one.") from None
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        child.stdin.close()
        await child.wait()
