"""The conversations in ChatGPT's and Claude's exports. Neither publishes a schema, so no member is relied on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from typing import Any

from pydantic import ValidationError

from core.messages import Role
from memory.transfer.entries import Message
from memory.transfer.formats.lines import label, role_of, text_of
from memory.transfer.found import Found, LeftOut, Unusable, problem, said
from memory.transfer.times import Times


@dataclass(frozen=True)
class _Turn:
    id: object
    time: object
    role: Role
    text: str


class Conversations:
    def __init__(self) -> None:
        self._times = Times()
        self._numbers = count()

    def chatgpt(self, place: str, conversation: dict[str, Any]) -> Iterator[Found]:
        nodes = {key: _object(node) for key, node in _object(conversation["mapping"]).items()}
        if not nodes and conversation["mapping"] != {}:
            raise Unusable("its messages are not in the form that ChatGPT writes")
        last = conversation.get("current_node")
        branch = _branch(nodes, "parent", last if isinstance(last, str) and last in nodes else _newest_leaf(nodes))
        messages = [_object(node["message"]) for node in branch if node.get("message")]
        began = conversation.get("create_time") or conversation.get("update_time")
        return self._messages(place, messages, _chatgpt_turn, began)

    def claude(self, place: str, conversation: dict[str, Any]) -> Iterator[Found]:
        if not isinstance(conversation["chat_messages"], list):
            raise Unusable("its messages are not in the form that Claude writes")
        messages = [_object(message) for message in conversation["chat_messages"]]
        nodes = {str(message.get("uuid")): message for message in messages}
        # Older exports name no parents, and are one branch.
        if any(str(message.get("parent_message_uuid", "")) in nodes for message in messages):
            last = str(conversation.get("current_leaf_message_uuid"))
            messages = _branch(nodes, "parent_message_uuid", last if last in nodes else next(reversed(nodes)))
        return self._messages(place, messages, _claude_turn, conversation.get("created_at"))

    def _messages(
        self, place: str, messages: list[dict[str, Any]], read: Callable[[dict[str, Any]], _Turn | None], began: object
    ) -> Iterator[Found]:
        time: datetime | None = None
        question = None
        for position, written in enumerate(messages, 1):
            try:
                if not (turn := read(written)):
                    yield LeftOut("hidden, system and tool messages")
                    continue
                if turn.role == "user":
                    question = None
                if turn.time or not time:  # One without a time follows the one before it.
                    time = self._times.read(turn.time or began)
                links = {"number": next(self._numbers)} if turn.role == "user" else {"reply_to": question}
                message = said(label(turn.id, "id"), time, turn.role, turn.text, zone=UTC, **links)
            except (Unusable, ValidationError) as error:
                yield problem(f"{place}, message {position}", error)
                continue
            if isinstance(message, Message) and message.role == "user":
                question = message.number
            yield message


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _branch(nodes: dict[str, dict[str, Any]], parent: str, last: str) -> list[dict[str, Any]]:
    """From the root to `last`. The other branches are prompts that were edited, and replies that were rejected."""
    branch: dict[str, dict[str, Any]] = {}
    while last in nodes and last not in branch:
        branch[last] = nodes[last]
        last = str(nodes[last].get(parent))
    return list(reversed(branch.values()))


def _newest_leaf(nodes: dict[str, dict[str, Any]]) -> str:
    def written(key: str) -> float:
        time = _object(nodes[key].get("message")).get("create_time")
        return time if isinstance(time, int | float) else 0

    parents = {str(node.get("parent")) for node in nodes.values()}
    return max(reversed([key for key in nodes if key not in parents] or list(nodes)), key=written, default="")


def _chatgpt_turn(message: dict[str, Any]) -> _Turn | None:
    role, content = role_of(_object(message.get("author")).get("role")), _object(message.get("content"))
    if (
        not role
        or message.get("recipient") not in (None, "all")
        or _object(message.get("metadata")).get("is_visually_hidden_from_conversation")
        or content.get("content_type") not in ("text", "multimodal_text")
    ):
        return None
    parts = content.get("parts")
    text = text_of(parts) if isinstance(parts, list | str) else ""
    return _Turn(message.get("id"), message.get("create_time"), role, _without_marks(text))


def _without_marks(text: str) -> str:
    """ChatGPT puts its citations, which point at nothing outside its app, between two private characters."""
    first, *rest = text.split("\ue200")
    return first + "".join(part.partition("\ue201")[2] if "\ue201" in part else part for part in rest)


def _claude_turn(message: dict[str, Any]) -> _Turn | None:
    if not (role := role_of(message.get("sender"))):
        return None
    blocks, plain = message.get("content"), message.get("text")
    text = text_of(blocks) if isinstance(blocks, list | str) else ""
    # Beside blocks, a reply's `text` repeats its thinking and its tool calls.
    if not text and isinstance(plain, str) and (role == "user" or not _has_other_than_text(blocks)):
        text = plain
    return _Turn(message.get("uuid"), message.get("created_at"), role, text)


def _has_other_than_text(blocks: object) -> bool:
    return isinstance(blocks, list) and any(_object(block).get("type") != "text" for block in blocks)
