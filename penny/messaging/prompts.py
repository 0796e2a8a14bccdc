"""Puts approvals to the owner on one chat service, and knows an answer when it comes."""

import asyncio
import logging
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass

from core.approval import NO_LONGER_OPEN
from core.channels import Incoming, Reaction, Ref
from core.errors import ChannelError, InputError
from core.markup import verbatim
from core.messages import ENDINGS, Answer, Approval, Settled
from memory.reactions import valence_of
from penny.approvals import Approvals
from penny.messaging.line import Line

log = logging.getLogger(__name__)

_YES = re.compile(r"(?:y|yes|approve|allow)[.!]*", re.IGNORECASE)
_NO = re.compile(r"(?:n|no|deny)[.!]*", re.IGNORECASE)
_APPROVING = ("👍", "✅", "👌")
_MUDDLED_SECONDS = 60
"""For so long after a request ends unanswered, a bare yes may still be meant for it."""
_REMEMBERED = 100


@dataclass
class _Prompt:
    approval: Approval
    ref: Ref
    lapsed: float | None = None
    shows_ending: bool = False


class Prompts:
    def __init__(self, line: Line, approvals: Approvals) -> None:
        self._line, self._approvals = line, approvals
        self._events: asyncio.Queue[Approval | Settled] = asyncio.Queue()
        self._shown: dict[str, _Prompt] = {}
        self._sent = asyncio.Event()
        """Clear while a prompt is on its way, since a quick answer can arrive before the prompt's own id does."""
        self._sent.set()
        self._now = asyncio.get_running_loop().time

    def reachable(self) -> AbstractContextManager[None]:
        for settled in self._approvals.ended:
            self._events.put_nowait(settled)
        return self._approvals.heard_by(self._events.put_nowait)

    async def answered_by(self, message: Incoming) -> bool:
        """A yes counts for the request that it quotes. A bare one counts only where it can mean no other."""
        text = message.text.strip()
        approve = bool(_YES.fullmatch(text)) or (text.startswith(_APPROVING) and valence_of(text) == "like")
        if message.edit or not (approve or _NO.fullmatch(text) or valence_of(text) == "dislike"):
            return False
        await self._sent.wait()
        if message.quoted:
            if not (meant := self._at(message.quoted)):
                return False
        else:
            live = [each for each in self._shown.values() if self._may_mean(message.ref, each)]
            if not live:
                return False
            if len(live) > 1:
                raise InputError("I can't tell which request you mean. Reply to the request itself.")
            [meant] = live
        if not self._approvals.answer(meant.approval.id, approve):
            raise InputError(NO_LONGER_OPEN)
        return True

    async def reacted_to(self, reaction: Reaction) -> bool:
        """A heart or a laugh is no consent."""
        await self._sent.wait()
        if not (prompt := self._at(reaction.target)):
            return False
        approve = reaction.emoji.startswith(_APPROVING)
        if not reaction.removed and (approve or valence_of(reaction.emoji) == "dislike"):
            self._approvals.answer(prompt.approval.id, approve)
        return True

    async def work(self) -> None:
        while True:
            event = await self._events.get()
            try:
                await (self._show(event) if isinstance(event, Approval) else self._settle(event))
            except ChannelError as error:
                log.warning("%s did not take an approval. %s", self._line.name, error)

    async def _show(self, approval: Approval) -> None:
        if approval.id in self._shown or approval not in self._approvals.open:
            return
        how = "" if self._line.channel.has_buttons else "\n\nReact with 👍 or 👎, or say yes or no."
        asked = Answer(text=f"May I do this?\n\n{verbatim(approval.text)}{how}")
        self._sent.clear()
        try:
            *_, ref = await self._line.say(await self._line.home(), asked, approval=approval.id)
        finally:
            self._sent.set()
        self._shown = dict(list(self._shown.items())[-_REMEMBERED:]) | {approval.id: _Prompt(approval, ref)}

    async def _settle(self, settled: Settled) -> None:
        if (prompt := self._shown.get(settled.id)) and not prompt.shows_ending:
            if settled.outcome in ("expired", "withdrawn"):
                prompt.lapsed = prompt.lapsed or self._now()
            ending = Answer(text=f"{verbatim(prompt.approval.text)}\n\n{ENDINGS[settled.outcome]}")
            await self._line.channel.settle(prompt.ref, (await self._line.parts(ending))[-1])
            prompt.shows_ending = True

    def _at(self, service_id: str) -> _Prompt | None:
        return next((prompt for prompt in self._shown.values() if prompt.ref.id == service_id), None)

    def _may_mean(self, said: Ref, prompt: _Prompt) -> bool:
        still_open = prompt.approval in self._approvals.open
        just_lapsed = prompt.lapsed is not None and self._now() - prompt.lapsed < _MUDDLED_SECONDS
        return said.is_after(prompt.ref) and (still_open or just_lapsed)
