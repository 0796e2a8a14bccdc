"""The dispatch verb: what she does in the owner's name, each time after asking."""

from collections.abc import Awaitable, Callable

from nodes.verbs.dispatch.arguments import DispatchArguments, Kind, Params
from nodes.verbs.dispatch.command import command
from nodes.verbs.dispatch.git import commit, push
from nodes.verbs.dispatch.github import issue, pull_request
from nodes.verbs.dispatch.mail import mail_draft
from nodes.verbs.dispatch.speech import heard
from nodes.verbs.verb import Request, Verb
from tools.verbs import Action

_ACTIONS: dict[Kind, Callable[[Request, Params], Awaitable[Action]]] = {
    "github.issue": issue,
    "github.pr": pull_request,
    "git.commit": commit,
    "git.push": push,
    "mail.draft": mail_draft,
    "command": command,
}


async def _prepare(request: Request, arguments: DispatchArguments) -> Action:
    return await _ACTIONS[arguments.action](request, arguments.params)


DISPATCH = Verb("dispatch", DispatchArguments, _prepare, heard)
