"""Messages as they travel, and the text that a reader would see in them."""

from collections.abc import Iterator
from datetime import datetime
from email import message_from_bytes, policy
from email.message import EmailMessage, Message
from email.parser import BytesHeaderParser
from email.utils import format_datetime, getaddresses, make_msgid

from core.errors import FetchError
from tools.mail.mailbox import MAX_BODY_BYTES, Letter, Mail
from tools.plain import visible
from tools.reading.charsets import decode

_HEADER_BYTES = 2000
_TEXT_TYPES = ("text/plain", "text/html")


def text_of(content: str, mime: str) -> str:
    """Nothing for a part that is no text, or is too tangled to read."""
    from tools.reading.blocks import blocks
    from tools.reading.hidden import remove, remove_hidden
    from tools.reading.html import parse
    from tools.reading.plaintext import reflowed

    if mime != "text/html":
        return "\n\n".join(reflowed(visible(content[:MAX_BODY_BYTES]))) if mime == "text/plain" else ""
    try:
        tree = parse(content[:MAX_BODY_BYTES], "mail")
        remove_hidden(tree)
        remove(tree, list(tree.iter("script", "title")))
        return "\n\n".join(blocks(tree.find("body")))
    except (FetchError, RecursionError):
        return ""


def body_of(raw: bytes) -> str:
    try:
        return "\n\n".join(filter(None, _texts(message_from_bytes(raw))))
    except RecursionError:
        return ""


def _texts(part: Message) -> Iterator[str]:
    mime = part.get_content_type()
    if part.get_content_disposition() == "attachment":
        return
    if part.is_multipart():
        inner = [each for each in part.get_payload() if isinstance(each, Message)]
        if mime == "multipart/alternative":  # Mail programs show the last one. The others may say anything.
            yield next(filter(None, ("\n\n".join(_texts(each)).strip() for each in reversed(inner))), "")
        else:
            yield from (text for each in inner for text in _texts(each))
    elif mime in _TEXT_TYPES and isinstance(content := part.get_payload(decode=True), bytes):
        yield text_of(decode(content, part.get_content_charset(), markup=mime == "text/html"), mime)


def mail_from(head: bytes, mail_id: str, folder_id: str, time: datetime) -> Mail:
    parsed = BytesHeaderParser().parsebytes(head)
    charset = parsed.get_content_charset()
    headers = {
        name.lower(): " ".join(decode(value.encode("ascii", "surrogateescape")[:_HEADER_BYTES], charset).split())
        for name, value in reversed(list(parsed.raw_items()))
    }
    # The address is taken before the name is decoded, so that a name cannot spell one.
    try:
        name, address = next((each for each in getaddresses([headers.get("from", "")]) if "@" in each[1]), ("", ""))
    except RecursionError:
        name, address = "", ""
    return Mail(
        id=mail_id,
        folder_id=folder_id,
        name=_decoded(name),
        address=address,
        subject=_decoded(headers.get("subject", "")),
        time=time,
        message_id=headers.get("message-id", ""),
    )


def _decoded(header: str) -> str:
    try:
        return str(policy.default.header_factory("subject", header))
    except ValueError:
        return header


def composed(letter: Letter, sender: str, now: datetime) -> bytes:
    is_ascii = "".join([sender, *letter.to, *letter.cc]).isascii()
    message = EmailMessage(policy.SMTP if is_ascii else policy.SMTPUTF8)
    answered = letter.in_reply_to and f"<{letter.in_reply_to}>"
    headers = {
        "From": sender,
        "To": ", ".join(letter.to),
        "Cc": ", ".join(letter.cc),
        "Subject": letter.subject,
        "Date": format_datetime(now),
        "Message-ID": make_msgid(domain=sender.partition("@")[2] if sender and is_ascii else "localhost"),
        "In-Reply-To": answered,
        "References": answered,
    }
    for name, value in headers.items():
        if value:
            # Left whole, an encoded word would be decoded here, and could hold a line break and a header of its own.
            message[name] = value.replace("=?", "= ?")
    message.set_content(letter.body, cte="quoted-printable")
    return message.as_bytes()
