"""Issues and pull requests."""

from collections.abc import Sequence

from core.errors import InputError
from core.markup import escape
from core.messages import Answer
from core.settings.dispatch import repository_name
from core.text import shorten
from nodes.services import Services
from nodes.verbs.dispatch.arguments import Params
from nodes.verbs.verb import Request
from tools.github import Created, github_for, missing_credentials
from tools.plain import one_line
from tools.redaction import without_secrets
from tools.verbs import Action, Outcome

MAX_TITLE_CHARS = 256


async def issue(request: Request, params: Params) -> Action:
    services = request.services
    labels = [label for each in params.labels for label in map(one_line, each.split(",")) if label]
    return filing(services, *_checked(services, params), [without_secrets(services.settings, each) for each in labels])


def filing(services: Services, repo: str, title: str, body: str, labels: Sequence[str]) -> Action:
    async def run() -> Outcome:
        github = github_for(services.settings, services.web, services.clock)
        made = await github.create_issue(repo, title, body, labels)
        dropped = " GitHub dropped the labels, which only those who may push can set." * bool(
            labels and not made.labels
        )
        return _outcome(f"I opened issue #{made.number} in {repo}.{dropped}", repo, made)

    labelled = f"\nLabels: {', '.join(labels)}" * bool(labels)
    return Action(f"Open an issue in {repo} on GitHub.{labelled}\nTitle: {title}\n\n{body}".strip(), "acts", run)


async def pull_request(request: Request, params: Params) -> Action:
    services = request.services
    repo, title, body = _checked(services, params)
    head, base = one_line(params.branch), one_line(params.base)
    if not head:
        raise InputError("A pull request needs the branch that holds the changes. Name it.")
    kind = "draft pull request" if params.draft else "pull request"

    async def run() -> Outcome:
        github = github_for(services.settings, services.web, services.clock)
        into = base or await github.default_branch(repo)
        made = await github.create_pull(repo, title, body, head=head, base=into, draft=params.draft)
        return _outcome(f"I opened {kind} #{made.number} in {repo}, from {head} into {into}.", repo, made)

    text = f"Open a {kind} in {repo} on GitHub, from {head} into {base or 'its default branch'}."
    return Action(f"{text}\nTitle: {title}\n\n{body}".strip(), "acts", run)


def _checked(services: Services, params: Params) -> tuple[str, str, str]:
    """The repository, title and body. GitHub hears of none of them before the owner agrees."""
    settings = services.settings
    if lacking := missing_credentials(settings):
        raise InputError(f"That needs access to GitHub. {lacking}")
    try:
        repo = repository_name(params.repo or settings.github_repo or "")
    except ValueError:
        wrong = f"“{shorten(params.repo, 80)}” is no GitHub repository. " * bool(params.repo)
        raise InputError(f"{wrong}Name the repository as owner/name.") from None
    title = without_secrets(settings, one_line(params.title or params.subject))
    if not 0 < len(title) <= MAX_TITLE_CHARS:
        raise InputError(f"That needs a title, of at most {MAX_TITLE_CHARS} characters.")
    return repo, title, without_secrets(settings, params.body or params.message)


def _outcome(said: str, repo: str, made: Created) -> Outcome:
    answer = Answer(text=f"{escape(said)}\n\n<{made.url}>")
    return Outcome(answer=answer, data={"repo": repo, "number": made.number, "url": made.url})
