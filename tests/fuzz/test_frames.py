import asyncio
import json

from hypothesis import given

from tests.fuzz.mutation import spoilt_json
from tests.penny.test_devices import socket

PAGE = {"url": "https://a.example/", "title": "A"}
FRAMES = [
    {"type": "message", "id": "a", "text": "/commands", "reply_to": 1, "selection": PAGE | {"text": "B"}},
    {"type": "message", "id": "b", "text": "/commands", "page": PAGE | {"html": "<p>B"}},
    {"type": "message", "id": "c", "text": "/commands", "files": [{"name": "a.txt", "mime": "a/b", "data": "SGk="}]},
    {"type": "stop", "run_id": "a"},
    {"type": "catch_up", "run_ids": ["a"]},
    {"type": "decision", "id": "a", "approve": True},
    {"type": "tool_use", "enabled": False},
    {"type": "navigation", "id": "a", "number": 1, "url": "https://a.example/"},
    {"type": "visited", "id": "a", "html": "<p>B"} | PAGE,
    {"type": "visit_failed", "id": "a", "failure": "status", "detail": "404"},
]


def spoilt_frames():
    frames = []

    @given(spoilt_json(*FRAMES))
    def collect(frame):
        frames.append(frame)

    collect()
    return frames


async def test_no_spoilt_frame_closes_the_socket_or_meets_a_bug(modelless):
    problems = []
    async with socket(modelless, modelless.api.headers["Authorization"].split()[1]) as opened:
        for frame in await asyncio.to_thread(spoilt_frames):
            await opened.send(json.dumps(frame))
            await opened.send('{"type": "heartbeat"}')
            while (heard := json.loads(await opened.recv()))["type"] != "heartbeat":
                assert "Something broke" not in str(heard), frame
                problems += [heard] * (heard["type"] == "problem")
    assert len(problems) > 30
