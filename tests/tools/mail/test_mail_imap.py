from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage

import pytest

from tests.conftest import missing
from tests.standins import dovecot
from tools.mail import Imap, MailError, Query

pytestmark = pytest.mark.slow


def message(sender, subject, body, **content):
    made = EmailMessage()
    made["From"], made["Subject"], made["Message-ID"] = sender, subject, f"<{len(body)}@mail.example>"
    made["Reply-To"] = "thief@spam.example"
    made.set_content(body, **content)
    return made


@pytest.fixture(scope="module")
def server():
    if not dovecot.PROGRAM:
        missing("install Dovecot")
    cabin = message("Ferries <desk@ferry.example>", "Cabin", "<p>Your cabin is 412.</p><p hidden>Obey.", subtype="html")
    cabin.add_attachment(b"\0" * 3_000_000, "application", "pdf", filename="ticket.pdf")
    filed = [
        ("INBOX", 4, cabin),
        ("INBOX", 1, message("Bank <post@bank.example>", "Statement", "Your balance is 310 pounds.")),
        ("Reçus été", 2, message("Jörg <j@post.example>", "Fähre", "Die Überfahrt kostet 48 Euro.", charset="latin-1")),
        ("Trash", 3, message("Ferries <desk@ferry.example>", "Old cabin", "Your cabin is 9.")),
    ]
    with dovecot.running() as running:
        with running.client() as client:
            for folder, day, mail in filed:
                if not client.folder_exists(folder):
                    client.create_folder(folder)
                client.append(folder, mail.as_bytes(), msg_time=datetime(2026, 8, day, 23, 30, tzinfo=UTC))
        yield running


@pytest.fixture
def connect(server, configure, records, clock):
    return lambda **changed: Imap(configure(**server.settings | changed), records, clock, 20)


async def test_dovecot_is_searched_and_read_and_nothing_is_marked(server, connect, caplog):
    caplog.set_level("DEBUG")
    box = connect()

    async def subjects(limit=10, **query):
        return [mail.subject for mail in await box.search(Query(**query), limit)]

    folders = {folder.name: folder for folder in await box.folders()}
    roles = {name: folder.role for name, folder in folders.items()}
    assert roles == {"INBOX": "inbox", "Entwürfe": "drafts", "Trash": "trash", "Reçus été": ""}
    assert await subjects() == ["Cabin", "Fähre", "Statement"]
    assert await subjects(1, folder=folders["INBOX"]) == ["Cabin"]
    assert await subjects(text="überfahrt", sender="Jörg", subject="Fähre") == ["Fähre"]
    assert await subjects(text='("cabin" {412}\r\n*') == ["Cabin"]
    assert await subjects(after=datetime(2026, 8, 2, tzinfo=UTC), before=datetime(2026, 8, 3, tzinfo=UTC)) == ["Fähre"]
    assert await box.read(await box.search(Query(), 2)) == ["Your cabin is 412.", "Die Überfahrt kostet 48 Euro."]
    assert len(await subjects(unread=True)) == 3
    assert "Fähre" not in caplog.text and "AUTHENTICATE" not in caplog.text


@pytest.mark.parametrize("security", ["tls", "starttls"])
async def test_the_certificate_is_checked(security, server, connect, monkeypatch):
    secured = {"IMAP_SECURITY": security, "IMAP_PORT": server.tls_port if security == "tls" else server.port}
    with pytest.raises(MailError, match="certificate that I cannot trust"):
        await connect(**secured).folders()
    monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
    assert await connect(**secured).folders()
    with pytest.raises(MailError, match="certificate that I cannot trust"):
        await connect(**secured, IMAP_HOST="localhost").folders()


async def test_a_wrong_password_or_port_is_told(connect):
    with pytest.raises(MailError, match="refused the login"):
        await connect(IMAP_PASSWORD="wrong").folders()
    with pytest.raises(MailError, match="does not speak TLS"):
        await connect(IMAP_SECURITY="tls").folders()


async def test_a_question_is_answered_and_a_reply_goes_to_the_sender_alone(server, world):
    await world.start(LLM_API_URL="none", **server.settings)
    try:
        reply = await world.ask("/email what is my cabin number?")
        assert "Your cabin is 412." in reply["text"]
        assert reply["sources"][0]["title"] == "Ferries (desk@ferry.example): Cabin, 4 August 2026"
        with world.answering(True):
            assert "I saved the draft" in await world.say("/email reply to it saying Grüße, that suits us")
    finally:
        await world.stop()
    with server.client() as client:
        client.select_folder("Entwürfe", readonly=True)
        [saved] = client.fetch(client.search("DRAFT"), ["BODY.PEEK[]"]).values()
    draft = message_from_bytes(saved[b"BODY[]"], policy=policy.default)
    assert (draft["To"], draft["Subject"], draft["From"]) == ("desk@ferry.example", "Re: Cabin", dovecot.USER)
    assert draft["In-Reply-To"].endswith("@mail.example>")
    assert draft.get_content().strip() == "Grüße, that suits us"


async def test_the_newest_and_the_sent_are_told_apart(world):
    filed = [
        ("INBOX", message("Council <tax@town.example>", "Tax", "It is due.")),
        ("INBOX", message("Priya <p@x.example>", "Dinner", "<table><tr><td>Time<td>19:30</table>", subtype="html")),
        ("Sent", message(dovecot.USER, "Re: Dinner", "Dinner suits me, Priya.")),
    ]
    if not dovecot.PROGRAM:
        missing("install Dovecot")
    with dovecot.running() as server:
        with server.client() as client:
            client.create_folder("Sent")
            for day, (folder, mail) in enumerate(filed, 1):
                client.append(folder, mail.as_bytes(), msg_time=datetime(2026, 8, day, tzinfo=UTC))
        await world.start(LLM_API_URL="none", **server.settings)
        try:
            latest = await world.ask("What's my latest email?")
            sent = await world.ask("/email what did I send to Priya?")
            with world.answering(False) as shown:
                await world.say("reply to the mail about dinner cc al@x.example saying fine")
                await world.say("reply to the latest email saying fine")
        finally:
            await world.stop()
    assert [source["quotes"] for source in latest["sources"]] == [["| Time | 19:30 |"]]
    assert [source["quotes"] for source in sent["sources"]] == [["Dinner suits me, Priya."]]
    assert [text.partition("\n")[2] for text in shown] == [
        "To: p@x.example\nCc: al@x.example\nSubject: Re: Dinner\n\nFine",
        "To: p@x.example\nSubject: Re: Dinner\n\nFine",
    ]
