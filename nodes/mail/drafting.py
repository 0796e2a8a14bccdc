"""Saving a draft, which the owner always approves first."""

from collections.abc import Sequence
from email.utils import getaddresses

from core.approval import MAX_REQUEST_CHARS
from core.errors import InputError, TooLargeError
from core.markup import escape
from core.messages import Answer
from core.settings.mail import MAIL_ADDRESS, Account
from core.text import shorten
from nodes.mail.accounts import NAMES, chosen, mailbox
from nodes.verbs.verb import Request
from tools.mail import Letter
from tools.plain import one_line, visible
from tools.verbs import Action, Outcome


async def draft(
    request: Request,
    to: Sequence[str],
    cc: Sequence[str],
    subject: str,
    body: str,
    *,
    account: Account | None = None,
    in_reply_to: str = "",
) -> Action:
    services = request.services
    used, redact = chosen(services.settings, account), services.settings.redact
    if len(subject) + len(body) + sum(map(len, [*to, *cc])) > MAX_REQUEST_CHARS:
        raise _too_long()
    letter = Letter(
        to=_addresses(to),
        cc=_addresses(cc),
        subject=redact(one_line(subject)),
        body=redact("\n".join(map(visible, body.strip().splitlines()))),
        in_reply_to=in_reply_to,
    )
    if not letter.to:
        raise InputError("A draft needs the address of at least one recipient.")
    if not letter.body:
        raise InputError("A draft needs some text. Tell me what it should say.")
    heads = {"To": ", ".join(letter.to), "Cc": ", ".join(letter.cc), "Subject": letter.subject}
    shown = "".join(f"{name}: {value}\n" for name, value in heads.items() if value)
    text = f"Save this draft in your {NAMES[used]} mailbox. It is not sent.\n{shown}\n{letter.body}"
    if len(text) > MAX_REQUEST_CHARS:
        raise _too_long()

    async def run() -> Outcome:
        await mailbox(services, used).save_draft(letter)
        called = f" “{letter.subject}”" if letter.subject else ""
        said = f"I saved the draft{called} to {heads['To']} in your {NAMES[used]} Drafts. Sending it is up to you."
        data = {"account": used, **letter.model_dump(include={"to", "cc", "subject"})}
        return Outcome(answer=Answer(text=escape(said)), data=data, private=True)

    return Action(text, "acts", run)


def _addresses(given: Sequence[str]) -> list[str]:
    """Each entry may be an address, `Name <address>`, or several of them."""
    found: list[str] = []
    for entry in filter(str.strip, given):
        parsed = [] if entry.count("(") > 9 else getaddresses([one_line(entry).replace(";", ",").strip(", ")])
        if not parsed or not all(MAIL_ADDRESS.fullmatch(address) for _, address in parsed):
            raise InputError(f"“{shorten(one_line(entry), 80)}” is no mail address. Give one like name@example.com.")
        found += (address for _, address in parsed)
    return list(dict.fromkeys(found))


def _too_long() -> TooLargeError:
    return TooLargeError(
        f"I show a draft whole before I save it, in at most {MAX_REQUEST_CHARS:,} characters with its recipients "
        "and subject. Make it shorter."
    )
