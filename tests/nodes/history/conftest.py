from contextlib import AsyncExitStack

import pytest

from core.environment import read_environment
from penny.wiring import open_services
from tests.nodes.history.learning import Learning
from tests.standins.model import ModelServer


@pytest.fixture
async def learning_with(clock):
    async with AsyncExitStack() as stack:
        server = stack.enter_context(ModelServer())

        async def start(**settings):
            chosen = {"LLM_API_URL": server.url} | settings
            environment = read_environment() | {name: str(value) for name, value in chosen.items() if value}
            return Learning(await stack.enter_async_context(open_services(environment, clock)), server, clock)

        yield start


@pytest.fixture
async def past(learning_with):
    return await learning_with()
