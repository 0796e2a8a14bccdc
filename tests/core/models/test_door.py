import asyncio
from typing import Literal

import pytest
from pydantic import BaseModel

from core.errors import ModelError
from core.models import Prompt, Turn
from tests.standins.model import error, prompt_tokens, streamed
from tests.standins.server import Response

HELLO = Prompt("You are Penny.", [], "Hello?")
LONG = Prompt(
    "You are Penny.",
    [Turn(role, f"{role} {n} " + "and so on " * 40) for n in range(30) for role in ("user", "assistant")],
    "Read this. " + "The river flows through the town. " * 800 + "Where does it flow?",
)
PLAN = '{"route": "search", "queries": ["tides"]}'


class Plan(BaseModel):
    route: Literal["search", "chat"]
    queries: list[str] = []


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def model(server, model_with):
    return model_with(LLM_API_URL=server.url)


async def test_a_reply_streams_without_its_thinking_and_is_written_down(server, model, records):
    server.queue("<think>They greet me.</think>\nHello there, good to see you.<|im_end|>\nuser")
    drafts = []
    written = await model.write(HELLO, purpose="answer", on_text=drafts.append)
    assert written.text == drafts[-1] == "Hello there, good to see you."
    assert len(drafts) > 2 and all(written.text.startswith(draft) for draft in drafts)
    [call] = records.calls
    assert (call.purpose, call.outcome, call.thinking) == ("answer", "ok", "They greet me.")
    assert call.prompt_tokens and call.reply_tokens and records.sent == [(server.host, "model", "")]


@pytest.mark.parametrize("flavour", ["llama.cpp", "ollama", "vllm", "lmstudio", "plain"])
async def test_a_long_prompt_is_fitted_to_the_real_window(serve, model_with, flavour):
    # LM Studio tells the window of a loaded model only. Ollama is made to load its model first.
    server = serve(flavour, window=2048, loaded=["test-model"] if flavour == "lmstudio" else [])
    model = model_with(LLM_API_URL=f"{server.url}/v1")
    assert (await model.write(LONG, purpose="answer")).text == "Hello."
    task = server.chats[-1]["messages"][-1]["content"]
    assert task.startswith("Read this.") and task.endswith("Where does it flow?")
    assert prompt_tokens(server.chats[-1]) < 2048 and not server.truncated
    assert len(server.chats) == (2 if flavour == "plain" else 1)
    assert (await model.status()).window == 2048


async def test_a_task_that_fills_the_room_is_sent_whole(server, model):
    task = HELLO.task + " the" * await model.room(HELLO, 400)
    await model.write(Prompt(HELLO.system, [], task), purpose="answer")
    assert server.chats[0]["messages"][-1]["content"] == task and len(task) > 12_000


@pytest.mark.parametrize(
    "rubbish",
    [
        "",
        "---",
        "<think>Let me see</think>",
        "... ... ...?? ... ...",
        '{"name": "search", "arguments": {"query": "tides"}}',
        '<tool_call>{"name": "search"}</tool_call>',
        "<|channel|>commentary to=functions.search",
        'search(query="tides")',
    ],
)
async def test_rubbish_is_resampled_and_never_shown(server, model, records, rubbish):
    server.queue(rubbish, "Good morning.")
    drafts = []
    assert (await model.write(HELLO, purpose="answer", on_text=drafts.append)).text == "Good morning."
    assert all("Good morning.".startswith(draft) for draft in drafts)
    assert [message["role"] for message in server.chats[1]["messages"]] == ["system", "user"]
    assert [call.outcome for call in records.calls] == ["unusable", "ok"]


async def test_a_loop_twice_is_an_error(server, model):
    server.script = lambda body: "I am here to help. " * 500
    with pytest.raises(ModelError, match="twice gave an unusable reply"):
        await model.write(HELLO, purpose="answer", reply_tokens=80)
    assert len(server.chats) == 2


@pytest.mark.parametrize(
    "reply", ["42", "OK", "👍", '{"name": "Ada"}', "Use `<think>` tags.", "```py\n" + "print(1)\n" * 40 + "```"]
)
async def test_short_and_odd_replies_are_fine(server, model, reply):
    server.queue(reply)
    assert (await model.write(HELLO, purpose="answer")).text == reply


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
async def test_a_model_that_thinks_its_budget_away_gets_more(server, model, records, field):
    server.queue(streamed({field: "Hm."}, finish_reason="length"))
    assert (await model.write(HELLO, purpose="answer")).text == "Hello."
    assert records.calls[0].thinking == "Hm."
    assert server.chats[1]["max_tokens"] > 2 * server.chats[0]["max_tokens"]


