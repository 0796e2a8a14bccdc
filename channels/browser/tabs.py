"""Pages read in hidden tabs of the owner's Firefox. The add-on does the reading, and Penny decides where it may go."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from channels.browser.session import Session
from channels.browser.tab_frames import Failure, Leave, Navigation, Proceed, ToolUse, Visit, Visited, VisitFailed
from core.browsing import Gate, Rendered
from core.errors import FetchError, RefusedError

MAX_TABS = 3
MAX_NAVIGATIONS = 20
VISIT_SECONDS = 45

_FAILURES: dict[Failure, str] = {
    "status": "The site answered your browser with an error",
    "file": "That is a file, and your browser reads only web pages for me",
    "not_web": "That leads to an address that is not http or https",
    "unreachable": "Your browser could not load that page",
    "unreadable": "Firefox does not let add-ons read that page",
    "closed": "The tab was closed before I had read it",
    "off": "Tool use was turned off in your browser",
}


class Tabs:
    """A `Browser`."""

    def __init__(self, seconds: float = VISIT_SECONDS) -> None:
        self._seconds = seconds
        self._willing: dict[Session, dict[str, _Tab]] = {}
        """The sockets with tool use on, and the tabs open in each."""
        self._room = asyncio.Semaphore(MAX_TABS)

    @property
    def available(self) -> bool:
        return bool(self._willing)

    async def visit(self, url: str, gate: Gate) -> Rendered:
        gate = _once_each(gate)
        self._freshest()  # Without a browser, the owner is not asked.
        await gate(url)
        async with self._room:
            session = self._freshest()
            tab, tabs = _Tab(session), self._willing[session]
            tabs[tab.id] = tab
            try:
                page = await tab.read(url, gate, self._seconds)
            finally:
                del tabs[tab.id]
        await gate(page.url)  # A site's service worker can show a page without a request.
        return page

    @asynccontextmanager
    async def attend(self, session: Session) -> AsyncIterator[None]:
        async def switch(frame: ToolUse) -> None:
            if frame.enabled:
                self._willing.setdefault(session, {})
            else:
                self._withdraw(session, f"{_FAILURES['off']}.")

        async def hear(frame: Navigation | Visited | VisitFailed) -> None:
            if tab := self._willing.get(session, {}).get(frame.id):
                tab.hear(frame)

        session.on(ToolUse, switch)
        session.on(Navigation, hear)
        session.on(Visited, hear)
        session.on(VisitFailed, hear)
        try:
            yield
        finally:
            self._withdraw(session, "Your browser disconnected before I had read the page.")

    def _freshest(self) -> Session:
        """A laptop that has gone to sleep keeps its socket for a while."""
        if not self._willing:
            raise FetchError("No browser is connected with tool use on. Turn it on in the add-on's Settings.")
        return max(self._willing, key=lambda session: session.heard)

    def _withdraw(self, session: Session, why: str) -> None:
        for tab in self._willing.pop(session, {}).values():
            tab.end(FetchError(why))


class _Tab:
    def __init__(self, session: Session) -> None:
        self.id = secrets.token_hex(8)
        self._session = session
        self._held: asyncio.Queue[Navigation] = asyncio.Queue()
        self._navigations = 0
        self._outcome: asyncio.Future[Rendered | Exception] = asyncio.Future()

    async def read(self, url: str, gate: Gate, seconds: float) -> Rendered:
        self._session.send(Visit(id=self.id, url=url))
        steering = asyncio.create_task(self._steer(gate, seconds))
        try:
            outcome = await self._outcome
        finally:
            self._session.send(Leave(id=self.id))
            steering.cancel()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def hear(self, frame: Navigation | Visited | VisitFailed) -> None:
        match frame:
            case Visited():
                self.end(Rendered(frame.url, frame.title, frame.html))
            case VisitFailed():
                self.end(FetchError(_FAILURES[frame.failure] + (f" ({frame.detail})." if frame.detail else ".")))
            case Navigation() if self._navigations >= MAX_NAVIGATIONS:
                self.end(FetchError(f"That page led on to another more than {MAX_NAVIGATIONS} times."))
            case Navigation():
                self._navigations += 1
                self._held.put_nowait(frame)

    def end(self, outcome: Rendered | Exception) -> None:
        if not self._outcome.done():
            self._outcome.set_result(outcome)

    async def _steer(self, gate: Gate, seconds: float) -> None:
        """Time runs only while the browser is at work, since the gate may be waiting for the owner."""
        now, left = asyncio.get_running_loop().time, seconds
        try:
            while True:
                began = now()
                async with asyncio.timeout(left):
                    navigation = await self._held.get()
                left -= now() - began
                await gate(navigation.url)
                self._session.send(Proceed(id=self.id, number=navigation.number))
        except TimeoutError:
            self.end(FetchError(f"Your browser did not finish loading that page in {seconds:g} seconds."))
        except Exception as error:  # noqa: BLE001 - The visit raises it.
            self.end(error)


def _once_each(gate: Gate) -> Gate:
    """The add-on asks about the first address too, because Firefox may read it otherwise than Python does."""
    passed = set[str]()

    async def check(url: str) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise RefusedError("Your browser opens only http and https addresses for me.")
        if (address := url.partition("#")[0]) not in passed:
            await gate(url)
            passed.add(address)

    return check
