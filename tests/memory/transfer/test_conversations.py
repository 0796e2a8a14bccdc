import io
import json
import zipfile

import pytest

from core.errors import InputError, TooLargeError


def node(name, parent, role, *parts, time=1760000000.5, kind="text", **others):
    content = {"content_type": kind, "parts": list(parts)}
    message = {"id": name, "author": {"role": role}, "create_time": time, "recipient": "all", "content": content}
    return {"id": name, "parent": parent, "message": message | others}


def chatgpt(*nodes, current=None):
    mapping = {"root": {"id": "root", "parent": None, "message": None}} | {each["id"]: each for each in nodes}
    return {"create_time": 1760000000, "current_node": current or nodes[-1]["id"], "mapping": mapping}


def one_question(text):
    return json.dumps([chatgpt(node(text, "root", "user", text))])


def claude(name, sender, text, *blocks, **others):
    message = {"uuid": name, "sender": sender, "text": text, "created_at": "2024-03-01T10:00:00.123456Z"}
    return message | {"content": list(blocks)} | others


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


async def test_chatgpt_gives_what_the_owner_saw(here):
    conversation = chatgpt(
        node("system", "root", "system", "You are ChatGPT"),
        node("hidden", "system", "user", "Context", metadata={"is_visually_hidden_from_conversation": True}),
        node("q", "hidden", "user", {"asset_pointer": "file-1"}, "Why is it flat?", kind="multimodal_text"),
        node("call", "q", "assistant", "search('flat loaf')", recipient="web"),
        node("result", "call", "tool", "A page"),
        node("thinking", "result", "assistant", "Hmm", kind="thoughts"),
        node("a", "thinking", "assistant", "Old yeast.\ue200cite\ue202turn0search1\ue201", time=None),
        node("rejected", "q", "assistant", "No idea.", time=1760000009),
        current="a",
    )
    imported = await here.bring(json.dumps([conversation]))

    question, answer = await here.rows()
    assert (question.imported_id, question.text, answer.text) == ("q", "Why is it flat?", "Old yeast.")
    assert (answer.reply_to, answer.time.timestamp()) == (question.id, 1760000000.5)
    assert imported.report.endswith("from a ChatGPT export.\nLeft out: hidden, system and tool messages (5).")


async def test_a_damaged_tree_costs_no_other_conversation(here):
    dangling = chatgpt(node("old", "root", "user", "old"), node("new", "root", "user", "new", time=1.77e9), current="x")
    circular = chatgpt(node("a", "b", "user", "round"), node("b", "a", "assistant", "and round"))
    imported = await here.bring(json.dumps([dangling, {"mapping": 7}, circular]))

    assert await here.texts() == ["new", "round", "and round"]
    assert imported.problems == ["Item 2: its messages are not in the form that ChatGPT writes."]


async def test_a_later_export_adds_only_what_is_new(here):
    question = node("q", "root", "user", "Hello")
    await here.bring(json.dumps([chatgpt(question)]))
    imported = await here.bring(json.dumps([chatgpt(question, node("a", "q", "assistant", "Hi"))]))

    first, second = await here.rows()
    assert (imported.added, imported.already_there, second.reply_to) == (1, 1, first.id)


async def test_a_split_export_reads_the_same_zipped_and_unpacked(here, tmp_path):
    packed = zipped(
        {
            "export/conversations-001.json": one_question("second"),
            "export/conversations-000.json": one_question("first"),
            "export/shared_conversations.json": '[{"id": "x"}]',
            "__MACOSX/export/._conversations-000.json": b"\0\5",
        }
    )
    zipfile.ZipFile(io.BytesIO(packed)).extractall(tmp_path / "unpacked")

    first, again = await here.bring(packed), await here.bring(tmp_path / "unpacked")

    assert await here.texts() == ["first", "second"]
    assert (first.problems, again.problems, again.already_there) == ([], [], 2)


async def test_claude_gives_the_words_without_thinking_tools_or_attachments(here):
    messages = [
        claude("q", "human", "Sum this up", attachments=[{"extracted_content": "A contract"}]),
        claude("t", "assistant", "This block is not supported", {"type": "tool_use", "name": "search"}),
        claude("a", "assistant", "Hmm. Fair.", {"type": "thinking", "text": "Hmm."}, {"type": "text", "text": "Fair."}),
    ]
    files = {"users.json": "[{}]", "conversations.json": json.dumps([{"chat_messages": messages}])}
    imported = await here.bring(zipped(files))

    assert [(row.role, row.text) for row in await here.rows()] == [("user", "Sum this up"), ("assistant", "Fair.")]
    assert imported.format == "a Claude export"


async def test_claudes_rejected_reply_is_left_out(here):
    messages = [
        claude("q", "human", "Hello", parent_message_uuid="00000000-0000-4000-8000-000000000000"),
        claude("a", "assistant", "Rejected", parent_message_uuid="q"),
        claude("b", "assistant", "Kept", parent_message_uuid="q"),
    ]
    await here.bring(json.dumps([{"chat_messages": messages}]))

    assert await here.texts() == ["Hello", "Kept"]


async def test_a_download_that_broke_off_gives_what_it_has(here):
    whole = json.dumps([chatgpt(node(text, "root", "user", text)) for text in ("kept", "lost")])
    imported = await here.bring(whole[:-30])

    assert await here.texts() == ["kept"]
    assert imported.problems == ["Item 2: it is not valid JSON, and nothing after it could be read."]


async def test_a_damaged_part_of_an_archive_is_named(here):
    files = {"conversations-000.json": one_question("spoilt"), "conversations-001.json": one_question("whole")}
    imported = await here.bring(zipped(files, zipfile.ZIP_STORED).replace(b"spoilt", b"SPOILT"))

    assert await here.texts() == ["whole"]
    assert "conversations-000.json: it is damaged" in imported.problems[0].lower()


async def test_archives_that_cannot_be_read_are_refused_with_the_cure(here):
    files = {"conversations.json": one_question("hello")}
    for archive, error, cure in [
        (zipped(files)[:-40], InputError, "Download it again"),
        (zipped(files, zipfile.ZIP_BZIP2), InputError, "Unpack it"),
        (zipped({"photo.jpg": "x"}), InputError, "no conversations.json"),
        (zipped({"conversations.json": b" " * 51_000_000}), TooLargeError, "200 times its size"),
    ]:
        with pytest.raises(error, match=cure):
            await here.bring(archive)
