"""Text to speech on this machine. Piper runs in a child, whose end frees the memory and stops the work."""

import asyncio
import json
import os
import re
import sys
import textwrap
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from core.errors import InputError, ModelError
from core.models import hub
from core.records import Ledger
from core.settings import Settings
from core.text import sentences
from tools.children import run_in
from tools.making import speech_child
from tools.plain import visible

VOICES = "rhasspy/piper-voices"

_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
_BREATH_CHARS = 400
"""The model's memory grows with the square of a sentence's length."""
_NOT_INSTALLED = (
    "I need Piper to speak. In Penny's folder, run "
    ".venv/bin/pip install --constraint constraints.txt --editable '.[speech]' and then ask again."
)


class Speaker:
    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        if not find_spec("piper"):
            raise ModelError(_NOT_INSTALLED)
        self._settings, self._ledger = settings, ledger

    async def speak(self, passages: Sequence[str], folder: Path, announce: Callable[[str], None]) -> list[Path]:
        """A WAV file in `folder` for each passage."""
        voice = await self._voice(announce)
        announce("Reading it aloud…")
        orders = json.dumps({"voice": str(voice), "passages": [_breaths(passage) for passage in passages]})
        code, _ = await run_in(folder, [sys.executable, "-P", speech_child.__file__], orders.encode() + b"\n")
        if code == speech_child.BAD_VOICE:
            raise ModelError(f"I cannot use the voice {voice.name}. Check PIPER_VOICE, and the .json file beside it.")
        if code == speech_child.NOTHING_TO_SAY:
            raise InputError("There is nothing in it that this voice can say.")
        if code:
            raise ModelError("Piper stopped, perhaps for lack of memory or disk space. Try a shorter text.")
        return [folder / f"{number}.wav" for number in range(len(passages))]

    async def _voice(self, announce: Callable[[str], None]) -> Path:
        name = self._settings.piper_voice
        if not (parts := _NAME.fullmatch(name)):
            return await asyncio.to_thread(_own_voice, name)
        locale, language, speaker, quality = parts.groups()
        model = hub.HubFile(VOICES, f"{language}/{locale}/{speaker}/{quality}/{name}.onnx")
        if not hub.cached(model):
            announce(f"Downloading the voice {name}, once…")
        try:
            config = hub.HubFile(VOICES, f"{model.name}.json")
            await hub.fetch(config, self._settings.hf_endpoint, self._ledger)
            return await hub.fetch(model, self._settings.hf_endpoint, self._ledger)
        except hub.MissingError:
            raise ModelError(f"{VOICES} has no voice {name}. Check PIPER_VOICE.") from None


def _own_voice(given: str) -> Path:
    if not os.path.isfile(path := os.path.expanduser(given)):  # noqa: PTH111, PTH113 (pathlib raises for odd paths)
        raise ModelError(f"PIPER_VOICE is {given}, which is no voice's name and no file. Try en_US-ljspeech-medium.")
    return Path(path).absolute()


def _breaths(passage: str) -> list[str]:
    """Piper would take what stands in double brackets for phonemes."""
    plain = re.sub(r"[\[\]]", " ", visible(passage))
    return [piece for sentence in sentences(plain) for piece in textwrap.wrap(sentence, _BREATH_CHARS)]
