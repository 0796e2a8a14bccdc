"""Whether a site may be opened in the browser: by a rule, by the mode, or by asking."""

import asyncio
from dataclasses import dataclass

from core.approval import Approver
from core.domains import Permission, is_shared, site_of
from core.errors import RefusedError
from core.text import shorten
from memory.domains import Domains
from memory.parameters import ParameterStore
from tools.browsing.waiting import limits_paused, owner_waits

_SHOWN_URL_CHARS = 300


@dataclass
class _Question:
    answer: asyncio.Task[bool | None]
    waiting: int = 0


class Permissions:
    def __init__(self, rules: Domains, parameters: ParameterStore, approver: Approver) -> None:
        self.rules = rules
        self.parameters = parameters
        self._approver = approver
        self._open: dict[str, _Question] = {}
        self._one_at_a_time = asyncio.Lock()
        """On a chat service, a bare "yes" must be able to mean only one request."""

    async def standing(self, host: str) -> Permission | None:
        """None if the owner would have to be asked."""
        if rule := await self.rules.rule_for(host):
            return rule.permission
        return "allowed" if self.parameters.current.domain_permission_mode == "allow_all" else None

    async def refuse_blocked(self, host: str) -> None:
        if (rule := await self.rules.rule_for(host)) and rule.permission == "blocked":
            raise RefusedError(
                f"You blocked {rule.domain} in your browser. To undo that, send /domains allow {rule.domain}"
            )

    async def require(self, host: str, url: str) -> None:
        """Returns if `url`, which is on `host`, may be opened. Otherwise it raises `RefusedError`."""
        site, answer = site_of(host), None
        if owner_waits.get() and not await self.standing(host):
            with limits_paused():
                answer = await self._shared_answer(site, url)
        # The rules may have been edited while the question was open.
        await self.refuse_blocked(host)
        if answer or await self.standing(host) == "allowed":
            return
        cure = "Ask me again." if is_shared(site) else f"To allow it, send /domains allow {site}"
        raise RefusedError(f"I have no yes from you to open {site} in your browser. {cure}")

    async def _shared_answer(self, site: str, url: str) -> bool | None:
        """Requests for one site share a question, which is withdrawn when the last of them is cancelled."""
        if site not in self._open:
            self._open[site] = _Question(asyncio.create_task(self._ask(site, url)))
        question = self._open[site]
        question.waiting += 1
        try:
            return await asyncio.shield(question.answer)
        finally:
            question.waiting -= 1
            if not question.waiting:
                del self._open[site]
                question.answer.cancel()

    async def _ask(self, site: str, url: str) -> bool | None:
        async with self._one_at_a_time:
            if await self.standing(site):
                return None
            answer = await self._approver.consult(_request(site, url))
        if answer is not None and not is_shared(site):
            await self.rules.set(site, "allowed" if answer else "blocked")
        return answer


def _request(site: str, url: str) -> str:
    action = f"Open {site} in your browser, with your logins, to read:\n{shorten(url, _SHOWN_URL_CHARS)}"
    if is_shared(site):
        return f"{action}\n\nMany owners share that domain, so your answer holds only this once."
    return f"{action}\n\nYour answer is remembered for all of {site}: yes allows it, and no blocks it."
