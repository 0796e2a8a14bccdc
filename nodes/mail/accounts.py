"""Which mailbox is meant."""

import re

from core.errors import InputError
from core.settings import Settings
from core.settings.mail import CREDENTIALS, Account
from nodes.services import Services
from tools.mail import Imap, Jmap, Mailbox, Zoho

NAMES: dict[Account, str] = {"fastmail": "Fastmail", "imap": "IMAP", "zoho": "Zoho"}

_NAMED = re.compile(r"\b(?:my|in|on|check|search) (fastmail|imap|zoho)\b(?![.@]\w)")


def lacking(settings: Settings, *accounts: Account) -> str | None:
    """What has to be set, unless one of these is ready."""
    if set(accounts) & set(settings.mail_accounts):
        return None
    ways = "; or ".join(f"{', '.join(CREDENTIALS[account])} for {NAMES[account]}" for account in accounts)
    return f"That needs a mailbox. Set {ways}."


def chosen(settings: Settings, account: Account | None, words: str = "") -> Account:
    """The one that is given, else the one that the words name, else the preferred one."""
    if problem := lacking(settings, *([account] if account else CREDENTIALS)):
        raise InputError(problem)
    named = _NAMED.findall(words.lower())
    return account or min(settings.mail_accounts, key=lambda each: each not in named)


def mailbox(services: Services, account: Account) -> Mailbox:
    seconds = services.parameters.jmap_request_timeout
    match account:
        case "fastmail":
            return Jmap(services.settings, services.web, seconds)
        case "imap":
            return Imap(services.settings, services.memory.ledger, services.clock, seconds)
        case "zoho":
            return Zoho(services.settings, services.web, services.clock, seconds)
