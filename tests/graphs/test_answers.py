"""From a question to a checked answer."""

from itertools import pairwise

import pytest

from tests.household import plan, task_of
from tests.standins.model import error, prompt_tokens
from tests.standins.server import Response

LIGHTHOUSE = (
    "The Skerry lighthouse was built in 1874 by the engineer Morag Innes. It is 41 metres tall.",
    "The keeper's cottage is now a museum. On Sundays the museum opens at 11:00 and closes at 15:00.",
)
QUESTION = "How tall is the Skerry lighthouse?"
SEARCH = plan("search", "Skerry lighthouse height tall")


async def test_a_question_takes_two_model_calls_and_cites_its_quote(penny):
    url = penny.publish("Skerry lighthouse", *LIGHTHOUSE, published="2024-03-02")
    penny.model.queue(SEARCH, "The Skerry lighthouse is 41 metres tall [1].")

    reply = await penny.ask(QUESTION)

    assert reply["text"] == "The Skerry lighthouse is 41 metres tall [1]."
    [source] = reply["sources"]
    assert (source["n"], source["url"], source["title"], source["date"]) == (1, url, "Skerry lighthouse", "2024-03-02")
    assert "41 metres tall" in " ".join(source["quotes"])
    assert penny.searxng.queries == ["Skerry lighthouse height tall"]
    assert [call.purpose for call in await penny.memory.runs.calls(reply["run_id"])] == ["plan", "answer"]


async def test_a_wrong_source_number_is_mended_and_an_invented_link_removed(penny):
    penny.publish("Skerry ferry", "The ferry to the Skerry lighthouse leaves from the north pier in summer.")
    url = penny.publish("Skerry lighthouse", *LIGHTHOUSE)
    penny.model.queue(SEARCH, "It is [41 metres tall](https://made-up.example/skerry) [9].")

    reply = await penny.ask(QUESTION)

    assert reply["text"] == "It is 41 metres tall [1]."
    assert [source["url"] for source in reply["sources"]] == [url]


async def test_a_false_sentence_gets_one_repair(penny):
    penny.publish("Skerry lighthouse", *LIGHTHOUSE)
    penny.model.queue(SEARCH, "It is 60 metres tall [1].", "It is 41 metres tall [1].")

    assert await penny.say(QUESTION) == "It is 41 metres tall [1]."
    assert "60 metres" in task_of(penny.model.chats[-1])


@pytest.mark.parametrize("repair", ["It is 41 metres tall [1]. It cost £9,000 [1].", error(500, "Out of memory")])
async def test_a_sentence_that_fails_again_is_marked_and_loses_its_citation(penny, repair):
    penny.publish("Skerry lighthouse", *LIGHTHOUSE)
    penny.model.queue(SEARCH, "It is 41 metres tall [1]. It cost £9,000 [1].", repair)

    text = await penny.say(QUESTION)

    assert text == "It is 41 metres tall [1]. It cost £9,000. _(unconfirmed)_"
    assert len(penny.model.chats) == 3


async def test_when_nothing_passes_she_quotes_instead(penny):
    penny.publish("Skerry lighthouse", *LIGHTHOUSE)
    penny.model.queue(SEARCH)
    penny.model.script = lambda _: "It is 300 metres tall [1]."

    reply = await penny.ask(QUESTION)

    assert "300" not in reply["text"]
    assert "It is 41 metres tall." in reply["text"] and "couldn't confirm" in reply["text"]


@pytest.mark.parametrize("failure", [error(500, "Out of memory"), "---", "." * 80, "<think>Hm.</think>"])
async def test_a_model_that_fails_mid_turn_leaves_quotes_and_the_reason(penny, failure):
    url = penny.publish("Skerry lighthouse", *LIGHTHOUSE)
    penny.model.script = lambda _: failure

    reply = await penny.ask(QUESTION)

    assert reply["text"].startswith("> ") and "41 metres" in reply["text"]
    assert "Out of memory" in reply["text"] or "unusable reply" in reply["text"]
    assert reply["sources"][0]["url"] == url


async def test_a_model_that_hangs_is_waited_for_once(penny):
    await penny.start(LLM_TIMEOUT=0.3)
    penny.publish("Skerry lighthouse", *LIGHTHOUSE)
    penny.model.script = lambda _: penny.model.hang() or ""

    reply = await penny.ask(QUESTION)

    assert "41 metres" in reply["text"] and "LLM_TIMEOUT" in reply["text"]
    assert [call.purpose for call in await penny.memory.runs.calls(reply["run_id"])] == ["plan"]


