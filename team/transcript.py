"""An issue with its thread, and a check's log, cut to fit a prompt."""

import re
from collections.abc import Sequence

from core.markup import verbatim
from core.settings import Settings
from core.text import counted
from team.cards import Issue, Pull, Said
from tools.plain import visible
from tools.redaction import without_secrets

MAX_TRANSCRIPT_CHARS = 200_000
MAX_LOG_CHARS = 6000

_MAX_ONE_CHARS = 66_000  # All of GitHub's longest post.
_LOG_READ_CHARS = 200_000
_LOG_NOISE = re.compile(r"^\d{4}-\d\d-\d\dT[\d:.]+Z ?|\x1b\[[\d;]*[A-Za-z]|\r", re.MULTILINE)


def transcript(issue: Issue | Pull, said: Sequence[Said]) -> str:
    """Each post is fenced, so none can pose as another. Past the limit, the oldest comments are left out."""
    opening = f"# #{issue.number}: {issue.title}\n\nOpened by {issue.author}:\n{_fenced(issue.body)}"
    room = MAX_TRANSCRIPT_CHARS - len(opening) - 100
    kept: list[str] = []
    for each in reversed(said):
        entry = f"## {_heading(each)}\n{_fenced(each.text)}"
        if (room := room - len(entry) - 2) < 0:
            kept.append(f"[Left out for length: {counted(len(said) - len(kept), 'earlier comment')}.]")
            break
        kept.append(entry)
    return "\n\n".join([opening, *reversed(kept)])


def log_excerpt(settings: Settings, log: str) -> str:
    """What led up to the last error. A job of GitHub Actions ends with pages of cleaning up, which say nothing."""
    if (error := log.rfind("##[error]")) >= 0:
        log = log[:error] + log[error:].partition("\n")[0]
    text = without_secrets(settings, visible(_LOG_NOISE.sub("", log[-_LOG_READ_CHARS:])))
    return text[-MAX_LOG_CHARS:].strip()


def _heading(said: Said) -> str:
    who = said.author
    if said.ours:
        who = f"The team's {said.marks[0].partition(':')[0]}" if said.marks else "The team"
    about = f", on {said.place}" if said.place else f", in a review ({said.verdict.replace('_', ' ')})"
    return f"{who}{about * (said.kind != 'comment')}, {said.time:%Y-%m-%d %H:%M} UTC"


def _fenced(text: str) -> str:
    # A fence is longer than any run of backticks in it, so a very long run would treble the text.
    return verbatim(re.sub("`{20,}", "`" * 20, text[:_MAX_ONE_CHARS]).strip() or "(no text)")
