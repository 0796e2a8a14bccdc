import httpx
import pytest

from hermes.keeping import Profile
from hermes.login import log_in
from hermes.provider import PennyMemory
from tests.standins.lender import Lender


@pytest.fixture(autouse=True)
def hermes_home(tmp_path, monkeypatch):
    """An empty profile, and no way to the developer's own."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("HERMES_HOME", raising=False)
    (folder := tmp_path / ".hermes").mkdir()
    return folder


@pytest.fixture
def lender():
    with Lender() as stand_in:
        yield stand_in


@pytest.fixture
def consent():
    """The owner opens the link, and agrees."""
    with httpx.Client(follow_redirects=True, verify=False, trust_env=False) as browser:
        yield browser.get


@pytest.fixture
def profile(hermes_home, lender, consent):
    """Logged in."""
    log_in(logged_in := Profile(hermes_home), lender.url, consent)
    lender.requests.clear()
    return logged_in


@pytest.fixture
def conversation(profile):
    """Starts a provider as Hermes does, up to its system prompt."""
    started = []

    def start(seconds=10.0, **context):
        started.append(provider := PennyMemory(profile.home, seconds))
        provider.initialize("one", **{"platform": "cli", "agent_context": "primary"} | context)
        provider.system_prompt_block()
        return provider

    yield start
    for provider in started:
        provider.shutdown()
