"""What services and models send is understood or passed over."""

import json
from contextlib import suppress

from hypothesis import example, given
from hypothesis import strategies as st
from pydantic import BaseModel, ValidationError
from telegram import Message as TelegramMessage
from telegram import User

from channels.browser.prose import plain, prose
from channels.discord.envelopes import Message, Press, Reacted
from channels.signal.envelopes import heard_in, objects_in
from channels.telegram.names import number_of, place_of
from channels.telegram.reading import incoming
from core.channels import Incoming
from core.models.output import draft, split
from core.models.typed import parse
from tests.fuzz.mutation import ODD_WORDS, brief, spoilt_json, spoilt_text

FILE = {"id": "f", "contentType": "audio/aac", "filename": "a", "size": 1}
DATA = {"timestamp": 5, "message": "Hi", "quote": {"id": 4}, "attachments": [FILE]}
SIGNAL = [
    {"sourceNumber": "+1", "dataMessage": DATA},
    {"sourceUuid": "u", "dataMessage": {"reaction": {"emoji": {"value": "👍"}, "targetSentTimestamp": 4}}},
    {"source": "+2", "syncMessage": {"sentMessage": DATA | {"destinationNumber": "+2"}}},
    {"source": "+1", "editMessage": {"targetSentTimestamp": 4, "dataMessage": DATA}},
]
BODY = {"content": "<@7> Hi", "flags": 0, "attachments": [{"filename": "a", "url": "b", "content_type": "c/d"}]}
DISCORD = BODY | {"id": "1", "type": 19, "channel_id": "2", "author": {"id": "3"}}
DISCORD |= {"message_reference": {"message_id": "4"}, "message_snapshots": [{"message": BODY}]}
SIGN = {"id": "1", "token": "t", "channel_id": "2", "user_id": "3", "message_id": "4", "emoji": {"name": "👍"}}
SIGN |= {"member": {"user": {"id": "3"}}, "data": {"custom_id": "a"}}


class Plan(BaseModel):
    query: str
    pages: int


def is_whole(heard):
    return bool(heard.sender) and (not isinstance(heard, Incoming) or bool(heard.text or heard.attachments))


@given(spoilt_json(*SIGNAL))
def test_a_spoilt_signal_envelope_has_a_sender_and_content_or_is_passed_over(envelope):
    with suppress(ValidationError):
        assert (heard := heard_in(envelope, "+2")) is None or is_whole(heard)


@brief
@given(spoilt_text("[ERROR: 1 lost],"), st.lists(st.sampled_from(SIGNAL), max_size=3))
def test_a_broken_line_from_the_bridge_costs_no_other(broken, envelopes):
    assert [each for each in objects_in(f"{broken}\n{json.dumps(envelopes)}") if each] == envelopes


@given(spoilt_json(DISCORD, SIGN) | spoilt_text("<@7> Hi").map(lambda text: DISCORD | {"content": text}))
@example(DISCORD | {"content": f"<@{'9' * 5000}>"})
def test_a_spoilt_discord_event_has_a_sender_and_content_or_is_passed_over(event):
    with suppress(ValidationError):
        assert (heard := Message.model_validate(event).incoming([7])) is None or is_whole(heard)
    with suppress(ValidationError):
        assert (heard := Reacted.model_validate(event).reaction([7], removed=False)) is None or is_whole(heard)
    with suppress(ValidationError):
        assert len(Press.model_validate(event).sender) <= 1


@brief
@given(spoilt_text("/forget@penny_bot all", "yes"), st.integers(), st.none() | st.integers(1), st.none() | st.text())
def test_a_telegram_message_can_be_answered_and_a_forwarded_one_is_only_quoted(text, chat, topic, author):
    fields = {"message_id": 5, "date": 1, "chat": {"id": chat, "type": "private"}, "text": text}
    fields |= {"from": {"id": 3, "is_bot": False, "first_name": "Ada"}}
    fields |= {"message_thread_id": topic, "is_topic_message": bool(topic)}
    if author is not None:
        fields["forward_origin"] = {"type": "hidden_user", "date": 1, "sender_user_name": author}
    if heard := incoming([TelegramMessage.de_json(fields)], User(7, "Penny", True, username="penny_bot")):
        assert place_of(heard.ref.address) == (chat, topic) and number_of(heard.ref.id) == 5
        assert author is None or all(line.startswith("> ") for line in heard.text.splitlines()[2:-2])


@brief
@given(spoilt_text('<think>Hm.</think>```json\n{"name": "plan", "arguments": {"query": "tides", "pages": 2,},}\n```'))
def test_a_models_spoilt_object_fits_its_schema_or_is_none(text):
    assert (plan := parse(text, Plan)) is None or Plan.model_validate_json(plan.model_dump_json()) == plan


@brief
@given(st.lists(st.sampled_from(ODD_WORDS), max_size=4).map("".join), st.integers(0, 99))
@example('"', 1)
def test_an_object_is_found_after_any_chatter(chatter, pages):
    plan = Plan(query="tides, ]", pages=pages)
    assert parse(f"{chatter}\n```json\n{plan.model_dump_json()}\n```", Plan) == plan


@brief
@given(spoilt_text("It is high at 5."), st.integers(0, 60))
def test_thinking_shows_in_no_reply_and_no_draft(words, length):
    raw = f"<think>{words} SECRET</think>{words}"
    assert "SECRET" not in split(raw)[0] + draft(raw[:length], "When is the tide?")


@brief
@given(spoilt_text("# A\n\n1. **b** [c](https://a.example/) `d`\n> e [1]\n\n| f | g |\n|---|---|\n| h | i |"))
def test_spoilt_markdown_still_shows_on_a_page(text):
    assert "Ahoy" in " ".join(map(plain, prose(f"Ahoy\n\n{text}")))
