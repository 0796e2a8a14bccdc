import io
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

from core.models import count_tokens
from nodes.state import Situation
from nodes.verbs.produce import PRODUCE
from nodes.verbs.produce.earlier import paragraphs
from nodes.verbs.produce.storyboard import from_words
from nodes.verbs.signatures import signatures
from tests.household import is_plan, plan
from tests.standins.images import ImageServer
from tests.standins.model import streamed

NOTHING_AT_HAND = Situation.model_construct(carriers=[])
LAST = {"options": {"verbatim": "last-answer"}}
TALL = "The Skerry lighthouse is 41 metres tall."


@pytest.mark.parametrize(
    ("said", "wanted"),
    [
        ("draw me a fox in the snow, please", {"kind": "image", "prompt": "a fox in the snow"}),
        ("Draw a line drawing of a cat", {"kind": "image", "prompt": "a line drawing of a cat"}),
        ("make a picture of Mars and save it as m.jpg.", {"kind": "image", "prompt": "Mars", "output_path": "m.jpg"}),
        ("read this aloud: Mind the gap.", {"kind": "audio", "prompt": "Mind the gap."}),
        ("generate a realistic photo of a lion", {"kind": "image", "prompt": "a realistic photo of a lion"}),
        ("say “good morning” out loud", {"kind": "audio", "prompt": "good morning"}),
        ("turn that into audio", {"kind": "audio", **LAST}),
        ("read that out loud", {"kind": "audio", **LAST}),
        ("make a short video about tides?", {"kind": "video", "prompt": "tides"}),
        ("turn that into a video", {"kind": "video", **LAST}),
        ("write a blog post on bees", {"kind": "blog-post", "prompt": "write a blog post on bees"}),
        (
            "write a poem, then save it to “my poems/a.txt”",
            {"kind": "text", "prompt": "write a poem", "output_path": "my poems/a.txt"},
        ),
        ("Please save that as notes.md", {"kind": "text", "output_path": "notes.md", **LAST}),
        (
            "save this as a.txt: milk",
            {"kind": "text", "prompt": "milk", "output_path": "a.txt", "options": {"verbatim": "prompt"}},
        ),
    ],
)
def test_plain_requests_are_heard(said, wanted):
    assert PRODUCE.heard(said, NOTHING_AT_HAND) == wanted


def test_other_talk_is_not_heard_and_long_talk_costs_little():
    for said in (
        "draw a conclusion",
        "draw a clear distinction between weather and climate",
        "draw me a table of the planets",
        "draw a cat in ASCII art",
        "draw a bath",
        "draw a circle in Python",
        "paint me a picture of life in old London",
        "create an image of my hard drive",
        "make a video on iPhone",
        "make a video about cats - what software do I need?",
        "save it to example.com",
        "draw up a contract",
        "paint a wall with a roller or a brush?",
        "how do I draw a horse?",
        "write a poem",
        "write a blog post title for me",
        "make a video game",
        "make a video call",
        "read this: https://example.org",
        "save that for later",
        "save it to disk or to the cloud?",
        "write this in Node.js",
    ):
        assert PRODUCE.heard(said, NOTHING_AT_HAND) is None, said
    started = time.process_time()
    for start in ("draw a ", "save this as ", "write a ", "read "):
        PRODUCE.heard(start + "save it as a.b " * 6000, NOTHING_AT_HAND)
    assert time.process_time() - started < 0.5
    assert count_tokens(signatures([PRODUCE])) <= 85


def test_markup_is_not_read_out_and_slides_lose_no_word():
    written = "# Tides\n\nThey **turn** twice [1]. See [the table](https://example.org/t).\n\n---\n\n- 2 \\* 3"
    assert paragraphs(written) == ["Tides", "They turn twice. See the table.", "2 * 3"]
    said = [f"Part {number}. It goes on." for number in range(30)]
    board = from_words("\n\n".join(said))
    assert len(board.slides) <= 12 and "\n".join(slide.narration for slide in board.slides).splitlines() == said


async def test_a_blog_post_is_written_saved_served_and_replaced_only_with_approval(penny, home):
    post = home / "workspace/posts/bees.md"
    penny.model.queue("```markdown\n# Bees\n\nThey dance. See [a study](https://invented.example/bees).\n```")
    reply = await penny.ask("Could you write a blog post about bees and save it as posts/bees.md?")
    assert post.read_text() == "# Bees\n\nThey dance. See a study.\n"
    assert "posts/bees.md" in reply["text"] and "my own wording" in reply["text"]
    [file] = reply["files"]
    assert (file["name"], file["type"], file["path"]) == ("bees.md", "text/markdown", str(post))
    assert (await penny.history())[0]["files"] == [file]

    route = f"/api/files/{reply['run_id']}/0"
    served = await penny.api.get(route)
    assert served.content == post.read_bytes() and served.headers["Content-Disposition"].startswith("attachment")
    assert (await penny.api.get(route, headers={"Authorization": ""})).status_code == 401
    assert (await penny.api.get(f"{route[:-1]}1")).status_code == 404

    again = {"kind": "Text", "prompt": "<script>", "output_path": "posts/bees", "options": {"verbatim": True}}
    with penny.answering(False):
        assert (await penny.call("produce", **again)).status_code == 403
    assert "They dance" in post.read_text()
    with penny.answering(True) as shown:
        await penny.do("produce", **again)
    assert f"REPLACE the file {post}" in shown[0] and post.read_text() == "<script>\n"
    assert (await penny.api.get(route)).status_code == 410

    page = await penny.do("produce", **again | {"output_path": "page.html"})
    assert (await penny.api.get(f"/api/files/{page['run_id']}/0")).headers["Content-Type"].startswith("text/plain")

    penny.model.queue("Wax.", streamed({"content": "Wax and"}, finish_reason="length"))
    first, second = [await penny.do("produce", kind="blog post", prompt="../Wax; $(honey)") for _ in range(2)]
    assert [each["data"]["name"] for each in (first, second)] == ["wax-honey.md", "wax-honey-2.md"]
    assert first["text"].startswith("Wax.") and "end is missing" in second["text"]
    assert not list(home.glob("workspace/**/.penny-*"))


