"""What Hermes calls. The hooks that would be handed replies, transcripts and its own memory are left out on purpose."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from .calls import call
from .keeping import Profile
from .offer import PROFILE, SEARCH, TOOLS, Schema
from .recall import EVIDENCE, Errand, query_in, quoted, recalled
from .wire import SECONDS, PluginError

_LOCAL_PLATFORMS = ("cli", "tui", "desktop")
_GATEWAY_MARKS = ("gateway_session_key", "chat_id", "chat_type")
_REFUSAL = (
    "Penny's memory serves only the owner's own conversation on this machine: "
    "no cron job, subagent, flush or messaging gateway."
)
_GUIDE = (
    "# Penny\nPenny keeps the user's private memory. What she recalls by herself was found for an earlier prompt, so "
    "call penny_search for the current one. Save what is worth keeping with penny_remember."
)
_CORE_SECONDS = 4.0
_PARTING_SECONDS = 1.0
_RECALLED = 5


def is_the_owners(context: Mapping[str, object]) -> bool:
    """Gateways call themselves primary too, so the platform must be one that is known to be local."""
    return (
        context.get("agent_context", "primary") == "primary"
        and context.get("platform") in _LOCAL_PLATFORMS
        and not any(map(context.get, _GATEWAY_MARKS))
    )


class PennyMemory:
    name = "penny"

    def __init__(self, home: Path, seconds: float = SECONDS) -> None:
        self._profile, self._seconds = Profile(home), seconds
        self._allowed = False
        self._core, self._recall = Errand(), Errand()
        self._core_block = ""

    def is_available(self) -> bool:
        return self._profile.token_file.exists()

    def unavailable_reason(self) -> str:
        return str(self._profile.login_needed("This profile is not logged in to Penny."))

    def initialize(self, session_id: str, **context: Any) -> None:
        self._close()
        self._profile = Profile(Path(context.get("hermes_home") or self._profile.home))
        self._allowed = is_the_owners(context)
        if self._allowed:
            self._core.start(self._read_core)

    def system_prompt_block(self) -> str:
        """Core memory that is too late for this takes the place of a later turn's recall."""
        if not self._allowed:
            return ""
        self._core.wait(_CORE_SECONDS)
        self._core_block = self._core.take() or self._core_block
        return f"{_GUIDE}\n\n{self._core_block}".rstrip()

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        if late := self._core.take():
            self._core_block = late
        return late or self._recall.take()

    def queue_prefetch(self, query: str, *, session_id: str = "") -> None:
        if self._allowed and (wanted := query_in(query)):
            self._recall.start(partial(self._search, wanted))
            if not self._core_block:  # She may have been started since.
                self._core.start(self._read_core)

    def on_session_switch(self, new_session_id: str, **_: Any) -> None:
        self._recall.drop()
        self._core_block = ""
        if self._allowed:
            self._core.start(self._read_core)

    def get_tool_schemas(self) -> list[Schema]:
        return [tool.schema for tool in TOOLS.values()]

    def handle_tool_call(self, tool_name: str, args: object, **_: Any) -> str:
        try:
            if not self._allowed:
                raise PluginError(_REFUSAL)
            if not (tool := TOOLS.get(tool_name)):
                raise PluginError(f"Penny's tools are {', '.join(TOOLS)}.")
            fields = call(self._profile, tool, tool.checked(args), self._seconds).fields
        except PluginError as error:
            return json.dumps({"error": str(error)})
        return json.dumps(fields if tool.writes else {"notice": EVIDENCE} | fields, ensure_ascii=False)

    def shutdown(self) -> None:
        """Waits a moment, since a renewal that is cut off costs the login."""
        self._close()
        for errand in (self._core, self._recall):
            errand.wait(_PARTING_SECONDS)

    def _close(self) -> None:
        self._allowed, self._core_block = False, ""
        self._core.drop()
        self._recall.drop()

    def _read_core(self) -> str:
        return quoted("The user's core memory, from Penny.", call(self._profile, PROFILE, {}, self._seconds).text)

    def _search(self, query: str) -> str:
        found = call(self._profile, SEARCH, {"query": query, "limit": _RECALLED}, self._seconds)
        return recalled(query, found.text) if found.fields.get("results") else ""
