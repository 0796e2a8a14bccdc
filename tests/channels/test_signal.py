"""What is peculiar to Signal. Most of it needs only the transport, a stand-in bridge and a desk that takes notes."""

import asyncio
import base64
import io
import json
from contextlib import aclosing, asynccontextmanager

import pytest
import segno
from PIL import Image
from typer.testing import CliRunner

from channels.signal import create
from core.channels import MAX_ATTACHMENT_BYTES, Attachment, Enclosure, Outgoing
from core.errors import ChannelError, OutageError, StorageError, TooLargeError
from penny.cli import app
from tests.channels.conftest import connect
from tests.standins.chat import File
from tests.standins.signal import HERS, LINK, OWNER, STRANGER, UUIDS, SignalBridge

MODES = ["json-rpc", "normal"]


class Desk:
    def __init__(self):
        self.messages, self.reactions, self.marks, self.errors = [], [], {}, []
        self.up, self.free, self.reached = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.free.set()

    @property
    def texts(self):
        return [message.text for message in self.messages]

    def connected(self):
        self.up.set()

    async def received(self, message):
        self.reached.set()
        await self.free.wait()
        if self.errors:
            raise self.errors.pop(0)
        self.messages.append(message)

    async def reacted(self, reaction):
        self.reactions.append(reaction)

    async def mark(self, name):
        return self.marks.get(name)

    async def set_mark(self, name, value):
        self.marks[name] = value


@pytest.fixture
def desk():
    return Desk()


@pytest.fixture
def bridge():
    with SignalBridge() as bridge:
        yield bridge


@pytest.fixture
def transport(configure):
    return lambda bridge, **settings: aclosing(
        create(configure(**bridge.settings | settings, CHANNEL_RETRY_SECONDS=0.01))
    )


@pytest.fixture
def running(transport, desk):
    """From a start to a graceful stop."""

    @asynccontextmanager
    async def run(bridge, **settings):
        desk.up.clear()
        async with transport(bridge, **settings) as channel:
            listening = asyncio.create_task(channel.listen(desk))
            await bridge.until(desk.up.is_set)
            try:
                yield channel
            finally:
                listening.cancel()
                await asyncio.wait([listening])

    return run


def note(text, **fields):
    return Outgoing(OWNER, text, "0" * 24, **fields)


@pytest.mark.parametrize("mode", MODES)
async def test_note_to_self_is_answered_while_friends_and_echoes_leave_no_trace(world, home, mode):
    with SignalBridge(mode, linked=True, listed=True) as bridge:
        await connect(world, bridge)
        await world.say("/profile Ada, London")
        bridge.say("zarquon sends love", stranger=True)
        bridge.tell_a_friend("love to zarquon")
        asked = bridge.say("/like kites")
        reply = await bridge.sees("kites")
        bridge.say("/cancel")
        aside = await bridge.sees("Nothing is running")
        bridge.say("/cancel")
        await bridge.until(lambda: len(bridge.sent) == 3)

        await connect(world, bridge)
        bridge.repeat(aside.id)
        bridge.say("/like comets")
        await bridge.sees("comets")
        await world.stop()

    assert reply.quoting == asked and len(bridge.sent) == 4 and not world.model.chats
    assert all(send["notify_self"] for send in bridge.sends)
    kept = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert not any(trace.encode() in kept for trace in ("zarquon", STRANGER, UUIDS[STRANGER]))


async def test_progress_shows_each_stage_and_its_echo_is_no_feedback(running, desk):
    with SignalBridge(linked=True) as bridge:
        async with running(bridge) as channel:
            asked = bridge.say("any comets?")
            [message] = await bridge.until(lambda: desk.messages)
            for stage in ("thinking", "searching", "reading", None):
                await channel.progress(message.ref, stage)
            bridge.react(asked, "👍")
            await bridge.until(lambda: desk.reactions)
    assert bridge.progress == [(asked, emoji) for emoji in ("💭", "🔍", "📖", None)]
    assert [reaction.emoji for reaction in desk.reactions] == ["👍"]


