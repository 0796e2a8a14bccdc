"""Shares the smallest window out before anyone speaks, so that the last speaker still hears the first."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from core.errors import TooLargeError
from core.models import count_tokens
from core.text import sentences
from nodes.grounding.markdown import without_source_list
from nodes.grounding.review import UNCONFIRMED

CONCLUSION_TOKENS = 220
OBJECTION_TOKENS = 100
LONGEST_SPEECH = 220

_SHORTEST_SPEECH = 70
_AROUND_A_SPEECH = 32
_MOST_EVIDENCE = 3000
_MARK_TOKENS = count_tokens(UNCONFIRMED)
_LAYOUT = re.compile(r"^[\s>]*(?:(?:[-*+•]|\d{1,3}[.)]|#{1,6})\s+)?|`|~~~|\*\*|\|")
_ENDED = re.compile(r"[.!?:;,…。！？][\W\d]{0,12}$")


@dataclass(frozen=True)
class Allowance:
    rounds: int
    speech_tokens: int
    evidence_tokens: int


def share_out(room: int, members: int, rounds: int) -> Allowance:
    """`room` is what the tightest prompt has left. Rounds are given up before speeches get too short to say a thing."""
    evidence = min(room // 3, _MOST_EVIDENCE)
    left = room - evidence - CONCLUSION_TOKENS - _AROUND_A_SPEECH
    for fewer in range(rounds, 0, -1):
        each = left // max(members * fewer, 1) - _AROUND_A_SPEECH
        if each >= _SHORTEST_SPEECH:
            return Allowance(fewer, min(each, LONGEST_SPEECH), evidence)
    raise TooLargeError(
        f"The smallest model's window cannot hold this question and a speech from each of {members} members. "
        "Shorten the question, remove a member, or give that model a larger window."
    )


def words_in(tokens: int) -> int:
    """The length to ask for, with room for citations and the check's marks."""
    return tokens // 10 * 5


def clipped(draft: str, tokens: int) -> str:
    """One paragraph without repeats, that fits `tokens` even if the check marks every sentence."""
    lines = filter(None, (_LAYOUT.sub("", line).strip() for line in without_source_list(draft).splitlines()))
    said = [each for line in lines for each in sentences(line if _ENDED.search(line) else f"{line}.")]
    kept: list[str] = []
    for sentence in dict.fromkeys(said):
        if count_tokens(" ".join([*kept, sentence])) + _MARK_TOKENS * (len(kept) + 1) > tokens:
            return " ".join(kept) or _beginning(sentence, tokens - _MARK_TOKENS)
        kept.append(sentence)
    return " ".join(kept)


def _beginning(sentence: str, tokens: int) -> str:
    length = bisect_right(range(len(sentence)), tokens, key=lambda n: count_tokens(f"{sentence[:n]}…")) - 1
    start = sentence[: max(length, 0)]
    return f"{start.rpartition(' ')[0] or start}…"
