import asyncio

import pytest
from huggingface_hub import try_to_load_from_cache

from core.errors import ModelError
from core.models import Prompt
from core.models.choice import OFFERED_FILE
from tests.standins.hub import Hub
from tests.standins.server import StandIn

pytestmark = pytest.mark.usefixtures("empty_cache")
WEIGHTS = b"GGUF" + bytes(range(256)) * 4000


@pytest.fixture
def hub():
    with Hub({(OFFERED_FILE.repository, OFFERED_FILE.name): WEIGHTS}) as hub:
        yield hub


async def test_discovery_picks_a_useful_local_chat_model_and_passes_over_other_services(serve, model_with):
    ollama = serve("ollama", models=["nomic-embed-text", "big:12b-cloud", "tiny:135m", "qwen3:8b", "llama3:70b"])
    with StandIn() as other:
        status = await model_with(LLM_DISCOVERY_URLS=f"{other.url},{ollama.url}", LLM_API_KEY="our-own-key").status()
    assert (status.name, status.server, status.local) == ("qwen3:8b", f"Ollama at {ollama.host}", True)
    assert [request.headers["Authorization"] for request in other.requests] == [None]


async def test_a_loaded_model_is_preferred(serve, model_with):
    studio = serve("lmstudio", window=8192, models=["gemma-12b", "qwen-4b"], loaded=["qwen-4b"])
    status = await model_with(LLM_DISCOVERY_URLS=studio.url).status()
    assert (status.name, status.window) == ("qwen-4b", 8192)


@pytest.mark.parametrize("setting", ["LLM_API_URL", "LLM_DISCOVERY_URLS"])
async def test_a_model_that_is_pulled_later_is_found(serve, model_with, setting):
    ollama = serve("ollama")
    model = model_with(LLM_MODEL="phi4", **{setting: ollama.url})
    assert "Run: ollama pull phi4" in (await model.status()).problem
    ollama.models.append("phi4:latest")
    assert (await model.status()).name == "phi4"


async def test_a_server_that_goes_down_is_reported(serve, model_with):
    server, prompt = serve(), Prompt("", [], "Hi")
    model = model_with(LLM_API_URL=server.url)
    assert (await model.status()).problem is None
    server.close()
    with pytest.raises(ModelError, match=r"cannot be reached\. Start it"):
        await model.write(prompt, purpose="answer")
    assert "cannot be reached" in (await model.status()).problem and await model.room(prompt, 400) > 3000


async def test_nothing_is_offered_when_the_model_is_turned_off(model_with):
    status = await model_with(LLM_API_URL="none").status()
    assert "turned off" in status.problem and status.offer is None


async def test_a_cancelled_download_resumes_and_then_needs_no_network(hub, model_with, records, empty_cache):
    model = model_with(HF_ENDPOINT=hub.url)
    assert (await model.status()).offer.licence == "Apache-2.0"
    hub.stall_after, under_way = 400_000, asyncio.Event()
    download = asyncio.create_task(model.download(lambda done, total: done and under_way.set()))
    await under_way.wait()
    download.cancel()
    await asyncio.wait([download])
    hub.stall_after, progress = None, []
    await model.download(lambda *both: progress.append(both))

    assert hub.starts[0] == 0 and 250_000 <= hub.starts[1] <= 400_000 and progress[-1] == (len(WEIGHTS),) * 2
    assert (hub.host, "download", OFFERED_FILE.repository) in records.sent
    path = try_to_load_from_cache(OFFERED_FILE.repository, OFFERED_FILE.name, cache_dir=empty_cache)
    assert (empty_cache / path).read_bytes() == WEIGHTS
    hub.close()
    for started in (model, model_with()):
        assert (await started.status()).server == "the built-in runtime"


async def test_a_connection_that_keeps_dropping_gets_there(hub, model_with):
    hub.drop_after = 400_000
    await model_with(HF_ENDPOINT=hub.url).download(lambda *_: None)
    assert hub.starts == [0, 400_000, 800_000]


async def test_a_damaged_download_is_not_kept(hub, model_with):
    hub.corrupts, model = True, model_with(HF_ENDPOINT=hub.url)
    with pytest.raises(ModelError, match="arrived damaged"):
        await model.download(lambda *_: None)
    assert (await model.status()).offer


async def test_a_model_too_large_for_the_disk_is_refused(hub, model_with):
    hub.claimed_size = 10**15 - 1
    with pytest.raises(ModelError, match="Make room"):
        await model_with(HF_ENDPOINT=hub.url).download(lambda *_: None)
    assert not hub.starts
