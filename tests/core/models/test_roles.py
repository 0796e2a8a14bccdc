from contextlib import ExitStack

import pytest
from pydantic import BaseModel

from core.errors import ModelError, SettingsError
from core.models import Prompt
from tests.standins.model import error
from tests.standins.providers import Anthropic, OpenAI, OpenRouter

HELLO = Prompt("", (), "Say hello.")


class Verdict(BaseModel):
    agreed: bool


@pytest.fixture
def open_up():
    with ExitStack() as stack:
        yield stack.enter_context


def keys_at(server):
    sent = (request.headers.get("Authorization") or request.headers.get("x-api-key") for request in server.requests)
    return {key.removeprefix("Bearer ") for key in sent if key}


def by_the_words(body):
    return {"agreed": True} if '"agreed"' in body["messages"][-1]["content"] else "I agree."


async def test_each_provider_is_spoken_to_in_its_own_way_with_its_own_key(model_with, serve, open_up, records):
    chat, ollama = serve(key="the-chat-key"), serve("ollama", window=8192, models=["qwen3:4b"], script=by_the_words)
    openai = open_up(OpenAI("gpt-5-mini", script=lambda _: {"agreed": True}))
    router = open_up(OpenRouter("qwen/qwen3-32b:free", window=40_960, script=by_the_words))
    anthropic = open_up(Anthropic("claude-haiku-4-5", window=1_000_000, script=by_the_words))
    ollama.queue({"agreed": True})
    model = model_with(
        **openai.settings | router.settings | anthropic.settings,
        LLM_API_URL=chat.url,
        LLM_API_KEY=chat.key,
        OLLAMA_API_URL=ollama.url,
        LLM_HISTORY_MODEL="ollama/qwen3:4b",
        LLM_THINKING_MODEL="anthropic/claude-haiku-4-5",
    )
    doors = [model.for_role("history"), model.for_role("thinking")]
    doors += [model.for_role("critic", "openai/gpt-5-mini"), model.for_role("poet", "openrouter/qwen/qwen3-32b:free")]

    await model.write(HELLO, purpose="answer")
    for door in doors:
        assert (await door.decide(HELLO, Verdict, purpose="judge")).agreed

    statuses = [await door.status() for door in doors]
    assert [(s.window, s.local) for s in statuses] == [(8192, True), (10**6, False), (128_000, False), (40_960, False)]
    assert [(call.role, call.provider, call.outcome) for call in records.calls] == [
        ("chat", "", "ok"),
        ("history", "ollama", "ok"),
        ("thinking", "anthropic", "ok"),
        ("critic", "openai", "ok"),
        ("poet", "openrouter", "ok"),
    ]
    assert keys_at(ollama) == {"not-needed"}
    assert all(keys_at(server) == {server.key} for server in (chat, openai, router, anthropic))


async def test_names_with_a_slash_stay_with_the_server_that_has_them(model_with, serve, open_up):
    names = ["openai/gpt-oss-20b", "Qwen/Qwen3-8B", "anthropic/claude-haiku-4-5"]
    here, openai = serve("vllm", models=[*names, "openai/gpt-5"]), open_up(OpenAI("gpt-5"))

    for name in names:
        await model_with(**openai.settings, LLM_DISCOVERY_URLS=here.url, LLM_MODEL=name).write(HELLO, purpose="answer")
    model = model_with(LLM_API_URL=here.url, LLM_MODEL="openai/gpt-5", LLM_HISTORY_MODEL=names[2])
    await model.write(HELLO, purpose="answer")
    await model.for_role("history").write(HELLO, purpose="summarise")

    assert [body["model"] for body in here.chats] == [*names, "openai/gpt-5", names[2]]
    assert not openai.requests


async def test_a_provider_that_serves_chat_serves_the_other_roles_and_never_gets_the_local_key(model_with, open_up):
    openai = open_up(OpenAI("gpt-5", "gpt-4.1-mini", "gpt-4o"))
    model = model_with(
        **openai.settings,
        LLM_MODEL="openai/gpt-5",
        LLM_API_KEY="a-local-key",
        LLM_HISTORY_MODEL="gpt-4.1-mini",
        LLM_VISION_MODEL="gpt-4o",
    )

    for role in ("history", "thinking"):
        await model.for_role(role).write(HELLO, purpose="answer")
    await model.describe_image(b"picture", "image/png")

    assert [body["model"] for body in openai.chats] == ["gpt-4.1-mini", "gpt-5", "gpt-4o"]
    assert keys_at(openai) == {openai.key}
    with pytest.raises(ModelError, match="A private message stays here"):
        await model.check_sight(private=True)


