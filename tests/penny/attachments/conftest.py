import pytest

from tests.channels.conftest import connect
from tests.standins.telegram import TelegramService


class Phone:
    """The owner's side of a chat, which waits for each reply."""

    def __init__(self, world, service):
        self.world, self.service = world, service

    async def connect(self, *, introduced=True, **settings):
        await connect(self.world, self.service, **settings)
        if introduced:
            await self.world.say("/profile Ada, London")

    async def send(self, text="", file=None, **options):
        before = len(self.service.sent)
        self.last_id = self.service.say(text, file=file, **options)
        await self.service.until(lambda: len(self.service.sent) > before)
        return self.service.sent[before].text


@pytest.fixture
async def phone(world):
    with TelegramService() as service:
        yield Phone(world, service)
        await world.stop()
