"""What a newcomer says before they have read of any command."""

import pytest

from nodes.planning.deeds import claims_a_deed
from nodes.planning.intent import without_preamble
from nodes.verbs.monitor.speech import heard
from penny.commands import parse
from tests.household import plan


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("What’s in my digest?", ("digest", "")),
        ("Hey, what can you do?", ("commands", "")),
        ("what do you remember?", ("memory", "")),
        ("What have you been thinking about?", ("thoughts", "")),
        ("Please be quiet until Monday", ("mute", "until Monday")),
        ("stop messaging me for a while", ("mute", "")),
        ("you can talk again", ("unmute", "")),
        ("Snooze it for another 20 minutes", ("snooze", "for another 20 minutes")),
        ("snooze button history", None),
        ("What can you do with stale bread?", None),
        ("What do you remember about the roof?", None),
        ("be quiet power supply", None),
    ],
)
def test_plain_words_amount_to_a_command_only_as_a_whole(text, command):
    assert parse(text) == command


def test_wanting_to_know_when_is_a_watch_unless_it_is_about_the_past():
    shop = "https://shop.example/kettle"
    assert heard(without_preamble(f"I want to know when {shop} gets cheaper")) == {"scope": shop, "look_for": "price"}
    assert heard(without_preamble(f"I want to know when {shop} changed")) is None


def test_a_claimed_deed_is_told_from_other_talk():
    assert all(map(claims_a_deed, ["Done!", "I’ve added milk.", "Your alarm is set.", "Sure, I'll let you know."]))
    assert not any(map(claims_a_deed, ["Well done!", "I'll remember that.", "Have you booked it?", "I've no idea."]))


async def test_talk_does_nothing_and_a_mail_with_no_mailbox_is_just_written(penny):
    penny.model.queue(plan("chat"), "I've added it.", plan("chat"), "Of course.")
    assert "only talk" in await penny.say("add milk to the shopping list")
    assert "No reminder was changed" in await penny.say("move my dentist reminder to 7pm")

    penny.model.queue("Dear Bob.", plan("act"), {"verb": "dispatch"}, {"action": "mail.draft"}, "Dear landlord.")
    assert await penny.say("draft an email to bob@example.org about the boiler") == "Dear Bob."
    assert await penny.say("email my landlord about the boiler") == "Dear landlord."
    assert await penny.audit() == []


async def test_with_no_model_remarks_stay_at_home_and_are_not_taken_for_questions(modelless):
    for remark in ("Dinner with Tom tonight", "Lovely walk by the river!", "put the bins out", "My sister is in Bath"):
        assert "I need a model to talk that over" in await modelless.say(remark)
    assert modelless.sent_out == []

    await modelless.say("python 3.13 release date")
    assert modelless.searxng.queries[0] == "python 3.13 release date"