async def test_a_polled_batch_survives_bad_items_a_full_disk_and_a_stop(running, desk):
    with SignalBridge("normal") as bridge:
        bridge.say("while she was off")
        async with running(bridge):
            await bridge.until(lambda: desk.messages)
            desk.errors = [RuntimeError("a bug"), StorageError("The disk is full."), StorageError("The disk is full.")]
            bridge.answering.clear()
            with bridge.at_once:
                bridge.say("meets a bug")
                bridge.say("one")
                bridge.babble()
                bridge.say("two")
            await bridge.until(lambda: not bridge.waiting)
            asyncio.get_running_loop().call_later(0.05, bridge.answering.set)
    assert desk.texts == ["while she was off", "one", "two"]


@pytest.mark.slow
async def test_a_stop_that_drags_on_warns_while_it_still_stores(running, bridge, desk, caplog):
    async with running(bridge):
        desk.free.clear()
        bridge.say("last words")
        await bridge.until(desk.reached.is_set)
        warned = asyncio.create_task(bridge.until(lambda: "Send again" in caplog.text))
        warned.add_done_callback(lambda _: desk.free.set())
    await warned
    assert desk.texts == ["last words"]


async def test_a_slow_desk_holds_up_neither_reading_nor_reconnecting(transport, bridge, desk):
    bridge.say("nobody is reading")
    desk.free.clear()
    async with transport(bridge) as channel:
        for round_ in "ab":
            listening = asyncio.create_task(channel.listen(desk))
            await bridge.until(lambda: bridge.listening)
            for number in range(100):
                bridge.say(f"{round_}{number}")
            bridge.disconnect()
            with pytest.raises(OutageError):
                await asyncio.wait_for(listening, 10)
        desk.free.set()
    assert desk.texts == [f"{round_}{number}" for round_ in "ab" for number in range(100)]
    assert len(bridge.lost) == 1


async def test_a_mistyped_number_or_address_is_told(transport, bridge, desk, world):
    async with transport(bridge, SIGNAL_NUMBER="+15550100009") as channel:
        with pytest.raises(OutageError, match=rf"no account \+15550100009. It has \{HERS}"):
            await channel.listen(desk)
    async with transport(bridge, SIGNAL_API_URL=world.site.url) as channel:
        with pytest.raises(OutageError, match="no signal-cli-rest-api"):
            await channel.listen(desk)


async def test_an_owner_who_hides_their_number_is_known_until_it_is_no_longer_listed(running, bridge, desk):
    async with running(bridge):
        bridge.say("hello")
        bridge.say("hello", stranger=True)
        await bridge.until(lambda: len(desk.messages) == 2)
    bridge.hides_number = True
    async with running(bridge) as channel:
        bridge.say("it is me")
        await bridge.until(lambda: len(desk.messages) == 3)
        assert desk.messages[-1].sender == (UUIDS[OWNER],)
        assert set(channel.owners) == {OWNER, UUIDS[OWNER]}
    async with running(bridge, SIGNAL_OWNER=STRANGER) as channel:
        assert list(channel.owners) == [STRANGER] and await channel.home(UUIDS[OWNER]) == STRANGER


async def test_an_edit_of_an_edit_and_a_quote_of_it_name_the_first_message(running, bridge, desk):
    async with running(bridge):
        edited = bridge.edit(said := bridge.say("Fridya"), "Friady")
        await bridge.until(lambda: len(desk.messages) == 2)
    async with running(bridge):
        bridge.say("that one", quoting=(again := bridge.edit(edited, "Friday")))
        await bridge.until(lambda: len(desk.messages) == 4)
    assert [(each.ref.id, each.edit) for each in desk.messages[:3]] == [(said, None), (said, edited), (said, again)]
    assert desk.messages[3].quoted == said


@pytest.mark.parametrize("merged", [True, False])
async def test_long_text_arrives_whole_and_is_fetched_for_the_owner_alone(running, bridge, desk, merged):
    bridge.merges_long_text, text = merged, "né " * 2000
    async with running(bridge):
        bridge.say(text, stranger=True)
        bridge.say(text)
        await bridge.until(lambda: len(desk.messages) == 2)
    strangers, owners = desk.messages
    assert (owners.text, owners.attachments) == (text, [])
    assert (strangers.text == text) == merged


