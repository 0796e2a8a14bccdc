import asyncio
import json
import os
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from core.errors import InputError
from core.messages import MAX_MESSAGE_CHARS

ASKED = {"id": "a", "time": "2023-05-08T13:56:00Z", "role": "user", "text": "Zürich’s café", "speaker": "Zoë"}
ANSWERED = {"id": 2, "time": "2023-05-08T13:57:00Z", "role": "assistant", "text": "One\ntwo"}
CLEAN = f"{json.dumps(ASKED, ensure_ascii=False)}\n{json.dumps(ANSWERED)}\n"


def line(text, **others):
    return {"time": "2023-05-08T13:56:00Z", "role": "user", "text": text} | others


async def test_messages_come_in_with_their_ids_and_are_never_answered(here):
    told = []
    imported = await here.bring(CLEAN, progress=told.append)

    assert [(r.imported_id, r.role, r.origin, r.speaker, r.text, r.channel, r.kind) for r in await here.rows()] == [
        ("a", "user", "owner", "Zoë", "Zürich’s café", "import", "imported"),
        ("2", "assistant", "penny", None, "One\ntwo", "import", "imported"),
    ]
    assert await here.memory.inbox.waiting() == []
    assert imported.report == "Imported 2 messages from JSON Lines."
    assert told


async def test_a_file_as_people_save_it_is_the_same_file(here):
    await here.bring(CLEAN)
    respelled = [
        {"ID": "a", "Timestamp": 1683554160000, "Role": " Human", "Text": "Zürich’s\0 café\ud83d", "Speaker": "Zoë"},
        {"id": 2.0, "created_at": "Mon, 8 May 2023 15:57:00 +0200", "role": "AI", "content": "One\r\ntwo"},
    ]
    for name, saved in {
        "BOM": CLEAN.encode("utf-8-sig"),
        "UTF-16": CLEAN.encode("utf-16"),
        "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
        "Windows-1252": CLEAN.encode("cp1252"),
        "CRLF": CLEAN.replace("\n", "\r\n"),
        "CR": CLEAN.replace("\n", "\r"),
        "blank lines": "\n" + CLEAN.replace("\n", "\n \n\n"),
        "files joined": CLEAN.replace("\n", "\ufeff"),
        "an array": json.dumps([ASKED, ANSWERED]),
        "an indented array in UTF-16": json.dumps([ASKED, ANSWERED], indent=2).encode("utf-16"),
        "indented objects": json.dumps(ASKED, indent=2) + "\n" + json.dumps(ANSWERED, indent=2),
        "an object around them": json.dumps({"messages": [ASKED, ANSWERED]}),
        "other spellings": respelled,
    }.items():
        imported = await here.bring(saved)
        assert (imported.added, imported.already_there, imported.problems) == (0, 2, []), name


async def test_reused_ids_and_repeated_words_lose_nothing(here):
    await here.bring([line("first", id=1), line("ok"), line("ok"), line("ok", time="2023-05-09")])
    await here.bring([line("second", id=1), line("first", id=2), line("ok"), line("ok")])

    assert await here.texts() == ["first", "ok", "ok", "ok", "second", "first"]


async def test_time_without_an_offset_is_local_and_known_again_after_a_move(here):
    local = [line("hello", time="8 May 2023 1:56 pm")]
    await here.bring(local, zone=ZoneInfo("Pacific/Auckland"))
    await here.bring(local, zone=ZoneInfo("Europe/Paris"))

    assert [row.time for row in await here.rows()] == [datetime(2023, 5, 8, 1, 56, tzinfo=UTC)]


@pytest.mark.parametrize(
    ("later", "month", "order"), [("25/02/2024", 2, "day, month"), ("02/25/2024", 1, "month, day")]
)
async def test_a_later_line_settles_which_comes_first(here, later, month, order):
    imported = await here.bring([line("a", time="01/02/2024 10:00"), line("b", time=later)])

    assert (await here.rows())[0].time.month == month
    assert order in imported.report


