"""Words the answer, or a draft. The model has mail in view here, and so it chooses nothing."""

import re
from typing import cast

from pydantic import BaseModel

from core.errors import InputError, ModelError
from core.markup import aside, escape, verbatim
from core.messages import Answer
from core.models import Prompt
from core.settings.mail import MAIL_ADDRESS
from core.text import shorten
from nodes.drafts import tidied
from nodes.mail.citing import described
from nodes.mail.state import MailState
from nodes.personas import persona
from nodes.progress import announce
from nodes.prompts import fill
from nodes.prompts.parts import repair_request, tagged_sources
from nodes.services import Services
from nodes.verify import as_source, verify_draft
from tools.mail import Letter

_QUOTED_PASSAGES = 2
_QUOTED_CHARS = 300
_LETTER_TOKENS = 350
_BODY_CHARS = 1100
_SUBJECT_CHARS = 60
_IN_QUOTES = re.compile(r'["“](.+)["”]\.?', re.DOTALL)


class Wording(BaseModel):
    subject: str
    body: str


async def answer(services: Services, state: MailState) -> MailState:
    if state["model_problem"] or not state["evidence"]:
        return {"draft": None}
    repairing = state.get("repairing", False)
    announce("Putting a sentence right…" if repairing else "Writing…")
    task = fill(
        "mail_answer",
        sources=await _sources(services, state),
        now=f"{await services.now():%A %d %B %Y, %H:%M}",
        text=state["topic"],
        repair=repair_request(state["checked"]) if repairing else "",
    )
    try:
        written = await services.model.write(
            Prompt(persona(services), [], task + state.get("guidance", "")),
            purpose="repair" if repairing else "answer",
            reply_tokens=services.parameters.answer_max_tokens,
        )
    except ModelError as error:
        return {"draft": None, "model_problem": str(error)}
    return {"draft": tidied(written)}


async def verify(services: Services, state: MailState) -> MailState:
    return cast("MailState", await verify_draft(services, state, state["topic"]))


async def finish(services: Services, state: MailState) -> MailState:
    remarks = []
    if (checked := state.get("checked")) and checked.passed:
        said = checked.answer
    else:
        said = await _quoted(services, state)
        remarks.append(
            f"I'm quoting the mails, since no model could answer. {state['model_problem']}"
            if state["model_problem"]
            else "I couldn't confirm an answer of my own, so here is what the mails say."
        )
    if len(state["mails"]) > (count := len(state["lookups"])):
        remarks.append(f"More mails matched than the {count} that I read. Name a sender or a date to narrow it down.")
    opening = escape(f"I found no {described(state['errand'].query)}. This comes closest:") * state["widened"]
    text = "\n\n".join(filter(None, [opening, said.text, *map(aside, remarks)]))
    return {"reply": Answer(text=text, sources=said.sources)}


async def compose(services: Services, state: MailState) -> MailState:
    """Recipients are the owner's own, or the sender who is answered. A mail's Reply-To is not heeded."""
    errand = state["errand"]
    answered = state["mails"][0] if errand.task == "reply" else None
    if answered and not MAIL_ADDRESS.fullmatch(answered.address):
        raise InputError("That mail names no sender that I can write to. Give me the address for a new draft.")
    dictated = _IN_QUOTES.fullmatch(errand.saying)
    wording = None if dictated else await _worded(services, state)
    body = dictated[1] if dictated else wording.body if wording else errand.saying[:1].upper() + errand.saying[1:]
    if not body:
        raise InputError("Tell me what the draft should say: end with “saying”, and then your words.")
    if answered:
        subject = answered.subject if answered.subject.lower().startswith("re:") else f"Re: {answered.subject}"
        to, cc = [answered.address], list(errand.cc)
        letter = Letter(to=to, cc=cc, subject=subject, body=body, in_reply_to=answered.message_id)
    else:
        subject = errand.subject or shorten((wording and wording.subject) or body.splitlines()[0], _SUBJECT_CHARS)
        letter = Letter(to=list(errand.to), cc=list(errand.cc), subject=subject, body=body)
    shown = verbatim(f"To: {', '.join(letter.to)}\nSubject: {letter.subject}\n\n{letter.body}")
    return {"letter": letter, "reply": Answer(text=f"This draft is not saved yet:\n\n{shown}")}


async def _worded(services: Services, state: MailState) -> Wording | None:
    if state["model_problem"]:
        return None
    announce("Writing…")
    name = (await services.memory.profile.get()).name
    signature = f"Sign it {name}." if name else "Leave it unsigned."
    task = fill("mail_draft", sources=await _sources(services, state), text=state["topic"], signature=signature)
    task += state.get("guidance", "")
    try:
        wording = await services.model.decide(
            Prompt(persona(services), [], task.lstrip()), Wording, purpose="draft", reply_tokens=_LETTER_TOKENS
        )
    except ModelError:
        return None
    return wording if 0 < len(wording.body.strip()) <= _BODY_CHARS else None


async def _sources(services: Services, state: MailState) -> str:
    evidence = state.get("evidence", [])
    return tagged_sources(evidence, await services.memory.pages.get(passage.page_id for passage in evidence))


async def _quoted(services: Services, state: MailState) -> Answer:
    pages = await services.memory.pages.get(page_id for lookup in state["lookups"] for page_id in lookup.page_ids)
    sources, blocks = [], []
    for number, (page_id, page) in enumerate(pages.items(), 1):
        head = page.text.partition("\n\n")[0]
        best = [each for each in state["evidence"] if each.page_id == page_id and each.text not in head]
        # A table comes with the sentence that leads up to it.
        best = [each for each in best if not any(each is not other and each.text in other.text for other in best)]
        passages = sorted(best[:_QUOTED_PASSAGES], key=lambda each: each.position)
        quotes = [shorten(" ".join(each.text.removeprefix(head).split()), _QUOTED_CHARS) for each in passages]
        sources.append(as_source(number, page, quotes))
        blocks.append(f"{escape(page.title)} [{number}]" + f"\n\n> {escape(' '.join(quotes))}" * bool(quotes))
    return Answer(text="\n\n".join(blocks), sources=sources)
