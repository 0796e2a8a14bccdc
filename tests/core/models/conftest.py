from contextlib import ExitStack

import pytest

from core.models import Model
from tests.standins.model import ModelServer


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *flavour, **options: stack.enter_context(ModelServer(*flavour, **options))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
async def model_with(configure, records, clock):
    models = []

    def build(**settings):
        models.append(Model(configure(**settings), records, records, clock))
        return models[-1]

    yield build
    for model in models:
        await model.aclose()
