from importlib import import_module

import pytest

STAND_INS = {"signal": "SignalBridge", "discord": "DiscordService", "telegram": "TelegramService"}


def stand_in(name, **options):
    return getattr(import_module(f"tests.standins.{name}"), STAND_INS[name])(**options)


@pytest.fixture(params=STAND_INS)
def service(request):
    with stand_in(request.param) as service:
        yield service


@pytest.fixture
async def chatting(world, service):
    """A Penny who knows the owner's name, and is connected to the service."""
    await connect(world, service)
    await world.say("/profile Ada, London")
    yield world
    await world.stop()


async def connect(world, *services, **settings):
    for service in services:
        settings = service.settings | settings
    await world.start(CHANNEL_RETRY_SECONDS=0.01, **settings)
    for service in services:
        await service.until(lambda service=service: service.listening and world.penny.lines[service.name].up.is_set())
