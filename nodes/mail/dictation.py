"""Takes an order to write apart: to whom, about what, and saying what."""

import re

from core.errors import InputError
from core.settings.mail import MAIL_ADDRESS
from nodes.mail.state import Errand

SUBJECT = re.compile(r"""\b(?:with (?:the )?)?subject:? (?:["“]([^"”]+)["”]|(.+))""", re.IGNORECASE)

_LABEL = re.compile(r"""\bsubject:? ["“][^"”]{1,300}["”]|\b(?:subject|to|b?cc):(?: re:)?""", re.IGNORECASE)
_SAYING = re.compile(
    r":\s|,? (?:saying|that says|(?:to|and) say)(?: that)?\b[:,]?|,? (?=asking |telling |thanking )", re.IGNORECASE
)
_THAT = re.compile(r"(?<!\bto)(?<!mail)(?<!message)(?<!about) that (?!e?-?mail|message|one\b)", re.IGNORECASE)
_ADDRESSES = rf"{MAIL_ADDRESS.pattern}(?:(?:[,;]|,? and)? {MAIL_ADDRESS.pattern})*"
_COPIED = re.compile(r"\b(?:cc|copy(?:ing)?)\b(?![@.])", re.IGNORECASE)
_COPIES = re.compile(rf",? (?:and |with a )?(?:cc|copy(?:ing)?)(?: to| in)?:? ({_ADDRESSES})", re.IGNORECASE)
_LATE_TO = re.compile(rf" to:? ({_ADDRESSES})", re.IGNORECASE)
_BLIND = re.compile(r"\bbcc\b(?![@.])", re.IGNORECASE)
_TOPIC = re.compile(rf"(?<![\w.@-])(?:{SUBJECT.pattern}|(?:about|regarding) (.+))", re.IGNORECASE)


def head_and_saying(order: str) -> tuple[str, str]:
    """The colon of a label, or one within a quoted subject, does not open the text."""
    masked = _LABEL.sub(lambda label: "x" * len(label[0]), order)
    found = _SAYING.search(masked) or _THAT.search(masked)
    head, saying = (order[: found.start()], order[found.end() :]) if found else (order, "")
    if _BLIND.search(head):
        raise InputError("I can't add a Bcc. Leave it out, and add it to the draft in your mail program.")
    return " ".join(head.split()), saying.strip()


def copies_in(head: str) -> tuple[list[str], str]:
    """The addresses after "cc", and the rest."""
    return MAIL_ADDRESS.findall(" ".join(_COPIES.findall(head))), _COPIES.sub("", head)


def new_draft(head: str) -> Errand:
    """The recipients are the addresses that the owner typed as such. One that is merely talked about is none."""
    cc, head = copies_in(head)
    topic = _TOPIC.search(head)
    if topic and "@" not in head[: topic.start()] and (late := _LATE_TO.search(head, topic.start())):
        head = f"{late[1]} {head[: late.start()]}{head[late.end() :]}"
        topic = _TOPIC.search(head)
    people = head[: topic.start()] if topic else head
    to, named_copies = map(MAIL_ADDRESS.findall, [*_COPIED.split(people, maxsplit=1), ""][:2])
    about = topic[3] if topic and topic[3] else ""
    subject = (found[1] or found[2]) if (found := SUBJECT.search(head)) else about[:1].upper() + about[1:]
    return Errand(task="draft", to=to, cc=named_copies + cc, subject=subject.strip(", "))
