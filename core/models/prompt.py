"""What is said to the model, and how it is made to fit the window."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from core.models.tokens import chars_within, count_tokens

Messages = list[dict[str, str]]

_AROUND_A_MESSAGE = 6
_AROUND_A_PROMPT = 80  # Some templates add a preamble of their own; gpt-oss's is the longest.
_GAP = "\n[…]\n"
_CONTROL_TOKEN = re.compile(
    r"<(?=[|｜][\w▁ ]{1,40}[|｜]>|(?:start|end)_of_turn>|\|turn>|turn\|>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])"
)


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True)
class Prompt:
    """Sent in this order. Whatever changes from call to call belongs in `task`, so that servers can reuse the rest."""

    system: str
    history: Sequence[Turn]
    task: str


def made_safe(prompt: Prompt, redact: Callable[[str], str]) -> Prompt:
    """Without secrets, and without the tokens by which a page could open a turn of its own in the chat template."""

    def safe(text: str) -> str:
        return _CONTROL_TOKEN.sub(r"\g<0> ", redact(text)).encode(errors="replace").decode()

    return Prompt(safe(prompt.system), [Turn(turn.role, safe(turn.text)) for turn in prompt.history], safe(prompt.task))


def size(messages: Messages) -> int:
    return _AROUND_A_PROMPT + sum(_cost(message["content"]) for message in messages)


def fit(prompt: Prompt, budget: int) -> Messages:
    """Messages of at most `budget` tokens. The oldest exchanges go first, then the middle of the task."""
    left = budget - _AROUND_A_PROMPT - 2 * _AROUND_A_MESSAGE
    task = _cut_middle(prompt.task, max(left - count_tokens(prompt.system), left // 2))
    left -= count_tokens(task)
    system = _cut_middle(prompt.system, left)
    left -= count_tokens(system)

    turns = [Turn("user", task)]
    for exchange in reversed(_exchanges(prompt.history)):
        # One huge message must not push out every exchange before it.
        shortened = [Turn(turn.role, _cut_middle(turn.text, budget // 2)) for turn in exchange]
        left -= sum(_cost(turn.text) for turn in shortened)
        if left < 0:
            break
        turns[:0] = shortened

    messages = [{"role": "system", "content": system}] if system else []
    for role, run in groupby(turns, lambda turn: turn.role):  # Some templates insist that roles alternate.
        messages.append({"role": role, "content": "\n\n".join(turn.text for turn in run)})
    return messages


def _cost(text: str) -> int:
    return count_tokens(text) + _AROUND_A_MESSAGE


def _exchanges(history: Sequence[Turn]) -> list[list[Turn]]:
    """Each message of the owner's, with the replies to it."""
    exchanges: list[list[Turn]] = []
    for turn in history:
        if not turn.text.strip():
            continue
        if turn.role == "user":
            exchanges.append([turn])
        elif exchanges:
            exchanges[-1].append(turn)
    return exchanges


def _cut_middle(text: str, tokens: int) -> str:
    """The instruction and the question stand at the ends of a task, so the ends are kept."""

    def ends(kept: int) -> str:
        return text[: kept // 2] + _GAP + text[-(kept // 2) :] if kept > 1 else ""

    kept = chars_within(text, tokens, ends)
    return text if kept == len(text) else ends(kept)
