"""What is peculiar to Discord. The rest is in the contract."""

import asyncio
import sqlite3
from contextlib import asynccontextmanager, closing

import pytest

from channels.discord import create
from channels.discord.files import is_attachment_url
from core.channels import MAX_ATTACHMENT_BYTES, Attachment, Enclosure, Outgoing, Ref
from core.errors import ChannelError, OutageError, StorageError, TooLargeError, UndeliverableError
from tests.channels.conftest import connect
from tests.standins.chat import File
from tests.standins.discord import DiscordService
from tests.standins.discord_api import BOT, CHANNEL, OWNER, ROLE, SERVER, STRANGER, TOKEN


class Desk:
    """Keeps all that it is given, repeats included."""

    def __init__(self):
        self.messages, self.reactions, self.marks, self.open = [], [], {}, set()
        self.up, self.free, self.errors = asyncio.Event(), asyncio.Event(), {}
        self.free.set()

    @property
    def texts(self):
        return [message.text for message in self.messages]

    def connected(self):
        self.up.set()

    async def received(self, message):
        await self.free.wait()
        if error := self.errors.get(message.text):
            raise error
        self.messages.append(message)

    async def reacted(self, reaction):
        self.reactions.append(reaction)

    def decided(self, sender, approval, approve):
        return sender == [OWNER] and approval in self.open

    async def mark(self, name):
        return self.marks.get(name)

    async def set_mark(self, name, value):
        self.marks[name] = value


@pytest.fixture
def service():
    with DiscordService() as service:
        yield service


@pytest.fixture
def desk():
    return Desk()


@pytest.fixture
def listening(service, desk, configure):
    @asynccontextmanager
    async def listen(**settings):
        channel, desk.up = create(configure(**service.settings | settings)), asyncio.Event()
        desk.session, up = asyncio.create_task(channel.listen(desk)), asyncio.create_task(desk.up.wait())
        try:
            await next(asyncio.as_completed([desk.session, up]))
            yield channel
        finally:
            desk.session.cancel()
            up.cancel()
            await asyncio.gather(desk.session, up, return_exceptions=True)

    return listen


def outgoing(text, address=CHANNEL, **fields):
    return Outgoing(address, text, text.encode().hex()[:24], **fields)


async def test_she_answers_what_she_missed_but_not_what_was_said_before_her_first_start(world, service, home):
    service.say("/like antiques")
    await connect(world, service)
    await world.say("/profile Ada, London")
    await world.stop()

    service.say(f"<@{BOT}> /like kites")
    service.say("/like owls", direct=True)
    await connect(world, service)
    kites, owls = await service.sees("kites"), await service.sees("owls")
    service.disconnect(resumable=False)
    service.say("/like tides", direct=True)
    tides = await service.sees("tides")

    asking = asyncio.create_task(world.services.approver.ask("Open example.org"))
    service.decide(prompt := await service.sees("Open example.org"), True)
    assert await asking and service.sent == [kites, owls, tides, prompt]
    in_public = [sent for sent in service.sent if service.messages[sent.id]["channel_id"] == CHANNEL]
    assert in_public == [kites]
    await world.stop()
    with closing(sqlite3.connect(home / "penny.db")) as database:
        assert "antiques" not in "".join(database.iterdump())


async def test_catching_up_is_paged_and_in_order_across_chats_and_before_what_is_live(service, desk, listening):
    async with listening():
        pass
    for number in range(330):
        service.say(str(number), direct=number % 3 == 0)
    desk.free.clear()

    async def meanwhile():
        await service.until(lambda: service.identified == 2)
        service.say("live")
        desk.free.set()

    speaking = asyncio.create_task(meanwhile())
    async with listening():
        await speaking
        await service.until(lambda: "live" in desk.texts)
    assert desk.texts[:331] == [*map(str, range(330)), "live"]


async def test_a_message_that_could_not_be_stored_comes_again_and_a_bug_blocks_none(service, desk, listening):
    desk.errors = {"second": StorageError("The disk is full."), "odd": RuntimeError()}
    async with listening():
        for text in ("first", "second", "odd", "third"):
            service.say(text)
        with pytest.raises(StorageError):
            await desk.session
    del desk.errors["second"]
    async with listening():
        assert desk.texts == ["first", "second", "third"]


