"""Reads a request about mail by its wording alone."""

import re
from datetime import datetime, timedelta

from core.errors import InputError
from core.text import STOP_WORDS, fold
from memory.recall.periods import periods_in
from nodes.mail.dictation import SUBJECT, copies_in, head_and_saying, new_draft
from nodes.mail.state import Errand
from tools.mail import Query

_MAX_WORDS = 4
_FILLER = STOP_WORDS | frozenset(
    """anybody anyone anything arrive arrived came check come email emailed emails e-mail e-mails fastmail find folder
    get give gmail go got imap important inbox last lately latest list look mail mailbox mailed mails many mention
    mentions message messages much need new newest news now please read receive received recent recently regarding said
    say says search see send sent show something subject summarise summarize summary tell there through unread up us
    want write written wrote yet zoho""".split()  # noqa: SIM905
)
_MAIL = r"(?:e-?mails?|mails?|messages?)"
_WORD = re.compile(r"\w[\w.@+'’-]*\w|\w")
_REPLY = re.compile(
    r"(?:(?:draft|write|compose|save|send) (?:an? )?(?:reply|response|answer)|reply|respond)\b(?! from)", re.I
)
_DRAFT = re.compile(
    rf"(?:draft|compose|write|save|send) (?:(?:an? )?(?:new )?(?:{_MAIL}|draft|note)|to)\b|(?:draft|e?mail) (?=\S+@)",
    re.I,
)
_CHANGES = re.compile(
    r"(?:delete|remove|move|archive|forward|mark|flag|empty) (?:all|as|every|my|the|that|this|it|them|\w+['’]s)\b"
    r"|unsubscribe (?:me|from)\b|send (?:it|that|(?:the|my) draft)\W*$",
    re.IGNORECASE,
)
_FOLDERS = re.compile(rf"\b(?:list|show|what|which)\b(?: (?:me|all|are|my|the|{_MAIL}))* folders\b|^folders\W*$", re.I)
_FOLDER = re.compile(
    r"\b(?:in|list|show|check|search|open) (?:me )?(?:my |the )?(?:(\w[\w/.-]*(?: \w+)??) folder|folder ([\w/.-]+)"
    r"|(spam|junk|trash|drafts|archive|sent)\b)",
    re.IGNORECASE,
)
_SENDER = re.compile(
    r"\bfrom (.+?)(?= (?:about|regarding|on|in|with|that|says?|and|for)\b|[,?!;]|$)"
    rf"|\b(?!(?:what|where|who|when|there|here|it|that)['’])([\w.-]+)['’]s (?:\w+ )?{_MAIL}"
    r"|\b(?:did|has) (?!i\b)(.{1,40}?) (?:e-?mail(?:ed)?|sen[dt]|writ(?:e|ten)|say|repl(?:y|ied))\b",
    re.IGNORECASE,
)
_ANSWERED = re.compile(r"^\s*to (.+?)(?= about\b|$)", re.IGNORECASE)
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "ten": 10}
_NEWEST = re.compile(
    rf"\b(?:last|latest|newest|most recent) (?:([1-9][0-9]?|{'|'.join(_COUNTS)}) (?=(?:unread )?{_MAIL})"
    r"|(?=(?:unread )?(?:e-?mail|mail|message)\b))",
    re.IGNORECASE,
)
_OWN = re.compile(rf"\b(?:(?:did|have) i|{_MAIL} (?:that )?i) (?:sen[dt]|writ(?:e|ten)|wrote|e?-?mail(?:ed)?)\b", re.I)
_DATES_AN_EVENT = re.compile(
    rf"^(?:wh(?:at|en|ere|ich)|how|is|are|do)\b(?!.*\b(?:{_MAIL}|inbox|did|was|were|came|sent|wrote|got|new|from)\b)"
    r"|\babout .+ on (?:\w+day\b|(?:\w+ )?\d)",
    re.IGNORECASE,
)
_UNREAD = re.compile(rf"\bunread\b|\bnew (?:{_MAIL}|in my)|\b(?:anything|what['’]s) new\W*$", re.IGNORECASE)
_WANTS_CONTENT = re.compile(r"\b(?:summar|says?\b|read\b|important|urgent|about\b|need)", re.IGNORECASE)
_BOUND = re.compile(r"\b(before|after) (?=\S)|\bbetween (.{3,30}?) and ", re.IGNORECASE)
_BACK = re.compile(
    r"\b(?:(?<!from )it(?! true| possible| that)|(?:that|this) (?:e-?mail|mail|message|one))\b"
    r"|\b(?:that|this|them|him|her)\W*$",
    re.I,
)


