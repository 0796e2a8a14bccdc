"""Commits and pushes, in the repositories that the owner listed."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from core.approval import MAX_REQUEST_CHARS
from core.errors import InputError, RefusedError, TooLargeError
from core.markup import escape
from core.messages import Answer
from core.text import counted, revealed, shorten
from nodes.services import Services
from nodes.verbs.dispatch.arguments import Params
from nodes.verbs.verb import Request
from tools.git import Repository, host_of
from tools.redaction import without_secrets
from tools.verbs import Action, Outcome

_COMMITS_SHOWN = 10
_NAMES_SHOWN = 5


async def commit(request: Request, params: Params) -> Action:
    services = request.services
    repo = _listed(services, params.repo)
    if not (message := repo.redact(params.message or "\n\n".join(filter(None, (params.title, params.body))))):
        raise InputError(f"A commit needs a message. Say: commit my {repo.root.name} repo with message …")
    named = [_within(repo.root, file) for file in params.files]
    plan = await repo.plan_commit(named, partial(_may_read, services, repo.root))
    if params.branch not in ("", plan.branch):
        raise InputError(f"{repo.root.name} is on {plan.branch}, and I don't switch branches. Switch first.")
    left_out = f"Left out, as they may hold keys: {_some(plan.left_out)}." * bool(plan.left_out)
    if not plan.changes:
        raise (RefusedError if left_out else InputError)(
            f"There is nothing to commit in {repo.root.name}. {left_out}".strip()
        )
    files = "".join(f"{change}: {_shown(path)}\n" for path, change in plan.changes.items())
    text = f"Commit to {plan.branch} in {repo.root}:\n{files}{left_out}".strip() + f"\n\nMessage: {message}"
    if len(text) > MAX_REQUEST_CHARS:
        raise TooLargeError(
            f"I show a commit whole, in at most {MAX_REQUEST_CHARS:,} characters. "
            "Name or stage fewer files, or shorten the message."
        )

    async def run() -> Outcome:
        made = await repo.commit(plan, message)
        said = f"I committed {counted(len(plan.changes), 'file')} to {plan.branch} in {repo.root.name}, as {made[:7]}."
        data = {"repo": str(repo.root), "branch": plan.branch, "commit": made, "files": [*map(_shown, plan.changes)]}
        return Outcome(answer=Answer(text=escape(f"{said} {left_out}".strip())), data=data)

    return Action(text, "acts", run)


async def push(request: Request, params: Params) -> Action:
    services = request.services
    repo = _listed(services, params.repo)
    plan = await repo.plan_push(params.remote, params.branch)
    what = f"{counted(len(plan.commits), 'commit')} on {plan.branch}"
    lines = [f"Push {what} from {repo.root} to {plan.remote} ({', '.join(plan.urls)}):"]
    lines += [each.rstrip() for each in plan.commits[:_COMMITS_SHOWN]]
    if earlier := plan.commits[_COMMITS_SHOWN:]:
        lines.append(f"and the {len(earlier):,} before, back to {earlier[-1].rstrip()}")
    if secret := [path for path in plan.files if not _may_read(services, repo.root, path)]:
        lines.append(f"Careful: they include files that may hold keys: {_some(secret)}.")

    async def run() -> Outcome:
        for host in filter(None, map(host_of, plan.urls)):
            await services.memory.ledger.record(host, "git", f"{what} of {repo.root.name}")
        await repo.push(plan)
        data = {"repo": str(repo.root), "branch": plan.branch, "remote": plan.remote, "commit": plan.commit}
        return Outcome(
            answer=Answer(text=escape(f"I pushed {what} from {repo.root.name} to {plan.remote}.")), data=data
        )

    return Action(revealed(repo.redact("\n".join(lines))), "acts", run)


def _listed(services: Services, given: str) -> Repository:
    """By its path or its folder's name. With only one listed, it needs no naming."""
    settings = services.settings
    roots = {Path(os.path.realpath(path)): path.name.lower() for path in settings.git_repositories}
    if not roots:
        raise RefusedError("I only use git in the folders listed in GIT_REPOSITORIES, and there are none. Add yours.")
    path = os.path.expanduser(given)  # noqa: PTH111 (pathlib raises for an unknown user)
    real = Path(os.path.realpath(path)) if Path(path).is_absolute() else None
    found = [root for root, name in roots.items() if root == real or given.lower() in ("", name)]
    if not found:
        raise RefusedError(f"“{shorten(given, 80)}” is not in GIT_REPOSITORIES, which has {', '.join(roots.values())}.")
    if len(found) > 1:
        raise InputError(f"Which repository? Name one of {', '.join(map(str, found))}.")
    return Repository(found[0], settings.git_timeout, partial(without_secrets, settings))


def _within(root: Path, file: str) -> str:
    """A link is committed as a link, so only its folder is resolved."""
    given = Path(os.path.normpath(root / file))
    path = root if given == root else Path(os.path.realpath(given.parent), given.name)
    if not path.is_relative_to(root):
        raise RefusedError(f"{shorten(file, 80)} is outside {root}.")
    return str(path.relative_to(root))


def _may_read(services: Services, root: Path, path: str) -> bool:
    try:
        services.files.readable(root / path)
    except RefusedError:
        return False
    return True


def _shown(path: str) -> str:
    return revealed(path).replace("\n", "\\n")


def _some(paths: Sequence[str]) -> str:
    more = len(paths) - _NAMES_SHOWN
    return ", ".join(shorten(_shown(path), 60) for path in paths[:_NAMES_SHOWN]) + f" and {more} more" * (more > 0)