@pytest.mark.parametrize("politely", [True, False])
async def test_a_broken_connection_is_resumed_with_the_reactions_that_fell_in_the_gap(
    service, desk, listening, politely
):
    async with listening():
        said = service.say("hello")
        service.disconnect(politely=politely)
        service.react(said, "👍")
        await service.until(lambda: desk.reactions)
    assert (service.identified, service.resumed, desk.texts) == (1, 1, ["hello"])


async def test_what_counts_as_a_message_or_an_edit(service, desk, listening):
    async with listening() as channel:
        service.babble()
        link = service.say(f"<@!{BOT}>, see https://example.org")
        service.update(link, embeds=[{"url": "https://example.org"}])
        await channel.progress(Ref(CHANNEL, link), "thinking")
        service.edit(link, f"<@&{ROLE}> see https://example.net")
        service.say(f"<@{STRANGER}> is my friend", quoting=link)
        forwarded = {"message_reference": {"type": 1, "message_id": link}}
        service.say("", message_snapshots=[{"message": {"content": "/forget all"}}], **forwarded)
        service.say("", file=File("voice-message.ogg", "audio/ogg; codecs=opus", b"OggS", voice=True))
        await service.until(lambda: len(desk.messages) == 5)

    assert [(each.text, bool(each.edit), each.quoted) for each in desk.messages] == [
        ("see https://example.org", False, None),
        ("see https://example.net", True, None),
        (f"<@{STRANGER}> is my friend", False, link),
        ("> /forget all", False, None),
        ("", False, None),
    ]
    [voice] = desk.messages[-1].attachments
    assert (voice.kind, voice.mime, desk.reactions, service.api.downloads) == ("voice", "audio/ogg", [], [])
    assert await channel.download(voice) == b"OggS"


async def test_a_reply_pings_nobody_previews_nothing_and_is_not_repeated_after_a_restart(service, listening):
    asked = service.say("hello")
    reply = outgoing(f"@everyone <@{OWNER}> https://example.org", quoting=Ref(CHANNEL, asked))
    async with listening() as channel:
        first = await channel.send(reply)
    async with listening() as channel:
        assert await channel.send(reply) == first
        del service.messages[asked]
        await channel.send(outgoing("to a deleted message", quoting=Ref(CHANNEL, asked)))
    assert [sent.quoting for sent in service.sent] == [asked, None]
    assert not service.api.pinged and not service.api.previewed


async def test_a_press_is_answered_even_while_messages_wait_and_a_strangers_is_not(service, desk, listening):
    async with listening() as channel:
        await channel.send(outgoing("May I?", approval="open"))
        await channel.send(outgoing("And this?", approval="over"))
    desk.open = {"open"}
    async with listening():
        desk.free.clear()
        service.say("this one is slow to store")
        service.decide(service.sent[0], True, stranger=True)
        for prompt in service.sent:
            service.decide(prompt, True)
        await service.until(lambda: len(service.api.answers) == 2)
    strangers, counted, late = map(service.api.answers.get, service.presses)
    assert (strangers, counted) == (None, {"type": 6})
    assert "no longer open" in late["data"]["content"] and late["data"]["flags"] == 64


async def test_progress_leaves_one_emoji_and_none_after_a_restart(service, listening):
    asked = Ref(CHANNEL, service.say("hello"))
    async with listening() as channel:
        for stage in ("thinking", "searching", "reading"):
            await channel.progress(asked, stage)
    assert service.api.reactions[asked.id] == {"📖"}
    async with listening() as channel:
        await channel.progress(asked, None)
    assert not service.api.reactions[asked.id]


async def test_a_failed_send_is_told_at_once_and_for_what_it_is(service, listening):
    async def failure(message):
        with pytest.raises(ChannelError) as caught:
            await channel.send(message)
        return caught.value

    async with listening() as channel:
        service.faults.extend(["busy", "broken"])
        assert (await failure(outgoing("hello"))).wait == 0.02
        assert type(await failure(outgoing("hello"))) is ChannelError
        assert type(await failure(outgoing("a" * 2001))) is UndeliverableError
        service.api.direct_messages_closed = True
        assert "Privacy Settings" in str(await failure(outgoing("hello", await channel.home(None))))
        service.api.denied = {"Send Messages"}
        assert "lacks: Send Messages." in str(await failure(outgoing("hello")))
        service.down = True
        assert type(await failure(outgoing("hello"))) is OutageError
    assert "not connected" in str(await failure(outgoing("hello"))) and not service.sent


