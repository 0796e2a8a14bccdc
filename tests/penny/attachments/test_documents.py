import base64
import io
import threading

from PIL import Image

from core.channels import Attachment, Incoming, Ref
from tests.household import is_plan, plan, task_of
from tests.penny.test_forgetting import holding
from tests.standins.chat import File
from tests.standins.documents import pdf
from tests.standins.model import ModelServer

DUE = "Payment to Zarquonite Roofing is due on 14 September 2026."
TOTAL = "The total is 1,240 pounds."
INVOICE = File("scan.jpg", "image/jpeg", pdf([DUE, TOTAL]))


def clerk(body):
    if is_plan(body):
        return plan("search", "lighthouse height")
    asked = task_of(body).partition("<message>")[2].partition("</message>")[0]
    return f"{TOTAL if 'total' in asked else DUE} [1]"


def photo():
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Secret camera"  # It lies on its side.
    Image.new("RGB", (3000, 1000), "red").save(file := io.BytesIO(), "JPEG", exif=exif)
    return File("", "application/pdf", file.getvalue())


async def test_a_document_is_asked_about_followed_up_quoted_and_forgotten(world, phone, home):
    link = world.site.article("/pay", "Pay", "Pay here.")
    world.model.script = clerk
    await phone.connect()

    first = await phone.send("When is the roofer's payment due?", File("bill", "text/plain", pdf([DUE, TOTAL, link])))
    sent_in = phone.last_id
    assert "14 September 2026 [1]" in first and first.endswith("[1] bill") and "penny:" not in first
    assert "1,240 pounds [1]" in await phone.send("and what is the total?")
    assert "from your attachment" in await phone.send("/why")
    assert not world.sent_out

    await phone.send("How tall is the lighthouse?")
    [planning] = filter(is_plan, world.model.chats)
    assert world.searxng.requests and "Zarquonite" not in str(planning)

    searches = len(world.sent_out)
    world.clock.advance(days=2)
    assert "1,240 pounds [1]" in await phone.send("What was the total on that job?", quoting=sent_in)
    assert len(world.sent_out) == searches and not await world.memory.knowledge.visits()

    await world.say("/forget roofer's payment --yes")
    assert not holding(home) and not holding(home, "1,240")


async def test_she_says_when_a_summary_or_translation_is_of_a_part(world, phone):
    story = " ".join(f"Keeper number {n} trimmed the lamp." for n in range(1, 800))
    await phone.connect()

    world.model.queue("Keeper number 1 trimmed the lamp. [1]")
    summary = await phone.send("summarise this", File("log.txt", "text/plain", story.encode("utf-16")))
    assert "lamp [1]" in summary and "only about the first" in summary
    assert "number 150 " in task_of(world.model.chats[-1]) and "[…]" not in task_of(world.model.chats[-1])

    world.model.queue("Wärter Nummer 1 putzte die Lampe.")
    translation = await phone.send("translate it into German")
    assert translation.startswith("Wärter Nummer 1 putzte die Lampe.") and "only about the first" in translation

    world.model.queue("Keeper number 777 trimmed the lamp. [1]")
    assert "[1]" in await phone.send("What did keeper number 777 do?")
    assert "number 777 trimmed" in task_of(world.model.chats[-1]) and not world.sent_out


async def test_with_no_model_a_first_file_outlasts_the_profile_question_and_is_quoted(world, phone):
    await phone.connect(introduced=False, LLM_API_URL="none")
    assert "what should I call you" in await phone.send(file=INVOICE)

    assert DUE in await phone.send("skip")
    assert TOTAL in await phone.send("What is the total?")
    assert "LLM_VISION_MODEL" in await phone.send("Is this mole dangerous?", photo())
    assert not world.sent_out


async def test_each_bad_file_gets_its_reason_and_the_rest_is_answered(world, phone):
    world.model.script = clerk
    await phone.connect()
    files = {
        "huge": b"",
        "blank": b"",
        "scanned": pdf([]),
        "locked": pdf([DUE], password="secret"),
        "*sheet*.txt": b"PK\x03\x04" + bytes(200),
        "expired": None,
        **{f"bill {n}": INVOICE.data for n in range(6)},
    }
    phone.service.files |= {name: File(name, "", data) for name, data in files.items() if data is not None}
    attachments = [Attachment("file", name, "text/plain", 10**9 if name == "huge" else None, name) for name in files]
    album = Incoming(["owner"], Ref(world.services.settings.telegram_allowed_peers[0], "1:1"), "", None, attachments)

    await world.penny.take("telegram", "1:1", "What is the total?", None, album)

    reply = (await phone.service.sees("1,240 pounds [1]")).text
    reasons = ["20 MB", "is empty", "a scan", "encrypted", "kind of file", "download failed"]
    for name, reason, line in zip(files, reasons, reply.split("\n\n"), strict=False):
        assert f"“{name}”" in line and reason in line
    assert "send the last 2 again" in reply
    asked_for = b" ".join(request.body for request in phone.service.requests)
    assert b"file_id=locked" in asked_for and b"file_id=huge" not in asked_for
    assert "/search" in await phone.send("Who won the 1966 World Cup?", File("blank", "", b" \n"))
    assert not world.sent_out


async def test_a_photo_is_described_once_without_its_metadata_even_across_a_restart(world, phone):
    await phone.connect(LLM_VISION_MODEL="eyes")
    writing = threading.Event()
    world.model.queue("A red door has the number 12.", lambda _: writing.set() or world.model.endless())
    phone.service.say("What number is on the door?", file=photo())
    await phone.service.until(writing.is_set)

    world.model.queue("The red door has the number 12. [1]")
    await phone.connect(introduced=False, LLM_VISION_MODEL="eyes")

    assert "vision model" in (await phone.service.sees("number 12 [1]")).text
    [(words, image)] = [task_of(body) for body in world.model.chats if body["model"] == "eyes"]
    shown = base64.b64decode(image["image_url"]["url"].partition(",")[2])
    assert "What number" in words["text"] and b"Secret" not in shown
    assert Image.open(io.BytesIO(shown)).size == (683, 2048)


async def test_a_private_file_reaches_no_model_in_a_cloud(world, phone):
    with ModelServer("ollama", models=["big:cloud", "eyes:cloud"]) as ollama:
        await phone.connect(LLM_API_URL=ollama.url, LLM_MODEL="big:cloud", LLM_VISION_MODEL="eyes:cloud")

        assert "vision model is elsewhere" in await phone.send("/private", photo())
        assert TOTAL in await phone.send("/private What is the total?", INVOICE)
        assert not ollama.chats
        await phone.send("What does the document say?")
        assert ollama.chats and "1,240" not in str(ollama.chats)


async def test_a_file_in_test_mode_leaves_nothing_behind(world, phone, home):
    world.model.script = clerk
    await phone.connect()
    await phone.send("/test")

    assert "14 September 2026 [1]" in await phone.send(file=File("zarquonite.pdf", "", INVOICE.data))

    await phone.send("/test")
    assert not holding(home)
