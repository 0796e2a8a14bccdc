import asyncio
import json
from contextlib import AsyncExitStack

import pytest
from starlette.websockets import WebSocket

from channels.browser.session import Session
from channels.browser.tabs import MAX_NAVIGATIONS, MAX_TABS, Tabs
from core.errors import FetchError, RefusedError

URL = "https://club.example/berths"


class AddOn:
    """The far end of a socket."""

    def __init__(self):
        self.said, self.heard = asyncio.Queue(), asyncio.Queue()
        self.said.put_nowait({"type": "websocket.connect"})

    async def attend(self, tabs):
        socket = WebSocket({"type": "websocket"}, self.said.get, self.heard.put)
        await socket.accept()
        await self.heard.get()
        session = Session(socket, None)
        async with tabs.attend(session):
            await session.run()

    async def say(self, kind, **fields):
        """Returns once it has been handled."""
        for frame in ({"type": kind, **fields}, {"type": "heartbeat"}):
            self.said.put_nowait({"type": "websocket.receive", "text": json.dumps(frame)})
        while not self.said.empty():  # noqa: ASYNC110 - The session gives no other sign.
            await asyncio.sleep(0)

    async def hear(self, kind):
        async with asyncio.timeout(5):
            while (frame := json.loads((await self.heard.get()).get("text", "{}"))).get("type") != kind:
                pass
        return frame


@pytest.fixture
async def connect():
    async with AsyncExitStack() as stack:

        async def connected(tabs, enabled=True):
            add_on = AddOn()
            stack.callback(asyncio.create_task(add_on.attend(tabs)).cancel)
            await add_on.say("tool_use", enabled=enabled)
            return add_on

        yield connected


async def gate(url):
    if "denied" in url:
        raise RefusedError("Not there.")


async def begun(tabs, add_on, gate=gate):
    visiting = asyncio.create_task(tabs.visit(URL, gate))
    return visiting, (await add_on.hear("visit"))["id"]


async def test_the_willing_browser_heard_last_is_asked_and_no_other_may_answer(connect):
    tabs = Tabs()
    with pytest.raises(FetchError, match="tool use on"):
        await tabs.visit(URL, gate)
    desktop, laptop = await connect(tabs), await connect(tabs)
    await desktop.say("heartbeat")
    await connect(tabs, enabled=False)

    visiting, visit = await begun(tabs, desktop)
    await laptop.say("visited", id=visit, url=URL, title="Wrong", html="")
    await desktop.say("visited", id=visit, url=URL, title="Berths", html="<p>41")

    assert (await visiting).title == "Berths"
    for url in ("file:///etc/hosts", "https://denied.example/"):
        with pytest.raises(RefusedError):
            await tabs.visit(url, gate)


async def test_time_at_the_gate_is_free_and_a_silent_browser_is_given_up(connect):
    tabs, asked = Tabs(seconds=0.1), []
    add_on = await connect(tabs)

    async def pondering(url):
        asked.append(url)
        await asyncio.sleep(0.15 * (url != URL))

    visiting, visit = await begun(tabs, add_on, pondering)
    for number, url in enumerate((URL, "https://other.example/")):
        await add_on.say("navigation", id=visit, number=number, url=url)
        assert (await add_on.hear("proceed"))["number"] == number

    with pytest.raises(FetchError, match="did not finish"):
        await visiting
    assert asked == [URL, "https://other.example/"] and (await add_on.hear("leave"))["id"] == visit


@pytest.mark.parametrize(
    ("kind", "fields", "times", "why"),
    [
        ("navigation", {"number": 0, "url": "https://denied.example/"}, 1, "Not there"),
        ("navigation", {"number": 0, "url": URL}, MAX_NAVIGATIONS + 1, "more than 20 times"),
        ("visited", {"url": "https://denied.example/", "title": "", "html": ""}, 1, "Not there"),
        ("visit_failed", {"failure": "status", "detail": "404"}, 1, r"an error \(404\)"),
        ("tool_use", {"enabled": False}, 1, "turned off"),
    ],
)
async def test_a_visit_that_fails_says_why_and_is_left(connect, kind, fields, times, why):
    tabs = Tabs()
    add_on = await connect(tabs)
    visiting, visit = await begun(tabs, add_on)

    for _ in range(times):
        await add_on.say(kind, id=visit, **fields)

    with pytest.raises(FetchError, match=why):
        await visiting
    assert (await add_on.hear("leave"))["id"] == visit


async def test_visits_wait_for_room_and_end_with_their_run_or_their_socket(connect):
    tabs = Tabs()
    add_on = await connect(tabs)

    async def unanswered(url):
        if url != URL:
            await asyncio.Future()

    (cancelled, first), *others = [await begun(tabs, add_on, unanswered) for _ in range(MAX_TABS)]
    waiting = asyncio.create_task(tabs.visit(URL, gate))
    await add_on.say("navigation", id=others[0][1], number=0, url="https://other.example/")
    cancelled.cancel()
    assert (await add_on.hear("leave"))["id"] == first
    await add_on.hear("visit")

    add_on.said.put_nowait({"type": "websocket.disconnect", "code": 1006})
    for visiting in (waiting, *(visiting for visiting, _ in others)):
        with pytest.raises(FetchError, match="disconnected"):
            await asyncio.wait_for(visiting, 5)
    assert not tabs.available
