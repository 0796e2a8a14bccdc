"""What the three chat services' stand-ins have in common, so that one suite can drive them all.

A stand-in runs on threads of its own and outlives any Penny. Tests call it from their own thread, and never wait.
"""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass

from tests.daemon import eventually


@dataclass
class File:
    name: str
    mime: str
    data: bytes
    voice: bool = False
    claimed_size: int | None = None


@dataclass
class Sent:
    """A message of Penny's that the service accepted."""

    id: str
    text: str
    """As the owner sees it, after the service has read the markup. A link's hidden address follows its label."""
    markup: str
    quoting: str | None = None
    file: bytes | None = None
    buttons: tuple = ()
    """Those that it has now."""
    file_name: str | None = None


class ChatService(ABC):
    """Ids are the service's own, as strings. `name` is the channel's."""

    name: str
    token = None
    stranger: str
    """The id under which strangers write."""

    def __init__(self):
        self.sent: list[Sent] = []
        self.typed = 0
        self.progress: list[tuple[str, str | None]] = []
        """Each emoji that she put on a message, by its id. None where she cleared it."""
        self.faults = deque()
        """For the next sends: "busy" is a 429 and "broken" the service's usual passing error. Neither delivers."""
        self.poison = None
        """A message with this word in it always gets the passing error."""
        self.down = False
        """While set, new connections and all requests fail."""

    @property
    @abstractmethod
    def settings(self) -> dict[str, str]:
        """All that points Penny here and names the owner."""

    @property
    @abstractmethod
    def listening(self) -> bool:
        """Whether what is said now will reach her."""

    @abstractmethod
    def say(self, text, *, stranger=False, quoting=None, file=None) -> str: ...

    @abstractmethod
    def repeat(self, message_id):
        """Delivers one of the owner's messages again."""

    @abstractmethod
    def edit(self, message_id, text): ...

    @abstractmethod
    def react(self, message_id, emoji, *, remove=False, stranger=False): ...

    @abstractmethod
    def decide(self, prompt: Sent, approve, *, stranger=False):
        """Answers an approval in the service's own way, even one whose buttons are gone by now."""

    @abstractmethod
    def babble(self):
        """All that is no message: stickers, receipts, nulls, unknown and malformed envelopes."""

    @abstractmethod
    def disconnect(self):
        """Breaks the connection on which she receives."""

    async def until(self, probe):
        return await asyncio.to_thread(eventually, probe, 30)

    async def sees(self, words) -> Sent:
        """The first message of hers that holds `words`, once there is one."""
        return await self.until(lambda: next((sent for sent in self.sent if words in sent.text), None))
