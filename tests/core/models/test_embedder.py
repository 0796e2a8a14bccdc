import numpy as np
import pytest

from core.models import Embedder, Model, hub
from tests.standins.hub import Hub

TEXTS = ["the cat sleeps on the warm sofa", "income tax " * 2000, "the cat sleeps", ""]


@pytest.fixture
async def embedder_with(configure, records, clock):
    embedders = []

    def build(**values):
        settings = configure(**values)
        embedders.append(Embedder(settings, records, Model(settings, records, records, clock)))
        return embedders[-1]

    yield build
    for embedder in embedders:
        await embedder.aclose()


def assert_meaningful(vectors):
    assert vectors.dtype == np.float32 and np.allclose(np.linalg.norm(vectors, axis=1), [1] * 4, atol=1e-4)
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1] + 0.3


@pytest.mark.parametrize("as_folder", [False, True])
async def test_the_real_embedder_needs_no_network_once_cached(real_embedder, embedder_with, records, as_folder):
    folder = hub.cached(hub.HubFile(real_embedder, "tokenizer.json")).parent
    assert_meaningful(await embedder_with(EMBEDDING_ONNX_MODEL=folder if as_folder else real_embedder).embed(TEXTS))
    assert not records.sent


async def test_a_failed_server_is_asked_again_only_after_a_pause(serve, embedder_with, clock, records):
    ollama = serve("ollama")
    embedder = embedder_with(LLM_API_URL=ollama.url, LLM_EMBEDDING_MODEL="embeddinggemma", OPENAI_API_TYPE="azure")
    assert await embedder.embed(TEXTS) is None and "ollama pull embeddinggemma" in embedder.problem
    ollama.models.append("embeddinggemma:latest")
    assert await embedder.embed(TEXTS) is None
    clock.advance(minutes=3)
    assert_meaningful(await embedder.embed(TEXTS))
    assert embedder.problem is None and records.sent == [(ollama.host, "embedding", "")] * 2


@pytest.mark.parametrize(("stall", "told"), [(1, "still being downloaded"), (None, "cannot be used")])
async def test_keywords_serve_while_a_download_hangs_or_brings_junk(empty_cache, embedder_with, records, stall, told):
    with Hub({("some/model", "tokenizer.json"): b"junk", ("some/model", "onnx/model.onnx"): b"more junk"}) as source:
        source.stall_after = stall
        embedder = embedder_with(EMBEDDING_ONNX_MODEL="some/model", HF_ENDPOINT=source.url)
        assert await embedder.embed(TEXTS) is None and told in embedder.problem
        assert (source.host, "download", "some/model") in records.sent
