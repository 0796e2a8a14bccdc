"""What the CLI is told of a fault, and what the issue says. Neither sees the log."""

from typing import Annotated

from pydantic import BaseModel, StringConstraints

from team.monitor.faults import Fault, Place
from team.monitor.installed import Installed

_LINES_BEFORE = 20
_LINES_AFTER = 5
_OTHER_CODE = (
    "Not all of this was found in the installed Penny, so a library or another version may have logged it. "
    "Such a frame has no line, and `…` stands for a word that may be private."
)


class Report(BaseModel):
    title: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
    analysis: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000)]


def briefing(fault: Fault, earlier: int | None) -> str:
    return "\n\n".join(filter(None, (_facts(fault, earlier), _excerpt(fault.origin or fault.logged_at))))


def body(report: Report, fault: Fault, earlier: int | None) -> str:
    """The facts come first and from code, so that the model can neither change them nor crowd them out."""
    head = f"{fault.logger.replace('…', '.*')} - (ERROR|CRITICAL) - "
    return (
        f"## From the log\n\n{_facts(fault, earlier)}\n\n"
        "The message and the exception's text may be private, so they stay on Penny's machine. There, "
        f"`penny errors --since 30d` lists them, and `grep -E -A 60 '{head}' penny.log*` shows the whole entry. "
        "The log is in `logs` in her data folder, unless `LOG_FILE` is set.\n\n"
        f"## A model's reading\n\n{report.analysis}"
    )


def _facts(fault: Fault, earlier: int | None) -> str:
    facts = {
        "Exception": fault.exception,
        "Logger": fault.logger,
        "Logged at": fault.logged_at,
        "Wording in the source": fault.wording,
    }
    parts = ["\n".join(f"- {name}: `{value}`" for name, value in facts.items() if value)]
    if fault.frames:
        parts.append("\n".join(["Frames, the innermost last:", "", "```", *map(str, fault.frames), "```"]))
    if not all(frame.line for frame in fault.frames) or not (fault.frames or fault.logged_at):
        parts.append(_OTHER_CODE)
    if earlier:
        parts.append(f"It came back after #{earlier} was closed. Check first that the installed Penny has that fix.")
    return "\n\n".join(filter(None, parts))


def _excerpt(place: Place | None) -> str:
    if not (place and place.line and (source := Installed().source(place.file))):
        return ""
    numbered = [f"{number:4} {line}" for number, line in enumerate(source.lines, 1)]
    shown = numbered[max(place.line - 1 - _LINES_BEFORE, 0) : place.line + _LINES_AFTER]
    return "\n".join([f"The installed code around {place}:", "", "```", *shown, "```"])
