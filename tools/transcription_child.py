"""Transcribes one recording. Orders and audio come on standard input, and reports go to standard output."""

import io
import json
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

_RATE = 16_000
# FFmpeg also reads playlists, which name other files and addresses.
_CONTAINERS = "aac,aiff,amr,avi,caf,flac,matroska,mov,mp3,ogg,wav"


def _die_with_parent() -> None:
    """The system closes the pipe however the parent ends."""
    os.read(0, 1)
    os._exit(0)


def _samples(audio: BinaryIO, seconds: int) -> Any:
    """None if it is too long. Decoding stops there, since a few megabytes can hold days of silence."""
    import av
    import numpy as np

    resampler = av.AudioResampler("flt", "mono", _RATE)
    pieces, count = [], 0
    options = {"format_whitelist": _CONTAINERS}
    with av.open(audio, "r", container_options=options, metadata_errors="ignore") as container:
        for frame in container.decode(audio=0):
            for piece in resampler.resample(frame):
                pieces.append(piece.to_ndarray().ravel())
                count += piece.samples
            if count > (seconds + 1) * _RATE:
                return None
    return np.concatenate(pieces)


def _reports(audio: BinaryIO, folder: str, seconds: int) -> Iterator[dict[str, object]]:
    """One for each stretch of speech, and a last one that says how it ended."""
    try:
        samples = _samples(audio, seconds)
    except Exception:  # noqa: BLE001 - FFmpeg meets a damaged file with errors of every kind
        yield {"problem": "audio"}
        return
    if samples is None:
        yield {"problem": "length"}
        return

    from faster_whisper import WhisperModel
    from faster_whisper.vad import get_speech_timestamps

    if not get_speech_timestamps(samples):  # Whisper would make up words for the silence.
        yield {"problem": None}
        return
    try:
        model = WhisperModel(folder, device="cpu", compute_type="int8")
    except Exception:  # noqa: BLE001
        yield {"problem": "model"}
        return
    segments, _ = model.transcribe(samples, vad_filter=True, condition_on_previous_text=False)
    for segment in segments:
        yield {"start": segment.start, "text": segment.text, "share": segment.end * _RATE / len(samples)}
    yield {"problem": None}


def main() -> None:
    os.environ["HF_HUB_OFFLINE"] = "1"  # Whatever is downloaded has to pass the ledger.
    orders = json.loads(sys.stdin.buffer.readline())
    sent = io.BytesIO(sys.stdin.buffer.read(orders["bytes"]))
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with os.fdopen(os.dup(1), "w") as parent, Path(orders["path"]).open("rb") if orders["path"] else sent as audio:
        os.dup2(2, 1)
        for report in _reports(audio, orders["model"], orders["seconds"]):
            print(json.dumps(report), file=parent, flush=True)


if __name__ == "__main__":
    main()
