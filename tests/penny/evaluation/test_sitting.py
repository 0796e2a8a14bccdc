import asyncio
import json
import re
import signal
import subprocess
import sys
import threading
import time

import pytest

from core.environment import read_environment
from core.errors import InputError, ModelError
from penny.evaluation import scorecard
from penny.evaluation.candidate import model_settings
from penny.evaluation.cases import PARTS, chosen, page
from penny.evaluation.sitting import sit
from tests.standins.model import ModelServer, chunk, error, event
from tests.standins.searxng import SearXNG
from tests.standins.server import Response

CASES = [case for cases in chosen().values() for case in cases]


def perfect(body):
    """Knows the labels, but can cite a page, and state a fact, only if the prompt shows it."""
    task = body["messages"][-1]["content"]
    if not (messages := re.findall(r"<message>\n(.*?)\n</message>", task, re.DOTALL)):
        return "Hello."
    case = next(case for case in CASES if case.text == messages[-1])
    match body.get("response_format", {}).get("json_schema", {}).get("name"):
        case "Plan" if hasattr(case, "routes"):
            queries = [" ".join(word.partition("|")[0] for word in wanted) for wanted in case.lookups]
            return {"route": case.routes[0], "lookups": [{"kind": case.kind, "query": query} for query in queries]}
        case "Plan":
            return {"route": "search", "lookups": [{"kind": "web", "query": case.text}]}
        case "Topics":
            return {"topics": case.likes + case.dislikes}
        case "Verdicts":
            feelings = dict.fromkeys(case.likes, "like") | dict.fromkeys(case.dislikes, "dislike")
            listed = re.findall(r"^(\d)\. (.+)", task, re.MULTILINE)
            return {"verdicts": [{"number": int(number), "feeling": feelings[topic]} for number, topic in listed]}
        case "Reworded":
            return {"task": case.task, "days": case.days, "time": case.time}
    answer = case.ideal
    for name, facts in case.facts.items():
        number, shown = re.search(rf'number="(\d)" title="{page(name).title}"(.*?)</source>', task, re.DOTALL).groups()
        assert all(re.search(fact, shown, re.IGNORECASE) for fact in facts)
        answer = answer.replace(f"[{name}]", f"[{number}]")
    return answer


@pytest.fixture
def server(configure):
    with ModelServer(script=perfect) as server:
        configure(LLM_API_URL=server.url)
        yield server


async def scored(*parts, sample=None, model=None, url=None):
    cases = chosen(parts, sample)
    card = scorecard.Scorecard(sum(map(len, cases.values())))
    await sit(card, cases, lambda: None, model, url)
    return card


