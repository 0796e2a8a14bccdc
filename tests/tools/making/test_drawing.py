import base64
import json
from contextlib import aclosing

import pytest

from core.errors import ModelError
from tests.standins.images import ImageServer, png
from tests.standins.server import Response, StandIn
from tools.making.drawing import Easel
from tools.making.saving import save
from tools.web import Web

KEY = "sk-a-secret-key"


def encoded(content):
    return base64.b64encode(content).decode()


@pytest.fixture
async def easel(configure, records):
    async with aclosing(Web(configure(), records)) as web:
        yield lambda server, **settings: Easel(configure(**server.settings | settings), web)


@pytest.mark.parametrize(("style", "model"), [("ollama", "painter"), ("openai", "painter"), ("openai", "gpt-image-1")])
async def test_either_style_is_found_with_or_without_v1(easel, style, model):
    with ImageServer(style, model, KEY) as server:
        for url in (server.url, f"{server.url}/v1"):
            drawing = easel(server, LLM_IMAGE_API_URL=url, LLM_IMAGE_API_KEY=KEY).draw("a fox", (128, 64), ".png")
            assert await drawing == png(128, 64)


async def test_ollamas_faults_are_told(easel):
    progress = json.dumps({"completed": 1, "total": 9, "done": False})
    with ImageServer() as server:
        server.instead = Response(f"{progress}\n{json.dumps({'image': encoded(png())})}\n")
        assert await easel(server).draw("a fox", None, ".png") == png()
        for server.instead, told in (
            (Response.json({"error": "image generation models are not currently supported"}, 400), "0.32.6"),
            (Response(f'{progress}\n{{"error": "out of memory"}}\n'), "out of memory"),
            (Response.json({"done": True, "done_reason": "load"}), "no picture"),
            (Response.json({"image": encoded(b"<svg onload=alert(1)>")}), "no picture"),
            (Response.json({"image": encoded(png()[:200])}), "no picture"),
            (Response("<h1>Bad gateway</h1>", 502), "502"),
        ):
            with pytest.raises(ModelError, match=told):
                await easel(server).draw("a fox", None, ".png")
        with pytest.raises(ModelError, match="has no model other"):
            await easel(server, LLM_IMAGE_MODEL="other").draw("a fox", None, ".png")
        with pytest.raises(ModelError, match="no route"):
            await easel(server, LLM_IMAGE_API_STYLE="OpenAI").draw("a fox", None, ".png")


async def test_links_and_keys_stay_with_their_own_server(easel):
    with ImageServer("openai", key=KEY) as server, StandIn() as other:
        with pytest.raises(ModelError, match="LLM_IMAGE_API_KEY"):
            await easel(server, LLM_API_URL=other.url, LLM_API_KEY=KEY).draw("a fox", None, ".png")
        shared = easel(server, LLM_API_URL=f"{server.url}/v1", LLM_IMAGE_API_URL=None)
        server.instead = Response.json({"data": [{"url": f"{server.url}/made/1.png"}]})
        assert await shared.draw("a fox", None, ".png") == png()
        server.instead = Response.json({"data": [{"url": f"{other.url}/made/1.png"}]})
        with pytest.raises(ModelError, match="don't follow"):
            await shared.draw("a fox", None, ".png")
    assert not other.requests


def test_a_name_that_was_taken_while_she_worked_costs_neither_file(tmp_path):
    (theirs := tmp_path / "fox.png").write_bytes(b"theirs")
    made = save(b"hers", theirs, replace=False)
    assert (theirs.read_bytes(), made.name, made.read()) == (b"theirs", "fox-2.png", b"hers")
