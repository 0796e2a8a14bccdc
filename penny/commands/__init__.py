"""The slash commands, the same on every channel. To add one, define a `Command` and list it here."""

import re
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain

from core.errors import InputError, TooLargeError
from core.messages import Answer
from core.settings import Settings
from core.text import shorten
from memory.inbox import Result
from memory.schema import MessageKind
from nodes.planning.links import browse_command
from penny.commands.browsing import BROWSING
from penny.commands.call import Call, Command
from penny.commands.config import CONFIG
from penny.commands.council import COUNCIL
from penny.commands.debug import DEBUG
from penny.commands.dispatch import DISPATCHING
from penny.commands.journal import JOURNALLING
from penny.commands.learned import LEARNED
from penny.commands.library import LIBRARY
from penny.commands.mail import MAILING
from penny.commands.making import MAKING
from penny.commands.mcp import MCP
from penny.commands.model import MODEL
from penny.commands.mute import MUTING
from penny.commands.persona import PERSONA
from penny.commands.privacy import PRIVACY
from penny.commands.profile import PROFILE
from penny.commands.research import RESEARCHING
from penny.commands.schedules import SCHEDULING
from penny.commands.skills import SKILLS
from penny.commands.speech import command_meant
from penny.commands.thoughts import THINKING
from penny.commands.usage import USAGE
from penny.commands.watches import WATCHING
from penny.commands.why import WHY

SEARCH_MAX_CHARS = 1000
UNDOING = "/unschedule cancels a reminder, /unwatch stops a watch, and /forget erases what you told me."

_PLAIN_WORDS = (
    "Ask me anything, or tell me about yourself. Plain words do most things: “remind me at 6pm to call Ada”, "
    "“research heat pumps”, “dear diary, …”. These are the exact ways to ask."
)
# A path such as /etc/hosts is no command.
_COMMAND = re.compile(r"/(\w*)(?![\w/]|\.\w)[:,]?\s*(.*)", re.DOTALL)
# However it is put or mistyped, such a request must not be stored with the very words that are to go.
_FORGET = re.compile(
    r"(?:/private )?(?:/forg[a-z]{1,4}\b:?\s*(.*)"
    r"|(?:(?:please|can you|could you) )*forget (?!(?:about )?(?:it|that)\W*$)"
    r"((?:about|everything|anything|all about|what (?:i|you)|my) .+?|\S+?)(?:,? please)?[.!?]*)",
    re.IGNORECASE | re.DOTALL,
)
_REMEMBER = re.compile(r"(?:please )?remember(?: that|:) ([^?]+)", re.IGNORECASE)


async def _list(call: Call) -> str:
    if call.text:
        return _named(call.text.lstrip("/").lower()).help
    shown = offered(call.services.settings)
    lists = {title: "\n".join(f"- {each.help}" for each in group if each in shown) for title, group in _GROUPS.items()}
    return "\n\n".join([_PLAIN_WORDS, *(f"**{title}**\n\n{lines}" for title, lines in lists.items() if lines)])


async def _reset(call: Call) -> str:
    await call.services.memory.messages.start_afresh()
    return "Fresh start. I still remember what you've told me: /forget is for that."


_GROUPS: dict[str, tuple[Command, ...]] = {
    "Asking": (
        Command("search", "TEXT", "Look this up, even if it sounds personal."),
        Command("private", "TEXT", "Talk without anything leaving this machine."),
        WHY,
        Command("cancel", "", "Stop the answer that she is working on."),
        Command("reset", "", "Start a fresh conversation. She keeps her memory.", _reset),
        *RESEARCHING,
        COUNCIL,
        *BROWSING,
        *MAILING,
    ),
    "Memory": (
        PROFILE,
        *LEARNED,
        Command("forget", "TEXT", "Show what matches. `/forget yes` then erases it for good."),
        *LIBRARY,
    ),
    "Reminders, watches and your journal": (*SCHEDULING, *WATCHING, *JOURNALLING),
    "Thoughts": (*THINKING, *MUTING),
    "Making and doing": (*MAKING, *DISPATCHING),
    "Settings and checks": (
        Command("commands", "[NAME]", "List the commands, or show one. `/help` does the same.", _list),
        PRIVACY,
        CONFIG,
        MODEL,
        USAGE,
        PERSONA,
        SKILLS,
        MCP,
        DEBUG,
        Command("test", "[PROMPT]", "Enter or leave a mode with a memory of its own, or try one message there."),
    ),
}
COMMANDS = {each.name: each for each in sorted(chain(*_GROUPS.values()), key=lambda command: command.name)}
_ALIASES = {
    **dict.fromkeys(("", "help", "start"), "commands"),
    **{f"{name}s": name for name in ("schedule", "persona", "like", "dislike")},
    **dict.fromkeys(("reminder", "reminders"), "remind"),
    **dict.fromkeys(("clear", "new"), "reset"),
    "diary": "journal",
    "memories": "memory",
    "quiet": "mute",
    "settings": "config",
    "skill": "skills",
    "status": "debug",
    "watches": "watch",
}


def offered(settings: Settings) -> list[Command]:
    return [command for command in COMMANDS.values() if not command.lacks(settings)]


def parse(text: str) -> tuple[str, str] | None:
    """A command's name and the rest, if `text` has that form."""
    if asked := _FORGET.fullmatch(text):
        return "forget", asked[1] or asked[2] or ""
    if text[-9:].lower().strip() == "/private" and not text.startswith("/"):  # Said as an afterthought.
        return "private", text[:-8].strip()
    if asked := _REMEMBER.fullmatch(text):
        return "remember", asked[1]
    found = _COMMAND.fullmatch(text)
    return (found[1].lower(), found[2]) if found else command_meant(text)


def kind_of(text: str) -> MessageKind:
    match parse(text):
        case ("private", rest) if rest:
            return "private"
        case ("search", rest) if 0 < len(rest) <= SEARCH_MAX_CHARS:
            return "chat"
        case ("browse", _) if browse_command(text):
            return "chat"
        case None:
            return "chat"
    return "command"


async def run_command(call: Call) -> Result:
    """`call.text` is the whole message."""
    name, rest = parse(call.text) or ("", "")
    command = _named(name)
    if lacking := command.lacks(call.services.settings):
        raise InputError(lacking)
    if name == "test" or (name == "cancel" and call.services.is_trial):
        raise InputError(f"/{name} cannot be tried with /test. Send it by itself.")
    if not command.run:
        if rest:
            raise TooLargeError(
                f"/{name} takes at most {SEARCH_MAX_CHARS:,} characters. Give just the words to look up."
            )
        raise InputError(f"Add your message: {command.synopsis}")
    said = await command.run(replace(call, text=rest))
    return said if isinstance(said, Result) else Result(Answer(text=said), "done")


def _named(name: str) -> Command:
    if command := COMMANDS.get(_ALIASES.get(name, name)):
        return command
    close = get_close_matches(name[:40], COMMANDS, n=1)
    guess = f" Did you mean /{close[0]}?" if close else ""
    if name in ("delete", "remove", "undo"):
        guess = f" {UNDOING}"
    raise InputError(f"I don't know the command /{shorten(name, 40)}.{guess} /commands lists them all.")