def errand_in(text: str, now: datetime) -> Errand:
    if _CHANGES.match(text):
        raise InputError("I only read mail and save drafts. Do that in your mail program.")
    if writing := _REPLY.match(text) or _DRAFT.match(text):
        head, saying = head_and_saying(text[writing.end() :])
        if writing.re is _DRAFT:
            return new_draft(head).but(saying=saying)
        cc, head = copies_in(head)
        count, head = _count_in(head)
        query = _query(head, now)
        if not query.sender and (whom := _ANSWERED.match(head)) and not re.search(_MAIL, head):
            query = _query(f"from {whom[1]}{head[whom.end() :]}", now)
        return Errand(task="reply", query=query, count=count, cc=cc, saying=saying)
    text = " ".join(text.split())
    if _FOLDERS.search(text):
        return Errand(task="folders")
    folder, rest = _taken(_FOLDER, text)
    count, rest = _count_in(rest)
    query = _query(rest, now)
    reads = query.words or count == 1 or _WANTS_CONTENT.search(rest)
    folder = folder or ("sent" if _OWN.search(text) else "")
    return Errand(task="search" if reads else "list", query=query, folder=folder, count=count)


def points_back(text: str, errand: Errand) -> bool:
    """Whether it is about the mail of her last answer."""
    if errand.count:
        return False
    if errand.task == "reply":
        return not errand.query.words
    return errand.task != "draft" and not errand.query.sender and bool(_BACK.search(text))


def keywords(text: str) -> list[str]:
    found = (re.sub(r"['’]s$", "", word) for word in _WORD.findall(text))
    return list(dict.fromkeys(word for word in found if fold(re.split("['’]", word)[0]) not in _FILLER))


def dates_in(text: str, now: datetime) -> tuple[datetime | None, datetime | None, str]:
    """The start and the end of the time that is named, and the text without it."""
    if bound := _BOUND.search(text):
        last, rest = periods_in(f"in {text[bound.end() :]}", now)
        first = periods_in(f"in {bound[2]}", now)[0] if bound[2] else last
        if first and last:
            rest = f"{text[: bound.start()]} {rest}"
            if bound[2]:
                return next((each for each in first if each.start < last[0].end), first[0]).start, last[0].end, rest
            return (None, last[0].start, rest) if bound[1].lower() == "before" else (last[0].end, None, rest)
    periods, rest = periods_in(text, now)
    if not periods:
        return None, None, text
    is_open = periods[0].start <= now and periods[0].end >= now + timedelta(days=1)
    return periods[0].start, None if is_open else periods[0].end, rest


def _query(text: str, now: datetime) -> Query:
    subject, rest = _taken(SUBJECT, text)
    after, before, rest = dates_in(rest, now)
    # "When is my flight in March?" dates the flight, and not the mail that tells of it.
    if _DATES_AN_EVENT.search(text) and keywords(rest):
        after = before = None
    rest = re.sub(r"\b(?:from|since) {2,}", "", rest)  # What it led up to was the date.
    sender, rest = _taken(_SENDER, rest)
    return Query(
        text=" ".join([word for word in keywords(rest) if word.lower() != "since"][:_MAX_WORDS]),
        sender=" ".join(keywords(sender) or (word for word in sender.split() if word[0].isupper())),  # Will, IT.
        subject=subject,
        after=after,
        before=before,
        unread=bool(_UNREAD.search(text)),
    )


def _count_in(text: str) -> tuple[int | None, str]:
    """How many of the newest are meant, and the text without that."""
    if not (found := _NEWEST.search(text)):
        return None, text
    count = (found[1] or "1").lower()
    return int(count) if count.isdecimal() else _COUNTS[count], text[: found.start()] + text[found.end() :]


def _taken(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    """What the pattern captures, and the text without the match."""
    if not (found := pattern.search(text)):
        return "", text
    return next(filter(None, found.groups())).strip(), f"{text[: found.start()]} {text[found.end() :]}"