async def test_a_server_of_its_own_has_its_own_window_and_key(model_with, serve, open_up, records):
    chat, small, own = serve(window=32_768, key="the-chat-key"), serve("plain", window=2048), serve(key="the-own-key")
    anthropic = open_up(Anthropic("claude-haiku-4-5-20251001"))
    model = model_with(
        LLM_API_URL=chat.url,
        LLM_API_KEY=chat.key,
        LLM_CONTEXT_TOKENS=32_768,
        LLM_HISTORY_API_URL=small.url,
        LLM_HISTORY_CONTEXT_TOKENS=2048,
        LLM_DEVILS_ADVOCATE_API_KEY=own.key,
        ANTHROPIC_API_URL=anthropic.url,
        LLM_THINKING_MODEL="anthropic/claude-haiku-4-5",
        LLM_THINKING_API_KEY=anthropic.key,
    )
    long = Prompt("", (), f"The key is {own.key}. " + "The tide is out. " * 1000)

    for door in (model, model.for_role("history"), model.for_role("devils-advocate", url=own.url)):
        await door.write(long, purpose="answer")
    await model.for_role("devils-advocate", "test-model").write(HELLO, purpose="answer")
    await model.for_role("thinking").write(HELLO, purpose="answer")

    assert [call.outcome for call in records.calls] == ["ok"] * 5
    assert (
        records.calls[1].prompt_tokens < 2048 < records.calls[2].prompt_tokens < 4096 < records.calls[0].prompt_tokens
    )
    assert (keys_at(chat), keys_at(small), keys_at(own)) == ({chat.key}, {"not-needed"}, {own.key})
    assert own.key not in str(chat.chats)


async def test_beside_a_chat_on_openrouter_a_roles_key_still_reaches_its_ollama(model_with, serve, open_up):
    router, ollama = open_up(OpenRouter("qwen/qwen3-32b")), serve("ollama", models=["qwen3:4b"], key="the-own-key")
    model = model_with(
        **router.settings,
        LLM_MODEL="openrouter/qwen/qwen3-32b",
        OLLAMA_API_URL=ollama.url,
        LLM_HISTORY_MODEL="ollama/qwen3:4b",
        LLM_HISTORY_API_KEY=ollama.key,
    )

    await model.for_role("history").write(HELLO, purpose="summarise")

    assert keys_at(ollama) == {ollama.key} and not router.requests


async def test_a_role_that_cannot_be_served_names_its_own_cure_and_takes_no_other_model(model_with, serve, open_up):
    chat, locked, anthropic = serve(), serve(key="another-key"), open_up(Anthropic("claude-haiku-4-5"))
    model = model_with(**anthropic.settings, LLM_API_URL=chat.url, LLM_HISTORY_API_URL=locked.url)
    anthropic.queue(error(400, "Your credit balance is too low to access the Anthropic API."))

    for door, cure in (
        (model.for_role("history"), "Check LLM_HISTORY_API_KEY"),
        (model.for_role("critic", url=locked.url), "Check LLM_CRITIC_API_KEY"),
        (model.for_role("critic", url="localhost"), "Mend the address in critic's file"),
        (model.for_role("critic", "openai/gpt-5"), "Set OPENAI_API_KEY"),
        (model.for_role("critic", "ollama/"), "Name one of Ollama's models"),
        (model.for_role("critic", "anthropic/claude-nine"), "no model called claude-nine"),
        (model.for_role("critic", "anthropic/claude-haiku-4-5"), "no credit left"),
        (model_with(LLM_API_URL="none").for_role("history"), "turned off"),
    ):
        with pytest.raises(ModelError, match=cure):
            await door.write(HELLO, purpose="answer")
    assert not chat.chats


@pytest.mark.parametrize(
    ("name", "value"),
    [("LLM_PRICES", "gpt-5=1,25/10"), ("LLM_PRICES", "gpt-5=-1/2"), ("LLM_CRITIC_CONTEXT_TOKENS", "8k")],
)
def test_a_bad_setting_is_named(configure, name, value):
    with pytest.raises(SettingsError, match=name):
        configure(**{name: value})


@pytest.mark.slow
async def test_the_roles_share_one_built_in_runtime(model_with, small_model, caplog, records):
    caplog.set_level("INFO")
    model = model_with(LLM_MODEL_PATH=small_model, LLM_THINKING_MODEL="qwen3:4b")

    for door in (model.for_role("history"), model.for_role("critic")):
        await door.write(HELLO, purpose="answer", reply_tokens=2)

    assert caplog.text.count("Starting the built-in runtime") == 1
    assert {call.role for call in records.calls if call.reply_tokens} == {"history", "critic"}
    assert "No local server has qwen3:4b" in (await model.for_role("thinking").status()).problem
