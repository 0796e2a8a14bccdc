import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from core.clock import Clock
from core.environment import read_environment
from core.process import spare_the_collector
from core.settings import Settings
from tests import isolation
from tests.chroma import chroma_server
from tests.household import Household
from tests.standins.model import ModelServer
from tests.standins.open_meteo import OpenMeteo
from tests.standins.records import Records
from tests.standins.searxng import SearXNG
from tests.standins.site import Site

hypothesis_settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("quick")
isolation.forbid_strays()
spare_the_collector()
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty data folder. Every outside service is off until a test points it at a stand-in."""
    for name in isolation.inherited_settings():
        monkeypatch.delenv(name)
    for name, value in isolation.quiet_environment(tmp_path / "home").items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    isolation.strays.clear()
    yield tmp_path / "home"
    assert not isolation.strays, f"dialled addresses that are no stand-ins: {isolation.strays}"


@pytest.fixture(scope="session")
def chroma_url(tmp_path_factory):
    with chroma_server(tmp_path_factory.mktemp("chroma")) as (_, url):
        yield url


@pytest.fixture(autouse=True)
def chroma_is_served(home, request, monkeypatch):
    if served := os.environ.get("PENNY_TEST_CHROMA") == "server":
        monkeypatch.setenv("CHROMA_URL", request.getfixturevalue("chroma_url"))
    return served


@pytest.fixture
def configure(monkeypatch):
    """Set environment names (`None` unsets one), and get the settings that result."""

    def apply(**values):
        for name, value in values.items():
            if value is None:
                monkeypatch.delenv(name, raising=False)
            else:
                monkeypatch.setenv(name, str(value))
        return Settings.load(read_environment())

    return apply


class SetClock(Clock):
    runs_by_itself = False

    def __init__(self):
        self.time = datetime(2026, 8, 5, 10, 0, tzinfo=UTC)  # A Wednesday.

    def now(self):
        return self.time

    def advance(self, **span):
        self.time += timedelta(**span)


@pytest.fixture
def clock():
    return SetClock()


@pytest.fixture
def records():
    return Records()


@pytest.fixture
def world(clock):
    """Stand-ins, with no Penny running yet."""
    with Site() as site, SearXNG() as searxng, ModelServer() as model, OpenMeteo() as meteo:
        yield Household(clock, site, searxng, model, meteo)


@pytest.fixture
async def penny(world):
    await world.start()
    yield world
    await world.stop()


@pytest.fixture
async def modelless(world):
    await world.start(LLM_API_URL="none")
    yield world
    await world.stop()


def missing(reason):
    (pytest.fail if os.environ.get("PENNY_TEST_REQUIRE_MODELS") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def small_model():
    """The path of a real GGUF chat model."""
    path = Path(os.environ.get("PENNY_TEST_MODEL", ""))
    if not path.is_file():
        missing("set PENNY_TEST_MODEL to a small GGUF chat model")
    return path


@pytest.fixture(scope="session")
def real_embedder():
    """The name of the default embedder, once it is in the Hugging Face cache. A child process does the dialling."""
    name = Settings.model_fields["embedding_onnx_model"].default
    fetch = f"""
import core
from huggingface_hub import hf_hub_download, try_to_load_from_cache
for file in ("tokenizer.json", "onnx/model.onnx"):
    try_to_load_from_cache({name!r}, file) or hf_hub_download({name!r}, file)
"""
    try:
        subprocess.run([sys.executable, "-c", fetch], check=True, capture_output=True, timeout=150)
    except subprocess.SubprocessError:
        missing(f"{name} could not be downloaded")
    return name
