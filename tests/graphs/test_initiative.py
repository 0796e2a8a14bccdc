"""History, thinking and notify together, with nothing but the clock to start them."""

import re
from itertools import count

import pytest

from tests.household import plan, task_of
from tests.nodes.history.learning import message_in, schema_of

FINDS = {
    "kites": [
        "Box kites lifted weather instruments over Boston for decades.",
        "Fighter kites in Gujarat fly on glass coated thread.",
        "Cargo ships now tow giant kites to save fuel.",
        "Maori kites were woven from bulrush leaves.",
    ],
    "ferns": [
        "Resurrection ferns survive losing nearly all their water.",
        "Tree ferns in Tasmania grow trunks from matted roots.",
        "Victorian collectors stripped whole valleys of rare ferns.",
        "Floating ferns fertilise rice paddies by fixing nitrogen.",
        "Brake ferns pull arsenic out of polluted soil.",
    ],
}


def web_and_model(penny):
    """Each search on a topic finds its next page, and the model writes up whichever it is shown."""
    searches = {topic: count() for topic in FINDS}

    def script(body):
        task = task_of(body)
        found = next((find for finds in FINDS.values() for find in finds if find in task), "")
        match schema_of(body):
            case "Plan":
                return plan("earlier", "box kites weather") if "more about" in task else plan("chat")
            case "Topics":
                return {"topics": [topic for topic in FINDS if topic in message_in(body)]}
            case "Verdicts":
                return {"verdicts": [{"number": 1, "feeling": "like"}]}
            case "Notes":
                return {"notes": []}
            case "Angle":
                topic = re.search("|".join(FINDS), task)[0]
                penny.searxng.results.clear()
                for find in FINDS[topic][next(searches[topic]) :][:1]:
                    penny.list_result(penny.site.article("/" + find.split()[0], topic, find), topic)
                return {"subject": topic, "queries": [topic]}
            case "Verdict":
                return {"decision": "share", "title": found[:-1]}
        return f"{found} [1]" if found else "Nice."

    penny.model.script = script


@pytest.mark.slow
async def test_a_hobby_mentioned_twice_becomes_a_notification_and_a_thumb_down_means_less_of_it(penny):
    web_and_model(penny)
    await penny.say("/config FREE_THINKING_PROBABILITY 0")
    await penny.say("I love kites")
    await penny.wait(minutes=2)
    assert not penny.searxng.queries

    await penny.say("I really enjoy kites")
    for _ in range(3):
        await penny.wait(minutes=15)

    [notice] = await penny.unprompted()
    assert "Box kites lifted" in notice["text"] and "Because you like kites" in notice["text"]
    assert notice["sources"][0]["quotes"] == FINDS["kites"][:1]

    searched = len(penny.searxng.queries)
    assert (await penny.ask("Tell me more about that"))["sources"][0]["url"] == notice["sources"][0]["url"]
    assert len(penny.searxng.queries) == searched

    await penny.api.post(f"/api/messages/{notice['id']}/reaction", json={"emoji": "👎🏽"})
    await penny.say("/like ferns")
    for _ in range(5):
        await penny.wait(hours=8)

    later = [message["text"] for message in (await penny.unprompted())[1:]]
    assert later and all("ferns" in text for text in later)
    assert penny.searxng.queries[searched:].count("kites") < penny.searxng.queries.count("ferns")
