"""`/email` and `/zoho`."""

import re
from functools import partial

from core.errors import InputError
from core.settings.mail import Account
from memory.inbox import Result
from nodes.mail.accounts import lacking
from nodes.mail.asking import ask, audited
from penny.commands.call import Call, Command

_OF_EMAIL: dict[str, Account] = {"fastmail": "fastmail", "jmap": "fastmail", "imap": "imap"}
_NAMED = re.compile(rf"({'|'.join(_OF_EMAIL)})[:,]?(?:\s+|$)", re.IGNORECASE)


async def _email(call: Call) -> Result:
    if named := _NAMED.match(call.text):
        return await _ask(call, _OF_EMAIL[named[1].lower()], call.text[named.end() :])
    return await _ask(call, next(each for each in call.services.settings.mail_accounts if each != "zoho"), call.text)


async def _zoho(call: Call) -> Result:
    return await _ask(call, "zoho", call.text)


async def _ask(call: Call, account: Account, question: str) -> Result:
    if not question:
        raise InputError("Add your question, such as: any unread mail? Or: what did the bank write last week?")
    outcome = await audited(call.request, "recall", partial(ask, call.request, question, account=account))
    return Result(outcome.answer, "done", "private")


MAILING = (
    Command(
        "email",
        "[fastmail|imap] QUESTION",
        "Answer from your mailbox, or save a draft there.",
        _email,
        lambda settings: lacking(settings, "fastmail", "imap"),
    ),
    Command(
        "zoho",
        "QUESTION",
        "Answer from Zoho Mail, or save a draft there.",
        _zoho,
        lambda settings: lacking(settings, "zoho"),
    ),
)
