"""Reads passages aloud into `0.wav`, `1.wav` and so on. Orders come on standard input, and the exit code reports."""

import json
import os
import sys
import threading
import wave
from pathlib import Path

BAD_VOICE = 3
NOTHING_TO_SAY = 4

_PAUSE_SECONDS = 0.25
_CLOSING_PAUSE_SECONDS = 0.6


def _die_with_parent() -> None:
    """The system closes the pipe however the parent ends."""
    os.read(0, 1)
    os._exit(1)


def _speak(model: str, passages: list[list[str]]) -> int:
    from piper import PiperVoice

    try:
        # For these, Piper would download a further model by itself, past the ledger.
        if json.loads(Path(f"{model}.json").read_bytes()).get("phoneme_type") == "pinyin":
            return BAD_VOICE
        voice = PiperVoice.load(model)
    except Exception:  # noqa: BLE001 - A damaged model brings errors of every kind.
        return BAD_VOICE
    rate, spoken = voice.config.sample_rate, 0
    for number, sentences in enumerate(passages):
        with wave.open(f"{number}.wav", "wb") as sound:
            sound.setparams((1, 2, rate, 0, "NONE", ""))
            for sentence in sentences:
                for chunk in voice.synthesize(sentence):
                    sound.writeframes(chunk.audio_int16_bytes + bytes(2 * int(rate * _PAUSE_SECONDS)))
                    spoken += 1
            sound.writeframes(bytes(2 * int(rate * _CLOSING_PAUSE_SECONDS)))
    return 0 if spoken else NOTHING_TO_SAY


if __name__ == "__main__":
    orders = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_die_with_parent, daemon=True).start()
    os._exit(_speak(orders["voice"], orders["passages"]))
