"""Real Piper speaks, real ffmpeg films, and real Whisper listens."""

import io
import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from PIL import Image

from tests.conftest import missing
from tests.penny.attachments.test_voice import whisper  # noqa: F401
from tests.standins.hub import Hub
from tools.making.ffmpeg import has_ffmpeg
from tools.making.speech import VOICES
from tools.transcription import Transcriber

pytestmark = pytest.mark.slow

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
FETCH = f"""
import core
from huggingface_hub import hf_hub_download, try_to_load_from_cache
for file in ({VOICE + ".json"!r}, {VOICE!r}):
    path = try_to_load_from_cache({VOICES!r}, file) or hf_hub_download({VOICES!r}, file)
print(path)
"""


@pytest.fixture(scope="session")
def voice():
    """The path of the default voice. A child process does the dialling."""
    if not (find_spec("piper") and has_ffmpeg()):
        missing("these need ffmpeg and the extra `speech`")
    fetched = subprocess.run([sys.executable, "-c", FETCH], capture_output=True, text=True, timeout=150)
    if fetched.returncode:
        missing("the voice could not be downloaded")
    return Path(fetched.stdout.strip())


def output_of(*command):
    return subprocess.run(command, capture_output=True, check=True).stdout


def frame(video, second):
    grab = ("-ss", str(second), "-i", video, "-frames:v", "1", "-f", "image2pipe", "-c:v", "png", "-")
    return Image.open(io.BytesIO(output_of("ffmpeg", *grab))).convert("L")


async def test_whisper_hears_what_she_reads_aloud(world, voice, whisper, monkeypatch, tmp_path):  # noqa: F811
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    files = {(VOICES, VOICE + end): voice.with_name(voice.name + end).read_bytes() for end in (".json", "")}
    with Hub(files) as hub:
        await world.start(LLM_API_URL="none", HF_ENDPOINT=hub.url, WHISPER_MODEL=whisper)
        try:
            reply = await world.ask("read this aloud: The **train** leaves the station in the morning.")
            [file] = reply["files"]
            sound = (await world.api.get(f"/api/files/{reply['run_id']}/0")).content
            heard = await Transcriber(world.services.settings, world.memory.ledger).transcribe(sound, print)
        finally:
            await world.stop()
    assert file["type"] == "audio/mpeg"
    # The voice differs a little each time, and the smallest Whisper may mishear a word.
    assert sum(word in heard.lower() for word in ("train", "leaves", "station", "morning")) >= 3, heard
    assert "asterisk" not in heard.lower()


async def test_a_video_shows_each_planned_slide_in_a_form_that_phones_play(world, voice):
    await world.start(PIPER_VOICE=voice)
    slide = {"heading": "It's 100%: {x}';", "points": ["The Moon pulls"], "narration": "The moon pulls the sea."}
    world.model.queue({"title": "Tides", "slides": [slide, slide]})
    try:
        reply = await world.ask("make a video about tides")
    finally:
        await world.stop()
    video = reply["files"][0]["path"]
    picture, sound = json.loads(output_of("ffprobe", "-show_streams", "-of", "json", video))["streams"]
    assert (picture["codec_name"], picture["pix_fmt"], sound["codec_name"]) == ("h264", "yuv420p", "aac")
    assert 2 < (seconds := float(sound["duration"])) < 8 and abs(float(picture["duration"]) - seconds) < 0.3
    heading = (100, 120, 1180, 220)
    assert frame(video, 0).crop(heading).getextrema()[0] > 200
    assert frame(video, seconds - 0.5).crop(heading).getextrema()[0] < 80
    assert "my own wording" in reply["text"]
