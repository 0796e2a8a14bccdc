"""A question for the mailbox, as an action for the gateway."""

from collections.abc import Awaitable, Callable
from functools import partial

from core.errors import DeniedError, InputError, TooLargeError
from core.markup import escape
from core.messages import Answer
from core.settings.mail import Account
from nodes.mail.accounts import NAMES, chosen
from nodes.mail.drafting import draft
from nodes.verbs.verb import Arguments, Request
from tools.mail import Letter
from tools.verbs import Action, Gateway, Outcome, Route

MAX_QUESTION_CHARS = 2000


async def ask(request: Request, question: str, *, account: Account | None = None) -> Action:
    if not question.strip():
        raise InputError("Say what to look for in your mail.")
    if len(question) > MAX_QUESTION_CHARS:
        raise TooLargeError(f"A question about your mail has at most {MAX_QUESTION_CHARS:,} characters. Shorten it.")
    used = chosen(request.services.settings, account, question)

    async def run() -> Outcome:
        given = {"topic": question, "account": used, "guidance": request.guidance.take()}
        state = await request.run_graph("mail", given)
        if letter := state.get("letter"):
            return await _dispatch(request, letter, used)
        return Outcome(answer=state["reply"], data={"account": used}, private=True)

    return Action(f"Look in your {NAMES[used]} mailbox: {question}", "reads", run)


async def audited(request: Request, verb: str, prepare: Callable[[], Awaitable[Action]]) -> Outcome:
    """Through the gateway, for a call that holds more than the verb's own arguments can: a mailbox, a thread."""
    services = request.services
    gateway = Gateway(services.settings, services.memory.audit, services.approver)
    return await gateway.call(verb, Arguments, {}, request.caller, lambda _: Route("mail", prepare))


async def _dispatch(request: Request, letter: Letter, account: Account) -> Outcome:
    try:
        return await audited(request, "dispatch", partial(draft, request, account=account, **dict(letter)))
    except DeniedError as refusal:  # It was the draft that they refused, and not the look into the mailbox.
        return Outcome(answer=Answer(text=escape(str(refusal))), data={"account": account}, private=True)