async def test_a_voice_note_stays_on_the_bridge_until_it_is_answered(running, bridge, desk):
    async with running(bridge) as channel:
        bridge.say("", file=File("", "audio/aac", b"sound", voice=True))
        [message] = await bridge.until(lambda: desk.messages)
        [voice] = message.attachments
        assert voice.kind == "voice" and await channel.download(voice) == b"sound"
    async with running(bridge) as channel:
        assert await channel.download(voice) == b"sound"
        await channel.send(note("Heard.", quoting=message.ref))
        with pytest.raises(ChannelError, match="no longer has"):
            await channel.download(voice)

        bridge.files["huge"] = bytes(MAX_ATTACHMENT_BYTES + 1)
        with pytest.raises(TooLargeError):
            await channel.download(Attachment("file", "small.pdf", "application/pdf", 1, "huge"))


@pytest.mark.parametrize("listed", [True, False])
async def test_each_refusal_of_a_send_has_its_cure(transport, bridge, listed):
    bridge.listed, pictured = listed, note("Look.", file=Enclosure(b"picture", "image/png"))
    async with transport(bridge) as channel:
        bridge.faults.extend(["busy", "broken"])
        with pytest.raises(OutageError, match=r"captcha.*c0ffee") as limited:
            await channel.send(pictured)
        assert limited.value.wait
        with pytest.raises(ChannelError, match="SocketException"):
            await channel.send(pictured)
        bridge.failure = "IDENTITY_FAILURE"
        with pytest.raises(ChannelError, match="safety number"):
            await channel.send(pictured)

        bridge.failure, bridge.refuses_pictures = None, True
        ids = await channel.send(pictured)
    assert [([sent.id], sent.text, sent.file) for sent in bridge.sent] == [(ids, "Look.", None)]


async def test_a_wrapped_emoji_is_read_and_another_accounts_mail_is_not(running, bridge, desk):
    async with running(bridge):
        envelope = {"sourceNumber": OWNER, "dataMessage": {"timestamp": 1, "message": "for another"}}
        bridge.deliver(json.dumps({"account": STRANGER, "envelope": envelope}))
        bridge.react("1", {"value": "👍"})
        await bridge.until(lambda: desk.reactions)
    assert desk.reactions[0].emoji == "👍" and not desk.messages


def test_link_draws_the_code_and_says_what_to_set(configure, bridge):
    configure(SIGNAL_API_URL=bridge.url)
    bridge.accounts = []
    shown = CliRunner().invoke(app, ["signal", "link"], catch_exceptions=False).output

    lines = [line.removeprefix("\x1b[30;107m").removesuffix("\x1b[0m") for line in shown.splitlines() if "\x1b" in line]
    rows = [[int(cell in half) for cell in line] for line in lines for half in ("▀█", "▄█")]
    assert rows[:-1] == [list(row) for row in segno.make_qr(LINK, error="L").matrix_iter(border=3)]
    assert f"SIGNAL_NUMBER={HERS}" in shown


def test_avatar_sets_her_picture_but_never_the_owners(configure, bridge, tmp_path):
    def avatar(*file):
        return CliRunner().invoke(app, ["signal", "avatar", *file]).exception

    def picture():
        return Image.open(io.BytesIO(base64.b64decode(bridge.profile["base64_avatar"])))

    configure(**bridge.settings | {"SIGNAL_OWNER": None})
    assert "your own number" in str(avatar())
    configure(**bridge.settings)
    (tmp_path / "notes.png").write_text("words")
    assert "no picture" in str(avatar("notes.png")) and "No such file" in str(avatar("gone.png"))
    assert not bridge.profile

    assert not avatar() and bridge.profile["name"] == "Penny" and picture().size == (512, 512)
    Image.new("RGB", (90, 30), "blue").save(tmp_path / "sea.png")
    assert not avatar("sea.png") and picture().getpixel((9, 9)) == (0, 0, 255)
