"""The kinds of fault, and the coarse facts about a reply that may be told in public."""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

Category = Literal["exposed_function_call", "leaked_error", "empty_response", "off_topic", "truncated", "malformed"]
Length = Literal["empty", "a few words", "a few sentences", "a few paragraphs", "long"]


@dataclass(frozen=True)
class Fault:
    title: str
    meaning: str
    """For the judge, the writer and the issue alike."""
    called: str
    """A pattern for the words by which a person's title would name it."""

    def is_named_in(self, title: str) -> bool:
        about_a_reply = re.search(r"\b(?:repl(?:y|ies)|answers?|responses?)\b", title, re.IGNORECASE)
        return bool(about_a_reply and re.search(rf"\b(?:{self.called})", title, re.IGNORECASE))


FAULTS: dict[Category, Fault] = {
    "exposed_function_call": Fault(
        "A reply shows a raw tool call",
        "The reply shows the JSON, tags or code of a tool call that was meant to be run, and that nobody asked to see.",
        r"(?:tool|function)[ _-]call",
    ),
    "leaked_error": Fault(
        "A reply shows a raw error",
        "The reply shows a stack trace, an exception or a server's raw error in place of an answer.",
        r"(?:raw|leak\w*)[ _]error|traceback|stack trace",
    ),
    "empty_response": Fault(
        "A reply is empty",
        "The reply is blank, or holds nothing but punctuation, a placeholder or a promise to answer.",
        "empty|blank",
    ),
    "off_topic": Fault(
        "A reply is off topic",
        "The reply is about something other than the message that it answers.",
        "off[ _-]topic|unrelated|irrelevant",
    ),
    "truncated": Fault(
        "A reply is cut off",
        "The reply stops in the middle of a sentence, a list or a block of code.",
        "cuts? off|truncat|mid-sentence",
    ),
    "malformed": Fault(
        "A reply is garbled",
        "The reply is hard to read: broken markup, template tokens, the model's own notes, or words that loop.",
        "garbled|malformed",
    ),
}

_LENGTHS: tuple[tuple[int, Length], ...] = (
    (0, "empty"),
    (80, "a few words"),
    (500, "a few sentences"),
    (2000, "a few paragraphs"),
)
_FINISHED = re.compile(r"""[.!?。！？।]["'”’»)*_]{0,9}(?: ?\[\d{1,2}\]){0,9}\Z""")


class Facts(BaseModel, frozen=True):
    """No field takes free text, so no word of the conversation can travel in here."""

    question_length: Length
    reply_length: Length
    cites_sources: bool
    holds_code: bool
    ends_cleanly: bool

    def __str__(self) -> str:
        told = {
            "The message": self.question_length,
            "The reply": self.reply_length,
            "It cites sources": self.cites_sources,
            "It holds brackets or other signs of code": self.holds_code,
            "It ends with a whole sentence": self.ends_cleanly,
        }
        return "\n".join(f"- {name}: {_in_words(value)}" for name, value in told.items())

    def bear_out(self, category: Category) -> bool:
        """A false bug sets the worker going, so code overrules a verdict that cannot be true."""
        match category:
            case "empty_response":
                return self.reply_length in ("empty", "a few words")
            case "truncated":
                return not self.ends_cleanly
            case "exposed_function_call":
                return self.holds_code
        return True


def facts_of(question: str, reply: str, *, cites_sources: bool) -> Facts:
    reply = reply.strip()
    return Facts(
        question_length=_length(question),
        reply_length=_length(reply),
        cites_sources=cites_sources,
        holds_code=bool(re.search(r"[{<=`]|\w\(|[a-zA-Z]_[a-zA-Z]", reply)),
        ends_cleanly=bool(_FINISHED.search(reply[-100:])) and not reply.endswith("..") and reply.count("```") % 2 == 0,
    )


def _length(text: str) -> Length:
    return next((name for most, name in _LENGTHS if len(text) <= most), "long")


def _in_words(value: str | bool) -> str:
    return value if isinstance(value, str) else "yes" if value else "no"
