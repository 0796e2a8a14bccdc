"""One exchange with GitHub, within its rate limits."""

import asyncio
from datetime import datetime, timedelta

from core.clock import Clock
from core.records import Purpose
from core.text import shorten
from tools.github.errors import GitHubError, LostReplyError, RateLimitedError
from tools.web import Fetched, ServiceError, Web

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_SECONDS = 30
_MAX_BYTES = 20_000_000
_WORTH_WAITING = timedelta(seconds=5)
_LONGEST_PAUSE_SECONDS = 3600
_CURES = {
    401: "Check the GitHub credentials in your settings, and this machine's clock.",
    403: "Give the App or token that permission.",
    404: "Check the name, and that the App or token has access to it.",
    410: "Turn that feature on in the repository's settings.",
}


class Wire:
    def __init__(self, url: str, web: Web, clock: Clock) -> None:
        self.url = url
        self._web = web
        self._clock = clock
        self._paused_until: datetime | None = None
        self._strikes = 0

    async def send(
        self,
        method: str,
        url: str,
        token: str | None,
        *,
        body: object = None,
        purpose: Purpose = "github",
        etag: str = "",
    ) -> Fetched:
        """Any status but a rate limit's. A request that met one was not carried out, so it is safe to repeat."""
        if not url.startswith(f"{self.url}/"):
            raise GitHubError("GitHub pointed to another server, where I don't follow. Check GITHUB_API_URL.")
        if self._paused_until and (wait := self._paused_until - self._clock.now()) > timedelta():
            raise RateLimitedError(wait)
        given = {"Authorization": token and f"Bearer {token}", "If-None-Match": etag}
        headers = _HEADERS | {name: value for name, value in given.items() if value}
        reply = await self._ask(method, url, headers, body, purpose)
        if (pause := self._pause(reply)) and pause <= _WORTH_WAITING:
            await asyncio.sleep(pause.total_seconds())
            reply = await self._ask(method, url, headers, body, purpose)
            pause = self._pause(reply)
        if pause:
            self._paused_until = self._clock.now() + pause
            self._strikes += 1
            raise RateLimitedError(pause)
        self._strikes = 0
        return reply

    async def stored(self, url: str) -> str | None:
        """What is behind an address that GitHub signed. That server gets no token, and the ledger no signature."""
        if not url.startswith(("https://", f"{self.url}/")):
            return None
        try:
            reply = await self._web.ask(
                url, {}, purpose="github", sent="GET a log", seconds=_SECONDS, max_bytes=_MAX_BYTES
            )
        except ServiceError:
            return None
        return reply.body.decode("utf-8-sig", "replace") if reply.status == 200 else None

    async def _ask(self, method: str, url: str, headers: dict[str, str], body: object, purpose: Purpose) -> Fetched:
        try:
            return await self._web.ask(
                url,
                {},
                purpose=purpose,
                sent=f"{method} {url.removeprefix(self.url).partition('?')[0]}",
                headers=headers,
                method=method,
                json=body,
                seconds=_SECONDS,
                max_bytes=_MAX_BYTES,
            )
        except ServiceError as error:
            raise LostReplyError(f"GitHub gave no reply: {error}") from None

    def _pause(self, reply: Fetched) -> timedelta | None:
        """A limit arrives as 429, or as a 403 that only its headers or its wording tell from a lack of rights."""
        if reply.status not in (403, 429):
            return None
        after, reset = reply.headers.get("retry-after", ""), reply.headers.get("x-ratelimit-reset", "")
        if after.isdecimal():
            seconds = float(after)
        elif reply.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            seconds = float(reset) - self._clock.now().timestamp()
        elif reply.status == 429 or b"rate limit" in reply.body.lower():
            seconds = 60 * 2**self._strikes
        else:
            return None
        return timedelta(seconds=min(max(seconds, 1), _LONGEST_PAUSE_SECONDS))


def failure(reply: Fetched) -> GitHubError:
    if reply.status >= 500:
        return LostReplyError(f"GitHub answered {reply.status}. Try again later.", reply.status)
    told = reply.json_object() or {}
    details = told.get("errors")
    reasons = [told.get("message"), *map(_detail, details if isinstance(details, list) else ())]
    reason = shorten(": ".join(str(each).rstrip(".") for each in reasons if each), 300) or "no reason given"
    return GitHubError(
        f"GitHub answered {reply.status} ({reason}). {_CURES.get(reply.status, '')}".strip(), reply.status
    )


def _detail(error: object) -> object:
    return error.get("message") or f"{error.get('field')} is {error.get('code')}" if isinstance(error, dict) else error
