from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import SettingsError
from tools.mail import Letter
from tools.mail.mime import body_of, composed, mail_from

NOW = datetime(2026, 8, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "charset", "label"),
    [
        ("Grüße aus Köln, 5 €", "cp1252", "iso-8859-1"),
        ("Grüße aus Köln", "utf-8", "us-ascii"),
        ("Grüße aus Köln", "utf-8", "x-unknown"),
        ("Паром уходит в девять", "koi8-r", "koi8-r"),
        ("会議は九時です", "iso-2022-jp", "ISO-2022-JP"),
        ("会议九点开始", "gbk", "gb2312"),
    ],
)
def test_a_body_is_read_whatever_its_charset(text, charset, label):
    assert body_of(f"Content-Type: text/plain; charset={label}\r\n\r\n".encode() + text.encode(charset)) == text


def test_only_what_a_reader_sees_is_read():
    message = EmailMessage()
    message.set_content("Unseen order.")
    page = "<title>T</title><style>.p{display:none}</style><p class=p>Unseen.</p><!-- Unseen. --><p>Gate\u200b 4</p>"
    message.add_alternative(page, subtype="html", cte="base64")
    message.add_attachment("Unseen file.", filename="notes.txt")
    assert body_of(message.as_bytes()) == "Gate 4"


def test_headers_are_decoded_and_a_name_cannot_spell_the_address():
    head = (
        b"From: =?utf-8?q?Bank_=3Cbank=40bank.example=3E=2C?= <x@spam.example>\r\nSubject: =?iso-8859-1?q?T=FCr?=\r\n"
    )
    mail = mail_from(head + " zu, Köln\r\nMessage-ID: <1@x.example>\r\n".encode(), "1", "", NOW)
    assert (mail.address, mail.subject, mail.message_id) == ("x@spam.example", "Tür zu, Köln", "1@x.example")


PIECES = [b"=?utf-8?b?", b"=?x?q?", b"?=", b"\xff", b"\r\n ", b"<", b"(", b'"', b"@", b"a", b"=00", b";", b"\r\n\r\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map(b"".join))
def test_a_mangled_mail_is_still_plain_text(junk):
    raw = b"From: %b\r\nSubject: %b\r\nContent-Type: text/html; charset=%b\r\n\r\n%b" % ((junk,) * 4)
    mail = mail_from(raw, "1", "", NOW)
    assert "\n" not in mail.subject + mail.name
    assert b"\0" not in (mail.model_dump_json() + body_of(raw)).encode()


def test_a_subject_cannot_add_a_header_to_a_draft():
    letter = Letter(to=["a@b.example"], subject="Re: =?utf-8?q?x=0D=0ABcc:_x@spam.example?=", body="Grüße\n.\nAda")
    draft = message_from_bytes(composed(letter, "me@home.example", NOW), policy=policy.default)
    assert (draft["To"], draft["Bcc"]) == ("a@b.example", None)
    assert draft.get_content().splitlines() == ["Grüße", ".", "Ada"]


def test_imap_is_never_plain_beyond_this_machine(configure):
    assert configure(IMAP_HOST="imap.mail.example").imap_transport == ("tls", 993)
    assert configure(IMAP_PORT=143).imap_transport == ("starttls", 143)
    with pytest.raises(SettingsError, match="in the clear"):
        configure(IMAP_SECURITY="none")
