"""Encodes sound and video. ffmpeg is given only names that are made here, and never anyone's words."""

import asyncio
import shutil
import wave
from collections.abc import Sequence
from pathlib import Path

from core.errors import PennyError
from tools.children import run_in
from tools.plain import plain_line

SOUND_CODECS = {".mp3": "libmp3lame", ".m4a": "aac", ".ogg": "libopus"}

_FOR_PHONES = "-c:v libx264 -preset veryfast -tune stillimage -profile:v main -c:a aac -ar 44100 -movflags +faststart"


def has_ffmpeg() -> bool:
    return shutil.which("ffmpeg") is not None


def require_ffmpeg() -> None:
    if not has_ffmpeg():
        raise PennyError("I need ffmpeg for that. Install it with `apt install ffmpeg` or `brew install ffmpeg`.")


async def encode(sound: Path, suffix: str) -> Path:
    """A WAV file in another format, beside it."""
    if suffix == ".wav":
        return sound
    return await _ffmpeg(["-i", sound.name, "-c:a", SOUND_CODECS[suffix], "-b:a", "64k"], sound.with_suffix(suffix))


async def film(frames: Sequence[Path], sounds: Sequence[Path]) -> Path:
    """An MP4 that shows each frame for as long as its sound lasts. All lie in one folder."""
    seconds = await asyncio.to_thread(_write_lists, frames, sounds)
    inputs = f"-f concat -i frames.txt -f concat -i sounds.txt -vf fps=10,format=yuv420p -t {seconds:.2f}"
    return await _ffmpeg(f"{inputs} {_FOR_PHONES}".split(), frames[0].with_name("video.mp4"))


def _write_lists(frames: Sequence[Path], sounds: Sequence[Path]) -> float:
    lengths = [_seconds(sound) for sound in sounds]
    shown = [f"file {frame.name}\nduration {length:.3f}\n" for frame, length in zip(frames, lengths, strict=True)]
    # A duration counts only up to the next entry, so the last frame is listed twice.
    frames[0].with_name("frames.txt").write_text("".join([*shown, shown[-1]]))
    frames[0].with_name("sounds.txt").write_text("".join(f"file {sound.name}\n" for sound in sounds))
    return sum(lengths)


def _seconds(path: Path) -> float:
    with wave.open(str(path)) as sound:
        return float(sound.getnframes() / sound.getframerate())


async def _ffmpeg(arguments: Sequence[str], result: Path) -> Path:
    code, complaint = await run_in(result.parent, ["ffmpeg", "-nostdin", "-v", "error", *arguments, result.name])
    if code:
        raise PennyError(
            f"ffmpeg failed ({plain_line(complaint, 200) or code}). Check the disk, and that it is a full build."
        )
    return result
