"""From a topic to a checked report."""

import asyncio
import json
import threading

import pytest

from core.messages import Answer, Source
from core.models.door import Written
from nodes.bibliography import Bibliography
from nodes.drafts import tidied
from nodes.verbs.research import ResearchArguments
from nodes.verbs.research.speech import asked_for
from tests.household import is_plan, task_of
from tests.standins.model import error, prompt_tokens

TOPIC = "the Skerry lighthouse"
FACTS = {
    "height": "The Skerry lighthouse has a height of 41 metres.",
    "builder": "The builder of the Skerry lighthouse was Morag Innes.",
    "ferry": "The ferry to the Skerry lighthouse costs £12.",
}
OUTLINE = {"questions": [{"question": f"What of its {side}?", "query": f"Skerry lighthouse {side}"} for side in FACTS]}
REPORT = f"""## The Skerry lighthouse

{FACTS["ferry"][:-1]} [1].

### What of its height?

{FACTS["height"][:-1]} [2].

### What of its builder?

{FACTS["builder"][:-1]} [3].

### What of its ferry?

{FACTS["ferry"][:-1]} [1]."""


def writer(body):
    task = task_of(body)
    if is_plan(body):
        return OUTLINE if "short report" in task else {"route": "earlier", "lookups": []}
    asked = task.partition("<message>")[2].partition("</message>")[0]
    return next((fact for side, fact in FACTS.items() if side in asked), FACTS["ferry"])[:-1] + " [1]."


def publish(penny, *filler):
    """A page for each side of the topic, which only a search for that side finds."""
    urls = {side: penny.site.article(side, f"Skerry {side}", fact, *filler) for side, fact in FACTS.items()}
    penny.searxng.results = lambda query: [
        {"url": url, "title": side, "content": ""} for side, url in urls.items() if side in query
    ]
    penny.model.script = writer
    return urls


@pytest.mark.parametrize("request_", [f"/research {TOPIC}", f"Could you research {TOPIC} for me?"])
async def test_a_report_comes_with_progress_and_can_be_asked_about(penny, request_):
    urls = publish(penny)
    find, together = penny.searxng.results, threading.Barrier(3, timeout=10)
    penny.searxng.results = lambda query: (together.wait(), find(query))[1]

    async with penny.stream(request_) as stream:
        *progress, reply = [event async for event in stream]

    assert reply["text"] == REPORT
    assert [(each["n"], each["url"]) for each in reply["sources"]] == [
        (1, urls["ferry"]),
        (2, urls["height"]),
        (3, urls["builder"]),
    ]
    told = [event["text"] for event in progress if event["type"] == "status"]
    assert {"Searching for “Skerry lighthouse ferry”…", "Writing 2 of 3: What of its builder?"} <= set(told)
    assert told.count("Summing up…") == 1
    why = await penny.say("/why")
    assert "- Skerry lighthouse builder" in why
    assert f"“{FACTS['height']}” from {urls['height']}" in why
    follow_up = await penny.ask("And its height?")
    assert [source["url"] for source in follow_up["sources"]] == [urls["height"]]
    assert len(penny.searxng.queries) == 3


@pytest.mark.parametrize("request_", [f"/research {TOPIC}", f"Research {TOPIC}"])
async def test_a_stop_in_the_middle_resumes_at_the_section_in_hand(penny, request_):
    publish(penny)
    penny.model.queue(writer, writer, penny.model.endless())
    async with penny.stream(request_, id="once"):
        while len(penny.model.chats) < 3:  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    await penny.start()

    assert await penny.say(request_, id="once") == REPORT
    assert (len(penny.searxng.queries), len(penny.site.requests)) == (3, 3)
    assert sum("What of its height?" in task_of(body) for body in penny.model.chats) == 1


async def test_a_program_gets_progress_and_a_limit_on_sources_within_a_small_window(penny):
    publish(penny, *(f"In {year} the Skerry lighthouse keeper logged {year % 97} ships." for year in range(1700, 2000)))
    await penny.say("/config EVIDENCE_MAX_CHARS 100000")

    streamed = await penny.api.post("/api/verbs/research/stream", json={"topic": TOPIC, "depth": "Quick"})
    report = await penny.do("research", topic=TOPIC, depth="deep", max_sources=2)

    *progress, done = [json.loads(line[5:]) for line in streamed.text.splitlines() if line.startswith("data:")]
    assert "Searching for “Skerry lighthouse height”…" in [event["text"] for event in progress]
    assert done["type"] == "done"
    assert "###" not in done["text"]
    assert len(report["sources"]) == 2
    assert [bool(each["gap"]) for each in report["data"]["questions"]] == [True, False, False, False, True]
    assert "### Overview\n\n_I found nothing on this._" in report["text"]
    assert 2500 < max(prompt_tokens(body) + body["max_tokens"] for body in penny.model.chats) <= 4096