async def test_a_date_that_nothing_settles_is_not_guessed(here):
    imported = await here.bring([line("a", time="01/02/2024"), line("b")])

    assert await here.texts() == ["b"]
    assert imported.problems[0].startswith("Line 1: its date is ambiguous")


async def test_broken_lines_are_named_but_not_quoted_and_the_rest_goes_in(here):
    broken = [
        '{"text": "secret',
        '"secret"',
        "[" * 100_000,
        json.dumps(line("secret", role="secret")),
        json.dumps(line("secret", time="secret")),
        json.dumps(line({"secret": 1})),
        json.dumps(line("secret", id=["secret"])),
        json.dumps(line("secret", speaker="secret" * 200)),
        json.dumps({"penny": "secret"}),
        json.dumps({"penny": "thought", "origin": "secret"}),
    ]
    imported = await here.bring("\n".join([json.dumps(line("before")), *broken * 3, json.dumps(line("after"))]))

    assert await here.texts() == ["before", "after"]
    assert [problem.partition(":")[0] for problem in imported.problems] == [f"Line {n}" for n in range(2, 22)]
    assert "30 problems" in imported.report and "10 more" in imported.report
    assert "secret" not in imported.report


@pytest.mark.parametrize("indent", [None, 2])
async def test_an_array_goes_on_after_a_broken_item(here, indent):
    items = [json.dumps(line(text), indent=indent) for text in ("a", "b", "c")]
    imported = await here.bring("[\n" + ",\n".join(items).replace('"b"', '"b') + "\n]")

    assert await here.texts() == ["a", "c"]
    assert imported.problems == [f"Line {7 if indent else 3}: it is not valid JSON."]


async def test_what_is_no_conversation_is_counted(here):
    imported = await here.bring([line("Be brief", role="system"), line("  "), line([{"type": "text", "text": "hi"}])])

    assert await here.texts() == ["hi"]
    assert "system and tool messages (1), messages without text (1)" in imported.report


async def test_a_long_text_is_cut_and_she_says_so(here):
    imported = await here.bring([line("word " * MAX_MESSAGE_CHARS)])

    assert MAX_MESSAGE_CHARS - 10 < len((await here.texts())[0]) <= MAX_MESSAGE_CHARS
    assert "over 100,000 characters (1)" in imported.report


async def test_a_known_key_is_not_stored(here, configure):
    leaky = [line("my key is sk-0123456789abcdef")]
    await here.bring(leaky, redact=configure(BRAVE_API_KEY="sk-0123456789abcdef").redact)
    await here.bring(leaky)

    assert await here.texts() == ["my key is [secret]"]


async def test_an_interrupted_import_resumes_in_the_files_order(here):
    texts = [f"message {number}" for number in range(1500)]
    path = here.file([line(text) for text in texts])
    importing = asyncio.create_task(here.bring(path, progress=lambda _: importing.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await importing
    before = len(await here.texts())

    imported = await here.bring(path)

    assert 0 < before == imported.already_there < len(texts)
    assert await here.texts() == texts


async def test_what_cannot_be_imported_is_refused_with_the_cure(here):
    os.mkfifo(here.folder / "pipe")
    for what, cure in [
        (here.folder / "missing", "There is no file"),
        (here.folder / "pipe", "not a regular file"),
        (here.folder, "no conversations.json"),
        (here.memory.database.path, "my own database"),
        ("", "is empty"),
        ("[]", "is empty"),
        ("id,time,role,text\n1,2023-05-08,user,hi\n", "no format that I know.*JSON Lines such as"),
        (bytes(range(256)) * 100, "no format that I know"),
        ([{"role": "user", "text": "hi"}], "Line 1: it has no time"),
    ]:
        with pytest.raises(InputError, match=cure):
            await here.bring(what)
    assert await here.rows() == []
