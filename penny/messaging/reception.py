"""Takes in what a transport hears. This is the one place where the owner is told from everyone else."""

import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from core.channels import Incoming, Reaction
from core.errors import InputError, StorageError
from core.markup import escape
from core.messages import Answer
from memory.handles import external_id
from penny.commands import offered
from penny.companion import Penny
from penny.messaging.line import Line
from penny.messaging.prompts import Prompts

log = logging.getLogger(__name__)

_STRANGERS_NAMED = 1000
_NOT_RUN_AGAIN = "That command has been carried out already, so editing it changes nothing. Send a new one."
_TAKEN_LATER = "I'll take it in as soon as I can, so don't send it again."
_NOT_KEPT = "I don't keep that message, so editing it changes nothing. Send a new one."


class Reception:
    """A `Desk`."""

    def __init__(self, line: Line, penny: Penny, prompts: Prompts) -> None:
        self.commands: Mapping[str, str] = {each.name: each.summary for each in offered(penny.services.settings)}
        self._line, self._penny, self._prompts = line, penny, prompts
        self._name, self._memory = line.name, penny.services.memory
        self._strangers: set[str] = set()

    def connected(self) -> None:
        self._line.connected()

    async def received(self, message: Incoming) -> None:
        handles = self._memory.handles
        if not self._is_owner(message.sender) or await handles.is_known(self._name, message):
            return
        try:
            if await self._prompts.answered_by(message) or not await self._pass_on(message):
                await handles.pass_over(self._name, message)
        except StorageError as error:
            await self._line.warn_of_storage(message.ref.address, f"{error} {_TAKEN_LATER}")
            raise
        except Exception as error:  # noqa: BLE001 - Even a bug is told, so that no message is met with silence.
            await handles.pass_over(self._name, message)
            self._line.say_soon(message.ref, Answer(text=escape(self._line.told(error))))

    async def reacted(self, reaction: Reaction) -> None:
        if not self._is_owner(reaction.sender) or await self._prompts.reacted_to(reaction):
            return
        if message_id := await self._message_id(reaction.target):
            reactions = self._memory.reactions
            with suppress(InputError):  # A service's own stickers are no emoji, and say nothing that she could use.
                await (reactions.take_back if reaction.removed else reactions.set)(message_id, reaction.emoji)
                self._penny.scheduler.heard()

    def decided(self, sender: Sequence[str], approval: str, approve: bool) -> bool:
        return self._is_owner(sender) and self._penny.approvals.answer(approval, approve)

    async def mark(self, name: str) -> str | None:
        return await self._memory.marks.get(f"{self._name} {name}")

    async def set_mark(self, name: str, value: str) -> None:
        await self._memory.marks.set(f"{self._name} {name}", value)

    async def _pass_on(self, message: Incoming) -> bool:
        """Whether it was stored. An edit is a new message, and the old one is dropped if it is still waiting."""
        handles = self._memory.handles
        quoted_id = await self._message_id(message.quoted) if message.quoted else None
        # Services also report a link's preview or a reaction as an edit, which must not bring back what was erased.
        if message.edit and await handles.is_known(self._name, replace(message, edit=None)):
            old = await handles.edited(self._name, message.ref.id)
            if not (words := message.text.strip()) or (old and old.text == words):
                return False
            if not old:
                raise InputError(_NOT_KEPT)
            if old.carried_out:
                raise InputError(_NOT_RUN_AGAIN)
            if old.waiting:
                await self._penny.turns.cancel(old.run_id)
            quoted_id = quoted_id or old.quoted_id
        heard = await self._penny.take(self._name, external_id(message), message.text, quoted_id, message)
        if isinstance(heard, Answer):
            self._line.say_soon(message.ref, heard)
        return not isinstance(heard, Answer)

    async def _message_id(self, service_id: str) -> int | None:
        if found := await self._memory.handles.message_id(self._name, service_id):
            return found
        async with self._line.sending:
            return await self._memory.handles.message_id(self._name, service_id)

    def _is_owner(self, sender: Sequence[str]) -> bool:
        if any(name in self._line.channel.owners for name in sender):
            return True
        names = ", ".join(re.sub(r"[^\w+-]", "", name)[:60] for name in sender)
        if names and names not in self._strangers and len(self._strangers) < _STRANGERS_NAMED:
            self._strangers.add(names)
            log.warning(
                "Ignored %s on %s. If that is you, add the id to %s.",
                names,
                self._name,
                self._line.channel.owners_setting,
            )
        return False
