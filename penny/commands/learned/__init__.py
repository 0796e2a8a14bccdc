"""The owner's control over what she has learned. None of these commands needs a model."""

from functools import partial

from penny.commands.call import Command
from penny.commands.learned.likes import add_or_list, remove
from penny.commands.learned.notes import decide, remember
from penny.commands.learned.overview import overview

LEARNED = (
    Command("decide", "TEXT [because REASON] [#PROJECT]", "Record a decision, with its reason.", decide),
    Command("dislike", "[TOPIC]", "List what you dislike, or add to it.", partial(add_or_list, "dislike")),
    Command("like", "[TOPIC]", "List what you like, or add to it.", partial(add_or_list, "like")),
    Command("memory", "[KIND] [#PROJECT] [WORDS]", "Show what she knows, and from which message.", overview),
    Command("remember", "TEXT [#PROJECT]", "Save a fact, or correct one.", remember),
    Command("undislike", "[NUMBER or WORDS]", "Remove a dislike.", partial(remove, "dislike")),
    Command("unlike", "[NUMBER or WORDS]", "Remove a like.", partial(remove, "like")),
)

__all__ = ["LEARNED", "remember"]