async def test_quote_mode_keeps_to_600_characters_and_keeps_the_page_as_text(modelless):
    filler = [
        f"Visitor {n} stood in the rain and wondered aloud to a friend how many metres tall the Skerry lighthouse was."
        for n in range(40)
    ]
    modelless.publish(
        "Skerry", "The Skerry lighthouse is *41* metres tall ![x](//evil.example/x) <b>really</b>.", *filler
    )

    reply = await modelless.ask("How many metres tall is the Skerry lighthouse?")

    assert 300 < sum(len(quote) for source in reply["sources"] for quote in source["quotes"]) <= 600
    assert r"is \*41\* metres tall !\[x\]" in reply["text"] and r"\<b>" in reply["text"]
    assert "no model" in reply["text"].lower()


async def test_a_slow_page_and_a_dead_one_do_not_hold_the_answer(modelless):
    await modelless.say("/config SLOW_PAGE_SECONDS 0.1")
    modelless.publish("Slow", "The Skerry lighthouse is very tall indeed.", delay=100)
    modelless.list_result(f"{modelless.site.url}/gone", "Gone")
    modelless.list_result(modelless.site.add("/broken", Response("Oops, a tall Skerry lighthouse", 500)), "Broken")
    url = modelless.publish("Skerry lighthouse", *LIGHTHOUSE)

    reply = await modelless.ask(QUESTION)

    assert [source["url"] for source in reply["sources"]] == [url]
    assert "took too long" in await modelless.say("/why")


async def test_snippets_serve_when_no_page_can_be_read_and_are_labelled(penny):
    penny.list_result(f"{penny.site.url}/gone", "Skerry", "The Skerry lighthouse is 41 metres tall.")
    penny.model.queue(SEARCH, "It is 41 metres tall [1].")

    reply = await penny.ask(QUESTION)

    assert "search snippets" in reply["text"]
    assert reply["sources"][0]["kind"] == "snippet"


async def test_an_outage_is_told_apart_from_finding_nothing(penny):
    penny.model.script = lambda _: SEARCH
    assert (await penny.say(QUESTION)).startswith("I found nothing on")

    penny.searxng.json_enabled = False
    reply = await penny.ask(QUESTION)
    assert "Search failed" in reply["text"] and "403" in reply["text"] and not reply["sources"]
    assert len(penny.model.chats) == 2, "with no evidence, the model is never asked to answer"


async def test_thin_evidence_gets_one_more_search_if_steps_allow(modelless):
    poor = {"url": modelless.site.article("/poor", "Birds", "Puffins nest on the cliffs every year."), "title": "Birds"}
    good = {"url": modelless.site.article("/good", "Skerry lighthouse", *LIGHTHOUSE), "title": "Skerry"}
    modelless.searxng.results = lambda query: [poor] if query.startswith("How") else [good]

    assert "41 metres" in await modelless.say(QUESTION)
    assert modelless.searxng.queries == [QUESTION, "tall Skerry lighthouse"]

    await modelless.say("/config MESSAGE_MAX_STEPS 1")
    assert "Puffins" not in await modelless.say(QUESTION)
    assert len(modelless.searxng.queries) == 3


@pytest.mark.parametrize("has_model", [True, False])
async def test_each_part_has_its_own_query_and_one_that_found_nothing_is_named(penny, has_model):
    url = penny.site.article("/skerry", "Skerry lighthouse", *LIGHTHOUSE)
    penny.searxng.results = lambda query: [{"url": url, "title": "Skerry"}] * ("Skerry" in query)
    penny.model.queue(plan("search", "tall Skerry lighthouse", "Orrin bridge designer"), "It is 41 metres tall [1].")
    if not has_model:
        await penny.start(LLM_API_URL="none")

    text = await penny.say("How tall is the Skerry lighthouse, and who designed the Orrin bridge?")

    assert "41 metres" in text
    assert "I found nothing on" in text and "Orrin bridge" in text
    assert not any("Skerry" in query and "Orrin" in query for query in penny.searxng.queries)


async def test_a_follow_up_reuses_the_last_pages(penny):
    url = penny.publish("Skerry lighthouse", *LIGHTHOUSE)
    penny.model.queue(plan("search", "Skerry museum"), "The keeper's cottage is now a museum [1].")
    await penny.say("Is there a museum at Skerry?")
    sent = len(penny.sent_out)
    penny.model.queue(plan("earlier", "Skerry museum Sundays"), "On Sundays it opens at 11:00 [1].")

    reply = await penny.ask("and on Sundays?")

    assert reply["text"] == "On Sundays it opens at 11:00 [1]." and reply["sources"][0]["url"] == url
    assert len(penny.sent_out) == sent


async def test_a_follow_up_that_the_last_pages_cannot_answer_becomes_a_whole_query(modelless):
    modelless.publish("Skerry lighthouse", *LIGHTHOUSE)
    await modelless.say("When does the Skerry museum open?")
    modelless.publish("Parking", "Parking at the Skerry museum is free.")

    assert "Parking at the Skerry museum is free." in await modelless.say("what about parking?")
    assert modelless.searxng.queries[-1] == "Skerry museum open parking"