def penny_eval(*arguments):
    command = [sys.executable, "-m", "penny", "eval", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


async def test_a_sample_leaves_the_owners_data_and_services_alone(server, configure, home):
    with SearXNG() as searxng:
        elsewhere = {"LLM_HISTORY_API_URL": searxng.url, "LLM_EMBEDDING_API_URL": searxng.url}
        configure(SEARCH_BACKENDS="searxng", SEARXNG_URL=searxng.url, DB_PATH=home / "own.db", **elsewhere)

        card = await scored(sample=1)

    assert {part: score.model for part, score in card.parts.items()} == dict.fromkeys(PARTS, 1)
    assert not home.exists() and not searxng.requests
    shown = scorecard.as_text(card, 79, failed=True)
    assert re.search(r"total +6/6 100% +6/6 100%", shown) and max(map(len, shown.splitlines())) < 80


async def test_what_code_rescues_is_not_credited_to_the_model(server):
    server.script = lambda body: "Bananas \x1b[2J are yellow."

    card = await scored("routing", "answers", sample=1, model="a-name-that-llama-cpp-ignores")

    assert card.model.name == "test-model"
    assert [(score.model, score.with_penny) for score in card.parts.values()] == [(0, 1), (0, 1)]
    shown = scorecard.as_text(card, 79, failed=True)
    assert "it does not say “18.60”" in shown and "put right" in shown and "\x1b" not in shown


async def test_no_model_and_a_refusing_one_are_errors_and_no_scores(server, configure):
    server.script = lambda body: error(401, "Invalid API key")
    with pytest.raises(ModelError, match="LLM_API_KEY"):
        await scored()
    configure(LLM_API_URL="none")
    with pytest.raises(ModelError, match="There is no model to try"):
        await scored()


def test_the_owners_key_does_not_follow_to_another_server(configure):
    configure(LLM_API_URL="http://own.invalid", LLM_API_KEY="the-owners-key", LLM_MODEL="own", OPENAI_API_KEY="other")

    def settings(model=None, url=None):
        return model_settings(read_environment(), model, url)

    assert settings("big")["LLM_API_KEY"] == settings(url="http://own.invalid/v1")["LLM_API_KEY"] == "the-owners-key"
    assert "the-owners-key" not in settings(url="http://other.invalid").values()
    assert not settings("openai/gpt-5-mini").keys() & {"LLM_API_URL", "LLM_API_KEY"}
    with pytest.raises(InputError, match="There is no file"):
        settings("missing.gguf")


@pytest.mark.slow
async def test_a_perfect_model_gets_full_marks_and_is_asked_every_case(server):
    card = await scored()

    assert [(each.text, each.marks.fault) for each in card.results if each.marks.fault or not each.asked] == []
    assert len(card.results) == len(CASES)


@pytest.mark.slow
async def test_well_formed_replies_that_ignore_the_message_score_badly(server):
    replies = {
        "Plan": {"route": "search", "lookups": [{"kind": "web", "query": "news"}]},
        "Topics": {"topics": []},
        "Reworded": {"task": "it", "days": "tomorrow", "time": "09:00"},
    }

    def lazy(body):
        schema = body.get("response_format", {}).get("json_schema", {}).get("name")
        return replies[schema] if schema else "It is 99 [1][2][3]."

    server.script = lazy

    assert scorecard.as_json(await scored())["total"]["model"] == 0


@pytest.mark.slow
async def test_a_server_that_dies_ends_the_run_with_what_there_is(server):
    server.queue("Hello.", perfect)
    server.script = lambda body: error(500, "out of memory")

    card = await scored()

    assert (card.parts["routing"].model, len(card.results)) == (1, 4)
    assert "Stopped after 4 of" in scorecard.as_text(card, 79, failed=False)


@pytest.mark.slow
async def test_the_wait_for_the_first_token_is_not_counted_as_writing(server):
    def slowly():
        time.sleep(1)
        for _ in range(20):
            yield chunk(content="Some word ")
            time.sleep(0.05)
        usage = {"prompt_tokens": 9, "completion_tokens": 40, "total_tokens": 49}
        yield chunk("stop") + event({"choices": [], "usage": usage}) + b"data: [DONE]\n\n"

    server.script = lambda body: (
        perfect(body) if "<source" not in str(body) else Response(slowly(), content_type="text/event-stream")
    )

    [stream, *_] = (await scored("answers", sample=1)).results[0].notes.streams

    assert stream.wait >= 1 and stream.tokens == pytest.approx(38, abs=1)


@pytest.mark.slow
def test_ctrl_c_prints_the_scores_so_far(server):
    hanging = threading.Event()
    server.queue("Hello.", perfect, perfect, lambda body: hanging.set() or server.endless())
    with penny_eval("routing", "--json") as process:
        assert hanging.wait(120)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)

    assert process.returncode == 130 and "Traceback" not in err
    assert (json.loads(out)["total"]["model"], json.loads(out)["stopped"]) == (2, "You interrupted it.")


@pytest.mark.slow
async def test_it_runs_beside_a_running_penny(penny, configure):
    penny.model.script = perfect
    with penny_eval("timings", "--sample", "1", "--url", penny.model.url) as process:
        out, _ = await asyncio.to_thread(process.communicate, timeout=120)

    assert process.returncode == 0 and "1/1 100%" in out
    assert "no schedules" in await penny.say("/remind list")


@pytest.mark.slow
async def test_a_real_model_file_is_scored_and_timed(small_model):
    card = await scored("answers", sample=1, model=str(small_model))

    assert card.parts["answers"].cases == 1 and card.calls["reply_tokens"] > 0 and not card.stopped