async def test_a_false_sentence_is_repaired_or_never_shown_as_fact_and_a_failing_model_leaves_quotes(penny):
    publish(penny)
    tall, builder = "The Skerry lighthouse has a height of 60 metres [1].", "It was built by Angus Reid [1]."
    penny.model.queue(writer, tall, writer, builder, builder)
    penny.model.script = lambda _: error(400, "Out of memory")

    text = await penny.say(f"/research {TOPIC}")

    assert "41 metres [1]." in text
    assert f"so I quote the sources._\n\n> {FACTS['builder']} [2]" in text
    assert f"> {FACTS['ferry']} [3]" in text
    assert "Out of memory" in text
    assert "60 metres" not in text
    assert "Angus" not in text


async def test_a_summary_that_does_not_hold_is_left_out(penny):
    publish(penny)
    penny.model.queue(*[writer] * 4, *[f"{FACTS['height']} It cost £9,000 [1]."] * 2)

    assert (await penny.say(f"/research {TOPIC}")).startswith("## The Skerry lighthouse\n\n### What of its height?")
    assert "£9,000" in await penny.say("/why")


async def test_no_query_holds_the_owners_details_and_a_stray_one_is_replaced(penny):
    await penny.say("/profile Ada Quill, London")
    queries = ["Skerry lighthouse Ada Quill ada@example.org 07700 900123 London", "pizza dough", "lighthouse Skerry"]
    penny.model.queue({"questions": [{"question": f"Question {query}?", "query": query} for query in queries]})

    report = await penny.do("research", topic="Skerry lighthouse, for Ada Quill")

    assert [each["question"] for each in report["data"]["questions"]][1] == "Problems and criticism"
    assert "Skerry lighthouse" in penny.searxng.queries
    assert not [word for word in ("Ada", "Quill", "@", "900", "London", "pizza") if word in str(penny.searxng.queries)]
    assert report["text"].endswith("I found nothing on this.")


async def test_with_no_model_she_quotes_and_tells_of_failures_and_bad_input(modelless):
    penny = modelless
    penny.publish("Skerry lighthouse", FACTS["height"])
    await penny.say(f"/schedule every day at 9am research {TOPIC}")
    await penny.wait(days=1)

    [briefing] = await penny.unprompted()
    assert f"### Overview\n\n> {FACTS['height']} [1]" in briefing["text"]
    assert briefing["text"].count("41 metres") == 1
    assert "no model could write" in briefing["text"]

    penny.searxng.json_enabled = False
    assert (await penny.say(f"Research {TOPIC}")).count("SearXNG answered 403") == 1
    assert (await penny.audit())[-1]["ending"] == "failure"
    assert "Name a topic" in await penny.say("/research deep")
    wrong = [{"topic": "ada@example.org"}, {"topic": "x", "depth": "vast"}, {"topic": "x", "max_sources": 0}, {}]
    assert {(await penny.call("research", **given)).status_code for given in wrong} == {422}
    assert (await penny.call("research", topic="word " * 300)).status_code == 413


def test_a_section_that_ran_in_circles_is_tidied():
    assert tidied(Written("It is tall [1].\n\n\nIt is tall [1].\n\nIt is old [2]. It is", cut_off=True)) == (
        "It is tall [1].\n\nIt is old [2]."
    )


def test_renumbering_leaves_code_alone():
    cited = Bibliography()
    first, second = (Source(n=n, url=f"https://example.org/{n}", title="", quotes=["q"]) for n in (1, 2))
    cited.cite(second)

    assert cited.renumbered(Answer(text="`a[1]` [1], b [2].", sources=[first, second])) == "`a[1]` [2], b [1]."


@pytest.mark.parametrize(
    ("text", "topic", "depth"),
    [
        ("research heat pumps", "heat pumps", "standard"),
        ("Research whether heat pumps are worth it, please.", "whether heat pumps are worth it", "standard"),
        ("research Italy in depth for me", "Italy", "deep"),
        ("do some quick research on e-bikes?", "e-bikes", "quick"),
        ("write me a detailed research report on tides", "tides", "deep"),
        ("do a deep dive into RISC-V", "RISC-V", "deep"),
        ("research deep sea mining", "deep sea mining", "standard"),
        ("I need a research report on tides", "tides", "standard"),
        ("research used cars", "used cars", "standard"),
        ("Research: is coffee bad", "is coffee bad", "standard"),
    ],
)
def test_requests_are_heard(text, topic, depth):
    heard = ResearchArguments(**asked_for(text))
    assert (heard.topic, heard.depth) == (topic, depth)


@pytest.mark.parametrize(
    "text",
    [
        "research shows that sleep helps",
        "Research is hard",
        "Research on mice suggests otherwise",
        "research published last year disagrees",
        "research clearly shows it",
        "Research grants in Norway?",
        "research budgets have been cut",
        "Research went well today",
        "Research Council of Norway deadline",
        "research engineer vs research scientist",
        "Research the other day showed that cats purr",
        "Deep research on chatbots is expensive",
        "research it",
        "research that one",
        "research",
        "what is research?",
        "I do research on bees",
    ],
)
def test_talk_of_research_is_no_request(text):
    assert asked_for(text) is None
