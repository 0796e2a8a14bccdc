"""Where the owner types: line editing, history and completion of commands."""

from collections.abc import Iterable, Mapping, Sequence

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings


class _Commands(Completer):
    def __init__(self, commands: Mapping[str, str]) -> None:
        self._commands = commands

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        typed = document.text_before_cursor.lower()
        for name, summary in self._commands.items():
            if typed and f"/{name}".startswith(typed):
                yield Completion(f"/{name}", -len(typed), display_meta=summary)


def open_prompt(commands: Mapping[str, str], said_before: Sequence[str]) -> PromptSession[str]:
    """The history comes from Penny's own, so no second file holds what the owner typed."""
    keys = KeyBindings()
    keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
    return PromptSession(
        [("ansicyan bold", "› ")],
        history=InMemoryHistory(said_before[::-1]),
        completer=_Commands(commands),
        key_bindings=keys,
        reserve_space_for_menu=6,
    )
