"""Questions whose answers are known, to score a recall by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from core.errors import InputError
from core.text import fold
from memory.recall import RecalledMessage
from memory.schema import MessageRow


@dataclass(frozen=True)
class ByEvidence:
    """Its answer is spread over the messages that were imported with these ids."""

    text: str
    ids: frozenset[str]

    def score(self, recalled: Sequence[RecalledMessage]) -> float:
        return len(self.ids & {message.external_id for message in recalled}) / len(self.ids)


@dataclass(frozen=True)
class ByWords:
    """Any message that holds all of these words answers it."""

    text: str
    words: str

    def score(self, recalled: Sequence[RecalledMessage]) -> float:
        return float(any(self.answered_by(message.text) for message in recalled))

    def answered_by(self, text: str) -> bool:
        folded = fold(text)
        return all(word in folded for word in fold(self.words).split())


Question = ByEvidence | ByWords


def answerable(session: Session, listed: Mapping[str, str]) -> list[Question]:
    """A misspelt word is refused, since it would count as a miss at every setting."""
    questions = [ByWords(text, words) for text, words in listed.items()]
    recallable = select(MessageRow.text).where(MessageRow.kind.not_in(("command", "private")))
    for question in questions:
        if not question.words.strip():
            raise InputError(f"“{question.text}” has no words. Give some that the right message holds.")
        if not any(map(question.answered_by, session.scalars(recallable))):
            raise InputError(f"No message holds all of “{question.words}”. Check the spelling, or give fewer words.")
    return list(questions)