async def test_halving_a_recipe_is_computed_and_not_flagged(penny):
    rows = "<li>300 g flour</li><li>4 eggs</li><li>500 ml milk</li>"
    page = f"<article><h1>Pancakes</h1><p>For pancakes you will need these ingredients:</p><ul>{rows}</ul></article>"
    penny.list_result(penny.site.add("/pancakes", page), "Pancakes")
    penny.model.queue(plan("search", "pancake ingredients"), "You need 300 g flour, 4 eggs and 500 ml milk [1].")
    await penny.say("What are the ingredients for pancakes?")
    assert "- 300 g flour\n- 4 eggs\n- 500 ml milk" in task_of(penny.model.chats[-1])
    penny.model.queue(plan("chat"), "For half, use 150 g flour, 2 eggs and 250 ml milk [1].")

    assert await penny.say("Halve it") == "For half, use 150 g flour, 2 eggs and 250 ml milk [1]."
    assert len(penny.searxng.queries) == 1


async def test_a_sum_of_the_owners_figures_is_checked_and_sends_nothing(penny):
    penny.model.queue("That makes 50 in total.", "That makes 42 in total.")

    assert await penny.say("What is 12 plus 30?") == "That makes 42 in total."
    assert not penny.sent_out


async def test_this_weekend_becomes_dates_and_last_years_page_is_dropped(modelless):
    await modelless.say("/profile Ada, Leeds")
    modelless.publish("What's on in Leeds", "This weekend Leeds has a jazz festival.", published="2025-08-06")
    url = modelless.publish("What's on in Leeds", "This weekend Leeds has a kite fair.", published="2026-08-03")

    reply = await modelless.ask("What's on this weekend?")

    assert modelless.searxng.queries[0] == "What's on this weekend Leeds 8-9 August 2026"
    assert modelless.searxng.requests[0].query["time_range"] == "month"
    assert "jazz" not in reply["text"]
    assert [(source["url"], source["date"]) for source in reply["sources"]] == [(url, "2026-08-03")]


async def test_weather_comes_from_the_forecast_for_the_owners_town(penny):
    assert "/profile" in await penny.say("Will it rain tomorrow?")
    await penny.say("/profile Ada, London")
    penny.model.queue(plan("search", weather=""), "Tomorrow London gets rain, with a high of 21°C [1].")

    reply = await penny.ask("Will it rain tomorrow?")

    assert reply["text"] == "Tomorrow London gets rain, with a high of 21°C [1]."
    assert reply["sources"][0]["kind"] == "forecast"
    assert penny.meteo.requests[-1].query["start_date"] == "2026-08-06"
    assert not penny.searxng.queries


async def test_a_weather_follow_up_keeps_the_place_and_moves_the_days(modelless):
    await modelless.say("What's the weather in Lisbon today?")

    assert "Lisbon" in await modelless.say("and this weekend?")
    asked = modelless.meteo.requests[-1].query
    assert (asked["start_date"], asked["end_date"]) == ("2026-08-08", "2026-08-09")


async def test_a_link_in_the_message_is_read_and_not_searched(penny):
    url = penny.site.article("/skerry", "Skerry lighthouse", *LIGHTHOUSE)
    penny.model.queue("The Skerry lighthouse was built in 1874 [1].")

    reply = await penny.ask(f"Summarise this: {url}")

    assert reply["sources"][0]["url"] == url and not penny.searxng.queries
    assert "404" in await penny.say(f"{penny.site.url}/missing")


async def test_an_answer_in_another_language_than_its_source_says_so(penny):
    penny.publish("Skerry lighthouse", *LIGHTHOUSE)
    penny.model.queue(plan("search", "Skerry Leuchtturm hoch"), "Der Leuchtturm von Skerry ist 41 Meter hoch [1].")

    text = await penny.say("Wie hoch ist der Leuchtturm von Skerry?")

    assert text.startswith("Der Leuchtturm von Skerry ist 41 Meter hoch [1].") and "only figures and names" in text


@pytest.mark.slow
async def test_a_long_chat_fits_the_window_and_keeps_its_prefix(penny):
    penny.model.flavour = "ollama"
    penny.model.models = ["test-model:latest"]
    await penny.start()
    penny.publish("Skerry lighthouse", *LIGHTHOUSE, *(f"The Skerry lighthouse had storm {n}. " * 9 for n in range(99)))
    await penny.say("Rewrite this: " + "<html>Error 500</html> " * 4000)
    penny.model.chats.clear()
    for _ in range(14):
        penny.model.queue(SEARCH, "It is 41 metres tall [1].")
        penny.clock.advance(minutes=3)
        await penny.say(QUESTION)

    chats = penny.model.chats
    assert not penny.model.truncated
    assert all(prompt_tokens(chat) + chat["max_tokens"] <= 4096 for chat in chats)
    prefixes = [chat["messages"][:-1] for chat in chats]
    assert prefixes[0::2] == prefixes[1::2], "a turn's two calls differ only in their last message"
    assert sum(later[: len(earlier)] != earlier for earlier, later in pairwise(prefixes)) <= 4
