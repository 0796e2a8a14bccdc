"""The slash commands, the same on every channel. To add one, define a `Command` and list it here."""

import re
from dataclasses import replace
from difflib import get_close_matches

from core.errors import InputError, TooLargeError
from core.messages import Answer
from core.settings import Settings
from core.text import shorten
from memory.inbox import Result
from memory.schema import MessageKind
from nodes.planning.links import browse_command
from nodes.timing.speech import spoken_command
from penny.commands.browsing import BROWSING
from penny.commands.call import Call, Command
from penny.commands.config import CONFIG
from penny.commands.council import COUNCIL
from penny.commands.debug import DEBUG
from penny.commands.dispatch import DISPATCHING
from penny.commands.journal import JOURNALLING
from penny.commands.learned import LEARNED
from penny.commands.library import LIBRARY, about_the_library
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
from penny.commands.thoughts import THINKING
from penny.commands.usage import USAGE
from penny.commands.watches import WATCHING
from penny.commands.why import WHY

SEARCH_MAX_CHARS = 1000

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
    chosen = [_named(call.text.lstrip("/").lower())] if call.text else offered(call.services.settings)
    return "\n".join(f"- `{command.synopsis}`: {command.summary}" for command in chosen)


async def _reset(call: Call) -> str:
    await call.services.memory.messages.start_afresh()
    return "Fresh start. I still remember what you've told me: /forget is for that."


COMMANDS = {
    command.name: command
    for command in sorted(
        (
            Command("commands", "[NAME]", "List the commands, or show one.", _list),
            Command("cancel", "", "Stop the answer that she is working on."),
            CONFIG,
            COUNCIL,
            DEBUG,
            Command("forget", "TEXT", "Show what matches. `/forget yes` then erases it for good."),
            MCP,
            MODEL,
            PERSONA,
            PRIVACY,
            Command("private", "TEXT", "Talk without anything leaving this machine."),
            PROFILE,
            Command("reset", "", "Start a fresh conversation. She keeps her memory.", _reset),
            Command("search", "TEXT", "Look this up, even if it sounds personal."),
            USAGE,
            SKILLS,
            WHY,
            Command("test", "[PROMPT]", "Enter or leave a mode with a memory of its own, or try one message there."),
            *BROWSING,
            *LEARNED,
            *MUTING,
            *SCHEDULING,
            *THINKING,
            *DISPATCHING,
            *MAILING,
            *MAKING,
            *JOURNALLING,
            *WATCHING,
            *LIBRARY,
            *RESEARCHING,
        ),
        key=lambda command: command.name,
    )
}
_ALIASES = {"": "commands", "help": "commands", "schedules": "schedule", "reminders": "remind", "start": "commands"}
_ALIASES |= {"personas": "persona", "skill": "skills"}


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
    return (found[1].lower(), found[2]) if found else spoken_command(text) or about_the_library(text)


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
    raise InputError(f"I don't know the command /{shorten(name, 40)}.{guess} /commands lists them all.")