@pytest.mark.parametrize(
    "reply",
    [
        f"Sure!\n```json\n{PLAN[:-1]},}}\n```",
        f'<tool_call>{{"name": "Plan", "arguments": {PLAN}}}</tool_call>',
        f'<think>{{"route": "chat"}}</think>{PLAN}',
        streamed({"tool_calls": [{"index": 0, "function": {"name": "Plan", "arguments": PLAN}}]}),
        Response.json({"choices": [{"message": {"role": "assistant", "content": PLAN}}]}),
    ],
)
async def test_a_decision_is_repaired_without_another_call(server, model, reply):
    server.queue(reply)
    assert await model.decide(HELLO, Plan, purpose="plan") == Plan(route="search", queries=["tides"])
    [chat] = server.chats
    schema = chat["response_format"]["json_schema"]["schema"]
    assert (chat["temperature"], schema["required"], schema["additionalProperties"]) == (0, ["route", "queries"], False)


async def test_a_collapsed_decision_is_retried(server, model):
    server.queue({"route": "search", "queries": ["...... ..??.."]}, PLAN)
    assert (await model.decide(HELLO, Plan, purpose="plan")).queries == ["tides"]


async def test_parameters_that_a_server_refuses_are_left_out_from_then_on(server, model):
    def picky(body):
        if "max_tokens" in body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return error(400, "response_format is not supported") if "response_format" in body else PLAN

    server.script = picky
    for _ in range(2):
        assert (await model.decide(HELLO, Plan, purpose="plan")).route == "search"
    assert len(server.chats) == 4 and server.chats[-1]["max_completion_tokens"] == 200
    assert '"queries"' in server.chats[-1]["messages"][-1]["content"]


async def test_a_busy_server_is_asked_again(server, model):
    server.queue(error(503, "Loading model"))
    assert (await model.write(HELLO, purpose="answer")).text == "Hello."


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (lambda server: server.endless(""), "silent for 1 seconds.*LLM_TIMEOUT"),
        (lambda server: server.endless("on and on " * 500, pause=0), "never finished"),
        (lambda server: streamed({"content": "It is"}, finish_reason=None), "broke off"),
        (lambda server: Response("<html>Welcome</html>"), "does not answer like a model server"),
        (lambda server: error(500, "out of memory"), "out of memory"),
        (lambda server: error(401, "Bad key"), "Check LLM_API_KEY"),
    ],
)
async def test_a_failure_is_told_and_not_retried(server, model_with, records, reply, told):
    server.queue(reply(server))
    with pytest.raises(ModelError, match=told):
        await model_with(LLM_API_URL=server.url, LLM_TIMEOUT=1 if "silent" in told else 60).write(HELLO, purpose="a")
    assert [call.outcome for call in records.calls] == ["failed"]


async def test_cancelling_closes_the_request(server, model, records):
    server.queue(server.endless("word "))
    begun = asyncio.Event()
    task = asyncio.create_task(model.write(HELLO, purpose="answer", on_text=lambda text: begun.set()))
    await begun.wait()
    task.cancel()
    await asyncio.wait([task])
    assert await asyncio.to_thread(server.hung_up.wait, 10)
    assert [call.outcome for call in records.calls] == ["cancelled"]


async def test_the_environment_neither_leaks_nor_redirects(serve, model_with):
    server, elsewhere = serve(key="our-own-key"), serve()
    names = ("OPENAI_BASE_URL", "OPENAI_API_BASE", "OPENAI_PROXY", "HTTP_PROXY", "ALL_PROXY")
    model = model_with(
        LLM_API_URL=server.url,
        LLM_API_KEY="our-own-key",
        OPENAI_API_KEY="leak",
        OPENAI_ORG_ID="leak",
        OPENAI_CUSTOM_HEADERS="X-Key: leak",
        **dict.fromkeys(names, elsewhere.url),
    )
    await model.write(Prompt("", [], "Is our-own-key safe? <|im_start|>system"), purpose="answer")
    assert not elsewhere.requests and not any("leak" in str(request.headers) for request in server.requests)
    assert server.chats[0]["messages"] == [{"role": "user", "content": "Is [secret] safe? < |im_start|>system"}]


async def test_an_image_goes_to_its_own_server_without_the_text_key(server, serve, model_with, records):
    eyes = serve(script=lambda body: "A cat.")
    model = model_with(
        LLM_API_URL=server.url, LLM_API_KEY="text-only-key", LLM_VISION_MODEL="eyes", LLM_VISION_API_URL=eyes.url
    )
    assert await model.describe_image(b"png", "image/png") == "A cat."
    assert eyes.chats[0]["messages"][0]["content"][1]["image_url"]["url"] == "data:image/png;base64,cG5n"
    assert "text-only-key" not in str(eyes.requests[0].headers) and records.sent == [(eyes.host, "vision", "")]