async def test_her_last_answer_is_saved_as_it_stands_with_its_sources(penny, home):
    assert "said nothing" in await penny.say("save that as early.md")
    url = penny.publish("Skerry", TALL, "Boat trips to the lighthouse leave Tiree on Saturdays from May to September.")
    penny.model.script = lambda body: plan("search", "Skerry lighthouse") if is_plan(body) else f"{TALL} [1]"
    answer = await penny.say("How tall is the Skerry lighthouse?")
    answer_id, calls = (await penny.history())[0]["id"], len(penny.model.chats)

    assert "outside my workspace" in await penny.say("save that as ../notes.md")
    await penny.say("save that as notes.md")
    await penny.say("/save copy")
    await penny.say("/commands")
    await penny.say("save this as quoted.md", reply_to=answer_id)
    saved = {file.name: file.read_text() for file in (home / "workspace").iterdir()}
    assert saved.keys() == {"notes.md", "copy.md", "quoted.md"} and len(set(saved.values())) == 1
    assert saved["notes.md"].startswith(f"{answer}\n\n## Sources\n\n[1] Skerry · <{url}>")
    assert len(penny.model.chats) == calls


async def test_what_cannot_be_made_says_why_and_leaves_nothing(modelless, home, tmp_path, monkeypatch):
    (home / "workspace").mkdir(exist_ok=True)
    (outside := tmp_path / "outside").mkdir()
    (home / "workspace/door").symlink_to(outside)
    words = {"kind": "text", "prompt": "milk", "options": {"verbatim": "prompt"}}
    monkeypatch.setitem(sys.modules, "piper", None)
    for arguments, status, told in (
        (words | {"output_path": "door/a.md"}, 403, "outside my workspace"),
        (words | {"output_path": "../token"}, 403, "outside my workspace"),
        (words | {"output_path": ".env"}, 403, "may hold keys"),
        ({"kind": "image", "prompt": "a fox", "output_path": str(outside / "a.png")}, 403, "outside my workspace"),
        (words | {"output_path": "a.pdf"}, None, "End its name in .md"),
        (words | {"output_path": "a\u202edm.sh"}, None, "cannot be seen"),
        (words | {"output_path": "a" * 300}, None, "too long"),
        (words | {"kind": "opera"}, None, "blog-post"),
        ({"kind": "text", "prompt": " "}, None, "prompt"),
        ({"kind": "text", "prompt": "a poem"}, None, "I need a model"),
        ({"kind": "image", "prompt": "a fox", "options": {"size": "9x9"}}, None, "1024x768"),
        ({"kind": "audio", "prompt": "word " * 5000}, 413, "20,000"),
        ({"kind": "audio", "prompt": "***"}, None, "no words"),
        ({"kind": "audio", "prompt": "Hello."}, None, ".[speech]"),
    ):
        response = await modelless.call("produce", **arguments)
        assert told in response.json().get("detail", ""), arguments
        assert status in (None, response.status_code)
    assert "/draw" not in await modelless.say("/commands")
    assert "LLM_IMAGE_MODEL" in await modelless.say("/draw a fox")
    assert [file.name for file in (home / "workspace").iterdir()] == ["door"] and not list(outside.iterdir())


async def test_she_draws_by_command_by_word_and_for_a_program(world, tmp_path):
    with ImageServer() as server:
        await world.start(LLM_API_URL="none", WRITE_ALLOW_PATHS=tmp_path / "art", **server.settings)
        try:
            drawn = await world.ask("/draw a fox")
            assert "call you" in await world.say("hey, can you draw me a fox?", channel="terminal")
            heard = await world.ask("skip", channel="terminal")
            assert "which is no text" in await world.say("/speak", channel="terminal")
            copied = await world.ask("save that as fox.png")
            tried = await world.ask("/test /draw an owl")
            called = await world.do(
                "produce",
                kind="image",
                prompt="a hen",
                output_path=str(tmp_path / "art/hen.JPG"),
                options={"width": 128, "height": 256},
            )
            served = await world.api.get(f"/api/files/{called['run_id']}/0")
        finally:
            await world.stop()
    names = [reply["files"][0]["name"] for reply in (drawn, heard, copied, tried)]
    assert names == ["a-fox.png", "a-fox-2.png", "fox.png", "an-owl.png"]
    assert [request.json()["prompt"] for request in server.requests] == ["a fox", "a fox", "an owl", "a hen"]
    picture = Image.open(io.BytesIO(served.content))
    assert (picture.format, picture.size) == ("JPEG", (128, 256))
    assert Path(called["data"]["path"]).parent == tmp_path / "art"
