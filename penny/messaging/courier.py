"""Carries the outbox to one chat service, in order, until each message is confirmed."""

import asyncio
import hashlib
import itertools
import logging
from contextlib import suppress
from dataclasses import dataclass, replace

from core.cancelling import unbroken
from core.channels import Outgoing
from core.errors import ChannelError, OutageError, StorageError, UndeliverableError
from core.messages import Answer, Message
from memory.deliveries import Parcel
from nodes.services import Services
from penny.messaging.files import enclosed, parts_with_files
from penny.messaging.line import Line
from penny.messaging.pictures import picture_for

log = logging.getLogger(__name__)

SUSPECT_AFTER = 5
"""Refusals after which the message itself may be the cause."""
_GRACE_SECONDS = 2
_TROUBLE = Answer(text="I'm having trouble sending you a message here. If it doesn't follow, /debug has the reason.")
_LOST = Answer(text="I couldn't send you a message here. It is in the history, and /debug has the reason.")


@dataclass
class _Setback:
    failures: int = 0
    refusals: int = 0
    not_before: float = 0
    asked_for: float = 0
    """The end of a pause that the service wanted, which no hurry shortens."""


class Courier:
    def __init__(self, line: Line, services: Services) -> None:
        self._line, self._services = line, services
        self._deliveries = services.memory.deliveries
        self._setbacks: dict[int, _Setback] = {}
        self._now = asyncio.get_running_loop().time

    async def work(self) -> None:
        while True:
            await self._line.up.wait()
            retries = [setback.not_before for setback in self._setbacks.values()]
            with suppress(TimeoutError):
                async with asyncio.timeout_at(min(retries, default=None)):
                    await self._services.memory.outbox.bell.until(self._due)
            # One at a time, since the next may be forgotten while this one is on its way.
            if (due := await self._due()) and self._line.up.is_set():
                await self._try(due[0])

    async def _due(self) -> list[Parcel]:
        parcels = {parcel.message.id: parcel for parcel in await self._deliveries.next(self._line.name)}
        self._setbacks = {key: setback for key, setback in self._setbacks.items() if key in parcels}
        if self._line.hurried:
            self._line.hurried = False
            for setback in self._setbacks.values():
                setback.not_before = setback.asked_for
                self._line.stuck = self._line.stuck if setback.asked_for > self._now() else None
        if not self._setbacks:
            self._line.stuck = None
        return [each for key, each in parcels.items() if self._setbacks.get(key, _Setback()).not_before <= self._now()]

    async def _try(self, parcel: Parcel) -> None:
        line = self._line
        try:
            await self._deliver(parcel)
        except ChannelError as error:
            setback = self._setbacks.get(parcel.message.id, _Setback())  # A part that went has wiped the slate.
            # If a short note gets through where the message does not, it is the message that the service will not take.
            last_try = setback.refusals > SUSPECT_AFTER or parcel.given_up_before
            problem = line.told(error)
            refused = not isinstance(error, OutageError)
            if isinstance(error, UndeliverableError) or (last_try and refused):
                log.warning("Gave up on message %s to %s. %s", parcel.message.id, line.name, problem)
                await self._deliveries.give_up(parcel.message.id, problem)
                if not last_try:
                    await self._tell(parcel, _LOST)
                return
            setback.failures += 1
            setback.refusals = min(setback.refusals + refused, SUSPECT_AFTER)
            setback.not_before = self._now() + line.pause(setback.failures, error)
            setback.asked_for = self._now() + error.wait if isinstance(error, OutageError) else 0
            if refused and setback.refusals == SUSPECT_AFTER and await self._tell(parcel, _TROUBLE):
                setback.refusals, setback.not_before = SUSPECT_AFTER + 1, 0
            self._setbacks[parcel.message.id], line.stuck = setback, problem

    async def _deliver(self, parcel: Parcel) -> None:
        message, address = parcel.message, await self._address(parcel)
        try:
            parts = await parts_with_files(self._line, message)
        except Exception as error:
            raise UndeliverableError(self._line.told(error)) from error
        for number, (part, file) in list(enumerate(parts, 1))[parcel.parts_sent :]:
            key = hashlib.sha256(f"{message.run_id} {number}".encode()).hexdigest()[:24]
            outgoing = Outgoing(address, part, key, feedback=parcel.is_thought and number == len(parts))
            if number == 1:
                outgoing = replace(outgoing, quoting=parcel.question, quoted_text=parcel.question_text)
            if file:
                outgoing = replace(outgoing, file=await enclosed(file))
            elif number == 1:
                picture = await picture_for(self._services, message, is_thought=parcel.is_thought)
                outgoing = replace(outgoing, file=picture)
            # A stop between the send and its record would repeat the part at the next start.
            if not await unbroken(self._hand_over(message, outgoing, number, len(parts)), _GRACE_SECONDS):
                return
        if parcel.parts_sent >= len(parts):  # There was nothing to show, or a new release splits it otherwise.
            await self._deliveries.sent(message, address, [], 0, 0)

    async def _hand_over(self, message: Message, part: Outgoing, number: int, of: int) -> bool:
        async with self._line.sending:
            ids = await self._line.send(part)
            self._setbacks.pop(message.id, None)
            self._line.delivered()
            failures = itertools.count(1)
            while True:  # It has arrived, so a full disk must not have it sent again.
                try:
                    return await self._deliveries.sent(message, part.address, ids, number, of)
                except StorageError as error:
                    self._line.stuck = self._line.told(error)
                    await asyncio.sleep(self._line.pause(next(failures)))

    async def _tell(self, parcel: Parcel, note: Answer) -> bool:
        with suppress(ChannelError):
            return bool(await self._line.say(await self._address(parcel), note, tries=1))
        return False

    async def _address(self, parcel: Parcel) -> str:
        return parcel.question.address if parcel.question else await self._line.home()
