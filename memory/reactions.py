"""The owner's emoji on messages."""

import re

from sqlalchemy.orm import Session

from core.errors import InputError
from memory.database import Store, transaction
from memory.preferences import withdraw
from memory.schema import MessageRow, ReactionRow, Valence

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
        if old := session.get(ReactionRow, message_id):
            if emoji and valence_of(emoji) == valence_of(old.emoji):
                old.emoji = emoji
                return
            if message.role == "assistant":  # The mentions of the owner's own message come from its words.
                withdraw(session, message_id)
            session.delete(old)
            session.flush()
        if emoji:
            session.add(ReactionRow(message_id=message_id, emoji=emoji, time=self.clock.now()))