async def test_without_the_lesser_permissions_she_names_them_and_sends_the_text_alone(service, listening, caplog):
    service.api.denied, service.api.upload_limit = {"Add Reactions", "Attach Files"}, 3
    async with listening() as channel:
        for text, address in (("forbidden", CHANNEL), ("too large", await channel.home(None))):
            await channel.send(outgoing(text, address, file=Enclosure(b"four", "image/png")))
    assert [(sent.text, sent.file) for sent in service.sent] == [("forbidden", None), ("too large", None)]
    assert "lacks: Add Reactions, Attach Files." in caplog.text


@pytest.mark.parametrize(
    ("settings", "state", "cure"),
    [
        ({"DISCORD_BOT_TOKEN": "an-old-token"}, {}, "Reset Token"),
        ({"DISCORD_CHANNEL_ID": SERVER}, {}, "not the server's"),
        ({"DISCORD_CHANNEL_ID": int(OWNER) + 1000}, {}, "should be a server's text channel"),
        ({}, {"denied": {"View Channel"}}, "allow her View Channel"),
        ({}, {"denied": {"Send Messages", "Read Message History"}}, "lacks: Send Messages, Read Message History."),
        ({}, {"sessions_left": 3}, "revoke her token"),
    ],
)
async def test_a_fault_in_the_setup_is_named_with_its_cure(service, listening, settings, state, cure):
    vars(service.api).update(state)
    with pytest.raises(OutageError, match=cure) as caught:
        async with listening(**settings):
            pass
    assert caught.value.wait >= 30 and TOKEN not in str(caught.value) and not service.identified


async def test_the_content_intent_is_needed_only_for_a_server_channel(service, desk, listening):
    service.content_intent = False
    with pytest.raises(OutageError, match="switch on Message Content Intent"):
        async with listening():
            pass
    async with listening(DISCORD_CHANNEL_ID=None) as channel:
        service.say("in the channel")
        service.say("in private", direct=True)
        await service.until(lambda: desk.messages)
        assert desk.texts == ["in private"] and await channel.home(CHANNEL) == service.api.direct_chat(OWNER)


async def test_the_owner_is_the_teams_owner_unless_others_are_named(service, listening, caplog):
    service.api.team = True
    async with listening() as channel:
        assert channel.owners == (OWNER,)
        assert [await channel.home(last) for last in (None, CHANNEL)] == [service.api.direct_chat(OWNER), CHANNEL]
    async with listening(DISCORD_OWNER_ID=f"42, {STRANGER}") as channel:
        assert channel.owners == ("42", STRANGER) and "no direct messages with 42" in caplog.text
        assert await channel.home(service.api.direct_chat(OWNER)) == service.api.direct_chat(STRANGER)


async def test_another_api_brings_its_own_gateway_and_loopback_takes_no_proxy(service, listening):
    async with listening(DISCORD_GATEWAY_URL=None, HTTPS_PROXY="http://127.0.0.1:9"):
        assert service.identified == 1


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://cdn.discordapp.com/attachments/1/2/a.pdf?ex=1", True),
        ("https://media.discordapp.net/attachments/1/2/a.png", True),
        ("http://cdn.discordapp.com/a", False),
        ("https://cdn.discordapp.com:8443/a", False),
        ("https://cdn.discordapp.com.example.org/a", False),
        ("https://cdn.discordapp.com@example.org/a", False),
        ("https://[", False),
    ],
)
def test_only_discords_own_hosts_have_attachments(url, allowed):
    assert is_attachment_url(url, "https://discord.com/api/v10") is allowed


async def test_a_file_that_is_elsewhere_expired_or_larger_than_it_claims_is_refused(service, world, configure):
    async def download(url):
        return await create(configure(**service.settings)).download(Attachment("file", "a.txt", "text/plain", 1, url))

    url = service.api.upload(File("a.txt", "text/plain", bytes(MAX_ATTACHMENT_BYTES + 1)))["url"]
    with pytest.raises(TooLargeError, match="20 MB"):
        await download(url)
    with pytest.raises(ChannelError, match="Send it again"):
        await download(url.replace("signed", "stale"))
    with pytest.raises(ChannelError, match="not on Discord's own servers"):
        await download(world.site.add("/a.txt", "hello"))
    assert not world.site.requests
