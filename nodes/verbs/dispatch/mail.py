"""A mail draft, in the owner's words or the model's."""

from core.models import Prompt
from nodes.mail.accounts import chosen
from nodes.mail.drafting import draft
from nodes.mail.writing import Wording
from nodes.personas import persona
from nodes.prompts import fill
from nodes.verbs.dispatch.arguments import Params
from nodes.verbs.verb import Request
from tools.verbs import Action

_REPLY_TOKENS = 400


async def mail_draft(request: Request, params: Params) -> Action:
    services = request.services
    subject, body = params.subject or params.title, params.body or params.message
    if params.about and not body:
        chosen(services.settings, None)  # With no mailbox, say so before the model is kept busy.
        task = fill("dispatch_mail", about=services.settings.redact(params.about)) + request.guidance.take()
        prompt = Prompt(persona(services), [], task)
        written = await services.model.decide(prompt, Wording, purpose="act", reply_tokens=_REPLY_TOKENS)
        subject, body = subject or written.subject, written.body
    return await draft(request, params.to, params.cc, subject, body)
