"""Settles what to do in the mailbox. The model proposes, from the owner's words alone, and code has the last word."""

from datetime import datetime, time, timedelta

from pydantic import BaseModel

from core.errors import InputError, ModelError, SilentError
from core.messages import Source
from core.models import Prompt
from core.text import terms
from nodes.context import FOLLOW_UP_WITHIN
from nodes.mail.accounts import chosen
from nodes.mail.citing import prefix
from nodes.mail.dictation import new_draft
from nodes.mail.rules import dates_in, errand_in, keywords, points_back
from nodes.mail.speech import asks_about_mail
from nodes.mail.state import Errand, MailState, Task
from nodes.personas import persona
from nodes.planning.intent import without_preamble
from nodes.progress import announce
from nodes.prompts import fill
from nodes.services import Services
from tools.mail import Query

_SHORTEST_ORDER_WORDS = 5


class MailPlan(BaseModel):
    task: Task
    words: str
    sender: str
    subject: str
    folder: str
    when: str


async def plan(services: Services, state: MailState) -> MailState:
    topic, now = services.settings.redact(state.get("topic", "")).strip(), await services.now()
    if not topic:
        raise InputError("Say what to look for in your mail.")
    account = chosen(services.settings, state.get("account"), topic)
    problem = (await services.model.status()).problem
    errand = errand_in(without_preamble(topic), now)
    if points_back(topic, errand) and (cited := await _last_cited(services, prefix(account))):
        errand = _about(cited, errand, now)
    elif not problem and errand.task == "search" and errand.query.words:
        announce("Thinking…")
        try:
            prompt = Prompt(persona(services), [], fill("mail_plan", text=topic))
            errand = amended(errand, await services.model.decide(prompt, MailPlan, purpose="plan"), topic, now)
        except ModelError as error:
            problem = str(error) if isinstance(error, SilentError) else None
    if errand.task == "draft" and not errand.to:
        raise InputError("Give me the address to write to, like: draft a mail to name@example.com saying …")
    if errand.task == "reply" and not (errand.cited or errand.count or errand.query.words):
        raise InputError("Tell me which mail to answer, like: reply to the mail from the bank saying …")
    return {
        "topic": topic,
        "account": account,
        "errand": errand,
        "today": now.date(),
        "model_problem": problem,
        "steps_left": services.parameters.message_max_steps - 1,
    }


def amended(errand: Errand, proposal: MailPlan, text: str, now: datetime) -> Errand:
    """The model sorts the owner's words. One that it brings along itself is dropped."""
    said = set(terms(text))

    def own(value: str) -> str:
        return " ".join(word for word in keywords(dates_in(value, now)[2]) if said.issuperset(terms(word)))

    query = errand.query
    sender = query.sender or own(proposal.sender)
    subject = query.subject or own(proposal.subject)
    folder = errand.folder or (proposal.folder if proposal.task == "list" and own(proposal.folder) else "")
    used = set(terms(f"{sender} {subject} {folder}"))
    words = " ".join(word for word in (own(proposal.words) or query.text).split() if not used.issuperset(terms(word)))
    after, before = query.after, query.before
    # The rules read English. For a message with hardly any of its small words, the model's reading has to serve.
    is_foreign = len(text.split()) > 2 and len(keywords(text)) > len(text.split()) * 2 / 3
    if not (after or before) and is_foreign:
        after, before, _ = dates_in(proposal.when, now)
    query = Query(text=words, sender=sender, subject=subject, after=after, before=before, unread=query.unread)

    is_order = "?" not in text and not asks_about_mail(text) and len(text.split()) >= _SHORTEST_ORDER_WORDS
    if proposal.task == "draft" and is_order and (draft := new_draft(text)).to:
        return draft
    if proposal.task == "reply" and is_order and sender:
        return Errand(task="reply", query=Query(sender=sender))
    names_nothing = not (own(proposal.words) or sender or subject)
    if proposal.task in ("list", "folders") and names_nothing and (folder or is_foreign):
        return Errand(task=proposal.task, query=query.model_copy(update={"text": ""}), folder=folder)
    return errand.but(query=query, folder=folder)


async def _last_cited(services: Services, start: str) -> list[Source]:
    answers = [each.answer for each in await services.memory.messages.exchanges(1, private=True)]
    fresh = (answer for answer in answers if services.clock.now() - answer.time <= FOLLOW_UP_WITHIN)
    return [source for answer in fresh for source in answer.sources if source.url.startswith(start)]


def _about(cited: list[Source], errand: Errand, now: datetime) -> Errand:
    """Those mails are found again by their days."""
    if errand.task == "reply" and len(cited) > 1:
        raise InputError("My last answer cited several mails. Name one, like: reply to the mail from the bank saying …")
    days = [datetime.combine(source.date or now.date(), time(), now.tzinfo) for source in cited]
    return errand.but(
        task="reply" if errand.task == "reply" else "search",
        query=Query(after=min(days), before=max(days) + timedelta(days=1)),
        cited=[source.url for source in cited],
    )
