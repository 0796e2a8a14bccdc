import asyncio
import json
import os
import zipfile

import httpx
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from channels.browser.frames import MAX_FRAME_BYTES
from penny import __version__
from tests.daemon import run

ADD_ON = "moz-extension://5f0e7f3c-6d5b-4a0c-9a57-0c1de6a1b001"


@pytest.fixture
async def nobody(modelless):
    async with httpx.AsyncClient(base_url=modelless.api.base_url, verify=False) as client:
        yield client


async def code_from(penny):
    return (await penny.api.post("/api/pairing-codes")).json()["code"]


async def claim(nobody, code):
    return await nobody.post("/api/pair", json={"code": code, "name": "Laptop"})


def socket(penny, token=None, origin=ADD_ON):
    address = f"ws://{penny.api.base_url.netloc.decode()}/ws"
    return connect(address, origin=origin, subprotocols=["penny", *[f"bearer.{token}"] * bool(token)], proxy=None)


async def next_of(opened, kind):
    frame = json.loads(await opened.recv())
    return frame if frame["type"] == kind else await next_of(opened, kind)


async def refusal(opening):
    with pytest.raises(InvalidStatus) as refused:
        await opening
    return refused.value.response.status_code


async def test_a_code_works_once_and_briefly_and_guessing_voids_it(modelless, nobody, home):
    assert (await nobody.post("/api/pairing-codes")).status_code == 401
    code = await code_from(modelless)
    token = (await claim(nobody, f" {code.lower().replace('-', ' ').replace('0', 'o')}\n")).json()["token"]
    assert (await claim(nobody, code)).status_code == 403

    late = await code_from(modelless)
    modelless.clock.advance(minutes=5, seconds=1)
    assert (await claim(nobody, late)).status_code == 403

    guessed = await code_from(modelless)
    assert {(await claim(nobody, guess)).status_code for guess in [*"ABCDE", guessed]} == {403}

    signed = {"Authorization": f"Bearer {token}"}
    listed = await nobody.get("/api/devices", headers=signed)
    assert listed.json()["current"] == 1 and listed.headers["Cache-Control"] == "no-store"
    assert (await nobody.post("/api/export", json={"path": "all.jsonl"}, headers=signed)).status_code == 403
    assert not any(token.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())


async def test_a_socket_needs_a_living_token_and_survives_bad_frames(modelless, nobody):
    token = (await claim(nobody, await code_from(modelless))).json()["token"]
    assert await refusal(socket(modelless)) == 401
    for origin in ("https://example.org", "null", "http://127.0.0.1:1"):
        assert await refusal(socket(modelless, token, origin)) == 403

    async with socket(modelless, token) as steady, socket(modelless, token) as greedy:
        assert (await next_of(steady, "welcome"))["device"]["name"] == "Laptop"
        for frame in ("{", "[" * 100_000, b"\xff", '{"type": ["x"]}', '{"type": "decision", "id": 7}'):
            await steady.send(frame)
            assert (await next_of(steady, "problem"))["text"]
        with pytest.raises(ConnectionClosed):
            await greedy.send("x" * (MAX_FRAME_BYTES + 1))
            await next_of(greedy, "heartbeat")
        modelless.clock.advance(days=20)
        await steady.send('{"type": "heartbeat"}')
        assert await next_of(steady, "heartbeat")
        assert (await modelless.memory.devices.all())[0].last_seen == modelless.clock.now()

        await modelless.say("/remind in 2 hours stretch")
        while "schedules" not in (await next_of(steady, "changed"))["topics"]:
            pass

        await modelless.api.delete("/api/devices/1")
        await steady.wait_closed()
        assert steady.close_code == 4401
    assert await refusal(socket(modelless, token)) == 401


async def test_the_add_ons_socket_can_be_turned_off_while_the_web_app_stays(world, home):
    await world.start(BROWSER_ENABLED="false")
    token, address = (home / "token").read_text(), str(world.api.base_url).rstrip("/")
    assert await refusal(socket(world, token)) == 403
    async with socket(world, token, address) as opened:
        assert await next_of(opened, "welcome")

    async with httpx.AsyncClient(base_url=address, verify=False) as nobody:
        page = await nobody.get("/")
        assert "default-src 'none'" in page.headers["Content-Security-Policy"] and "app/main.js" in page.text
        assert (await nobody.get("/app/main.js")).headers["Content-Type"].startswith("text/javascript")
        assert (await nobody.get("/app/%2e%2e/%2e%2e/pyproject.toml")).status_code == 401
    await world.stop()


def test_the_add_on_is_written_with_her_version(tmp_path):
    assert run("extension").returncode == 0
    with zipfile.ZipFile(tmp_path / "penny.xpi") as archive:
        assert json.loads(archive.read("manifest.json"))["version"] == __version__
        assert "app/main.js" in archive.namelist()
    assert "Cannot write" in run("extension", "--output", "missing/penny.xpi").stderr


async def test_penny_open_signs_a_browser_in_without_waiting_for_it_to_close(modelless, nobody, tmp_path, monkeypatch):
    os.mkfifo(window := tmp_path / "window")  # The browser runs until this is read.
    (browser := tmp_path / "browser").write_text('#!/bin/sh\nexec >/dev/null 2>&1\necho "$1" >window\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))

    assert "Opened" in (await asyncio.to_thread(run, "open")).stdout

    assert (await claim(nobody, window.read_text().partition("/#pair=")[2])).status_code == 201
