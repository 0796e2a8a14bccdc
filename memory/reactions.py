"""The owner's emoji on messages."""

import re

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from core.errors import InputError
from memory.database import Store, transaction
from memory.preferences import withdraw
from memory.schema import MessageRow, OutboxRow, ReactionRow, ThoughtRow, Valence

_VARIANTS = re.compile("[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")
_PICTURE = (
    "[©®‼⁉™ℹ↔-↪⌚-⏺Ⓜ▪-◾☀-➿⤴⤵⬅-⭕〰〽㊗㊙\U0001f000-\U0001faff]"  # Whole blocks, so that next year's emoji pass too.
)
_EMOJI = re.compile(f"{_PICTURE}(?:\u200d{_PICTURE}){{0,4}}|[\U0001f1e6-\U0001f1ff]{{2}}|[0-9#*]\u20e3")
_LONGEST = 16
_VALENCES: dict[Valence, str] = {
    "like": "👍👌👏🙌💪❤♥🧡💛💚💙💜💖💕😍🥰🤩😊😀😃😄😁😋🥳🎉🔥💯⭐🌟✅",
    "dislike": "👎💔😡😠🤬😤🤮🤢💩😞😒🙄🥱❌🚫",
}


def valence_of(emoji: str) -> Valence | None:
    """Whatever the skin tone, and with or without U+FE0F. Most emoji have none."""
    bare = _VARIANTS.sub("", emoji).removesuffix("\u200d🔥")
    return next((valence for valence, signs in _VALENCES.items() if len(bare) == 1 and bare in signs), None)


class Reactions(Store):
    @transaction
    def set(self, session: Session, message_id: int, emoji: str | None) -> None:
        """A new emoji replaces the old one, and None removes it. What the old one showed is taken back."""
        if emoji is not None and (len(emoji) > _LONGEST or not _EMOJI.fullmatch(_VARIANTS.sub("", emoji))):
            raise InputError("That is no emoji. React with a single one, such as 👍.")
        if not 0 < message_id < 2**63 or not (message := session.get(MessageRow, message_id)):
            raise InputError("There is no such message. It may have been forgotten.")
        self._react(session, message, emoji)

    @transaction
    def take_back(self, session: Session, message_id: int, emoji: str) -> None:
        """Where a service allows several on one message, removing an older one leaves the newer."""
        old, message = session.get(ReactionRow, message_id), session.get(MessageRow, message_id)
        if old and message and _VARIANTS.sub("", old.emoji) == _VARIANTS.sub("", emoji):
            self._react(session, message, None)

    @transaction
    def to_last_thought(self, session: Session, emoji: str) -> Valence | None:
        """Takes a message of nothing but emoji as a reaction, if the last thing that she showed was a thought.

        None, with nothing changed, if it is any other message, or says neither yes nor no.
        """
        bare = "".join(_VARIANTS.sub("", emoji).split())
        signs = _EMOJI.findall(bare) if len(bare) <= _LONGEST else []
        valences = {valence_of(sign) for sign in signs}
        if "".join(signs) != bare or len(valences) != 1 or not (valence := valences.pop()):
            return None
        hers = select(MessageRow).where(MessageRow.role == "assistant", MessageRow.run_id.is_not(None))
        shown = hers.where(MessageRow.id.not_in(select(OutboxRow.message_id)))
        last = session.scalar(shown.order_by(MessageRow.id.desc()).limit(1))
        if not last or not session.scalar(select(ThoughtRow.id).filter_by(shared_in=last.id)):
            return None
        self._react(session, last, signs[0])
        return valence

    def _react(self, session: Session, message: MessageRow, emoji: str | None) -> None:
        rated = update(ThoughtRow).filter_by(shared_in=message.id).values(valence=valence_of(emoji or ""))
        on_a_thought = bool(session.execute(rated.returning(ThoughtRow.id)).all())
        if old := session.get(ReactionRow, message.id):
            if emoji and valence_of(emoji) == valence_of(old.emoji):
                old.emoji = emoji
                return
            if message.role == "assistant":  # The mentions of the owner's own message come from its words.
                withdraw(session, message.id)
            session.delete(old)
            session.flush()
        if emoji:
            # A thought's valence is all there is to learn, so the history graph is not woken for it.
            session.add(ReactionRow(message_id=message.id, emoji=emoji, time=self.clock.now(), digested=on_a_thought))
