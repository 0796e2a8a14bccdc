"""`/privacy`: the ledger of what was sent, and to whom."""

from datetime import timedelta

from core.errors import InputError
from core.markup import escape
from core.records import Purpose
from core.text import shorten
from memory.ledger import Recipient
from nodes.timing.wording import stamp
from penny.commands.call import Call, Command

DEFAULT_DAYS = 7
MAX_DAYS = 36_500
_SHOWN = 20

_GIVEN: dict[Purpose, str] = {
    "search": "search queries",
    "page": "page requests",
    "browser": "visits in your browser",
    "weather": "weather requests",
    "model": "model prompts",
    "relayed": "model prompts, which it passes on to a cloud",
    "embedding": "texts to embed",
    "vision": "images to describe",
    "index": "vectors for the index",
    "download": "model downloads",
    "channel": "connections and chat messages",
    "mail": "mail searches and drafts",
    "github": "GitHub requests",
    "git": "pushes",
    "watch": "checks for a watch",
    "image": "prompts to draw",
    "mcp": "calls of an MCP server",
}


def days_in(text: str, command: str, most: int) -> int:
    typed = text or str(DEFAULT_DAYS)
    if not (typed.isdecimal() and len(typed) < 7 and 1 <= int(typed) <= most):
        raise InputError(f"Give a number of days from 1 to {most:,}, such as /{command} 30.")
    return int(typed)


async def _run(call: Call) -> str:
    days = days_in(call.text, "privacy", MAX_DAYS)
    span = "day" if days == 1 else f"{days} days"
    memory = call.services.memory
    now = await call.services.now()
    since = now - timedelta(days=days)
    recipients = await memory.ledger.recipients(since)
    here = [each for each in recipients if each.here]
    away = [recipient for recipient in recipients if recipient not in here]

    if away:
        sections = [f"**Sent to other machines in the last {span}**", _listed(away)]
    else:
        sections = [f"I sent nothing to another machine in the last {span}."]
    if roles := await memory.usage.away(since):
        used = ("- " + escape(f"{each.role}: {each.model} on {each.server} ({each.calls:,})") for each in roles)
        sections += ["**Roles whose model is elsewhere**", "\n".join(used)]
    if here:
        sections += ["**Sent to servers on this machine**", _listed(here)]
    if any(recipient.purpose == "search" for recipient in here):
        sections.append("A search server passes queries on to the engines that it is set to use.")
    if latest := await memory.ledger.latest(since, _SHOWN):
        lines = (
            "- " + escape(f"{stamp(row.time, now.tzinfo)}, to {row.host}: {shorten(row.sent, 300)}") for row in latest
        )
        sections += ["**The latest, word for word**", "\n".join(lines)]
    return "\n\n".join(sections)


def _listed(recipients: list[Recipient]) -> str:
    # Pages come from many hosts, and must not crowd out the few services that see more.
    ordered = sorted(recipients, key=lambda recipient: recipient.purpose in ("page", "browser"))
    lines = [f"- {escape(each.host)}: {_GIVEN[each.purpose]} ({each.requests:,})" for each in ordered[: 2 * _SHOWN]]
    return "\n".join(lines + [f"- and {len(ordered) - len(lines):,} more sites"] * (len(ordered) > len(lines)))


PRIVACY = Command("privacy", "[DAYS]", "Show what left this machine, and to whom.", _run)
