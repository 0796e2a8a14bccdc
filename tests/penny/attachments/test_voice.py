"""The recording was synthesised with Piper's public-domain LJSpeech voice."""

import asyncio
import io
import os
import subprocess
import sys
import wave
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import psutil
import pytest

from core.errors import InputError, ModelError
from core.evidence import NO_WORDS
from memory.inbox import Waiting
from penny.attachments.intake import with_speech
from tests.standins.chat import File
from tests.standins.hub import Hub
from tools.transcription import Transcriber

HERE = Path(__file__).parent
NOTE = File("", "audio/ogg", (HERE / "remind.ogg").read_bytes(), voice=True)


@pytest.fixture(scope="session")
def whisper():
    """The folder of a real model. A child process does the dialling."""
    made = subprocess.run([sys.executable, "-m", "tests.whisper"], capture_output=True, text=True, cwd=HERE.parents[2])
    if made.returncode:
        give_up = pytest.fail if os.environ.get("PENNY_TEST_REQUIRE_MODELS") else pytest.skip
        give_up(f"no speech model could be made: {made.stderr[-300:]}")
    return Path(made.stdout.strip())


def silence(seconds):
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 4000, 0, "NONE", ""))
        sound.writeframes(bytes(8000 * seconds))
    return file.getvalue()


def listeners():
    return [child for child in psutil.Process().children() if "transcription_child" in " ".join(child.cmdline())]


@pytest.mark.slow
async def test_a_spoken_reminder_is_set_and_the_download_is_in_the_ledger(world, phone, whisper, monkeypatch, home):
    monkeypatch.setenv("HF_HUB_CACHE", str(home.parent / "hub"))
    files = sorted(whisper.iterdir(), key=lambda file: file.stat().st_size)  # The hub hashes them until one matches.
    with Hub({("Systran/faster-whisper-tiny", file.name): file.read_bytes() for file in files}) as hub:
        await phone.connect(WHISPER_MODEL="tiny", HF_ENDPOINT=hub.url)
        reply = await phone.send(file=NOTE)

    assert reply.startswith("🎤 “Remind me in") and "I'll remind you" in reply
    [schedule] = (await world.api.get("/api/schedules")).json()["schedules"]
    assert "move the car" in schedule["task"] and schedule["next_run"].startswith("2026-08-05T11:10")
    assert (await world.history(role="user"))[0]["text"].endswith("to move the car.")
    recipients = await world.memory.ledger.recipients(world.clock.now() - timedelta(days=1))
    assert (hub.host, "download") in [(each.host, each.purpose) for each in recipients]


def test_speech_keeps_a_private_caption_and_never_becomes_a_request_to_forget():
    bare, private = Waiting(1, "run", "signal", "chat", NO_WORDS), Waiting(1, "run", "signal", "private", "/private 📎")

    assert with_speech(private, "I feel ill.") == replace(private, text="/private I feel ill.")
    for message in (bare, private):
        with pytest.raises(InputError, match="Type /forget"):
            with_speech(message, "Forget about the garden party.")


async def test_what_cannot_be_transcribed_says_why(configure, records, tmp_path):
    transcriber = Transcriber(configure(WHISPER_MODEL=tmp_path), records)
    playlist = b"ffconcat version 1.0\nfile remind.ogg\n"
    cases = {"no words": silence(2), "longer than 10 minutes": silence(620), "no sound": playlist}

    tries = (transcriber.transcribe(audio, print) for audio in cases.values())
    for reason, error in zip(cases, await asyncio.gather(*tries, return_exceptions=True), strict=True):
        assert isinstance(error, InputError) and reason in str(error)
    with pytest.raises(ModelError, match="WHISPER_MODEL is smal,"):
        await Transcriber(configure(WHISPER_MODEL="smal"), records).transcribe(silence(1), print)


async def test_a_cancel_ends_the_child(configure, records, tmp_path):
    transcriber = Transcriber(configure(WHISPER_MODEL=tmp_path), records)
    work = asyncio.create_task(transcriber.transcribe(NOTE.data, print))
    while not (work.done() or listeners()):  # noqa: ASYNC110
        await asyncio.sleep(0.01)

    assert work.cancel()
    await asyncio.wait([work])

    assert not listeners()


async def test_without_the_extra_she_says_how_to_install_it(configure, records, monkeypatch):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    with pytest.raises(ModelError, match=r"pip install .*\[voice\]"):
        await Transcriber(configure(), records).transcribe(silence(1), print)
