"""Which earlier questions are worth coming back to, and when."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from core.markup import uncited
from memory.schema import SeedingRow
from memory.thoughts import Earlier, Searched
from nodes.planning.intent import Intent, intent_of
from nodes.planning.lookups import mentions_weather
from nodes.state import Lookup, Trace
from nodes.thinking.state import Seed

FOLLOWED_FOR = timedelta(days=30)
_FIRST_WAIT = timedelta(days=1)
_ONGOING = re.compile(
    r"\b(?:release date|coming out|come out|when will|status of|progress (?:on|of)|updates? on|ongoing|so far|yet"
    r"|roadmap|negotiations?|strikes?|outbreak|in stock|delayed|next (?:release|version|season|launch|election))\b",
    re.IGNORECASE,
)


def worth_following(turn: Searched) -> str | None:
    """The query of a question whose answer may change. One about given days is over with them."""
    if intent_of(turn.text.removeprefix("/search ")) not in (Intent.QUESTION, Intent.KEYWORDS):
        return None
    lookups = Trace.model_validate(turn.trace).lookups
    if any(each.kind == "browser" for each in lookups):  # The answer may hold what only the owner's logins show.
        return None
    return next((each.sent[0] for each in lookups if _moves(each, turn.text)), None)


def _moves(lookup: Lookup, asked: str) -> bool:
    if lookup.kind != "web" or not lookup.sent or lookup.period or mentions_weather(lookup.query):
        return False
    return bool(lookup.recency or _ONGOING.search(f"{lookup.query}\n{asked}"))


def due(
    seed: Seed, thoughts: Sequence[Earlier], tries: Sequence[SeedingRow], now: datetime, *, eager: bool
) -> Seed | None:
    """A day after the message, then 3, 9 and 27 days after each try, and never after a thumbs-down."""
    own = [thought for thought in thoughts if thought.message_id == seed.message_id]
    tried = [row.time for row in tries if row.message_id == seed.message_id]
    if any(thought.valence == "dislike" or thought.waiting for thought in own):
        return None
    last = max(tried, default=None if eager else seed.since)
    if last and now - last < _FIRST_WAIT * 3 ** min(len(tried), 3):
        return None
    told = [thought for thought in own if thought.shared]
    return seed.but(since=told[-1].shared, known=uncited(told[-1].text)) if told else seed
