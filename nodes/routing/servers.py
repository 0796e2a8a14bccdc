"""A call of a verb that a rule hands to an MCP server."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from core.errors import InputError
from core.markup import escape, printable, verbatim
from core.messages import Answer, Status
from core.text import counted
from nodes.planning.scrub import scrub
from nodes.routing.fitting import by_name, dotted, mapped, texts_in
from nodes.verbs.verb import Arguments, Request
from tools.mcp import Output, Server, ServerError, Tool
from tools.plain import visible
from tools.redaction import without_secrets
from tools.verbs import Action, Outcome
from tools.web import urls_in

SHOWN_CHARS = 6000
DATA_CHARS = 100_000

_PATH = re.compile(r"(?:file:(?://(?:localhost)?)?(?=/)|(?=~?/|\.\.?/))(.+)", re.IGNORECASE)
_ADDRESS = re.compile(r"(?!file:)[a-z][\w+.-]*://", re.IGNORECASE)


@dataclass(frozen=True)
class Forwarding:
    verb: str
    server: Server
    names: Sequence[str]
    """The tool's name, or else those that it may have."""
    is_named: bool
    mapping: dict[str, Any] | None
    where: str
    """The rule's file."""

    async def prepare(self, request: Request, arguments: Arguments) -> Action:
        services, server = request.services, self.server
        given = dotted(arguments.model_dump(mode="json", exclude_unset=True))
        reaches = (*_opened(request, given), *(given[key] for key in ("source", "scope") if key in given))
        values = await self._guarded(request, dict(given))
        defaults = dotted(arguments.model_dump(mode="json")) if self.mapping else {}
        try:
            tool, sent = self._fitted(request, services.mcp.known_tools(server), defaults | values)
        except ServerError:  # It has not been asked yet, or may have changed since.
            request.emit(Status(text=f"Asking {server.name} for its tools…"))
            tool, sent = self._fitted(request, await services.mcp.tools(server), defaults | values)
        if server.command:
            self._check_from_its_folder(request, reaches)
        sent = _cleared(request, sent)

        async def run() -> Outcome:
            request.emit(Status(text=f"Calling {server.name}…"))
            return self._outcome(request, tool, await services.mcp.call(server, tool.name, sent))

        place = f"at {services.mcp.host(server)}" if server.url else "on this machine"
        name = services.mcp.quote(tool.name)
        text = f"Call {name} of the MCP server {server.name}, {place}, with:\n{json.dumps(sent, ensure_ascii=False)}"
        only_reads = tool.name in server.read_only and self.verb != "dispatch"
        return Action(text, "changes" if only_reads else "acts", run, reaches)

    async def _guarded(self, request: Request, values: dict[str, Any]) -> dict[str, Any]:
        """A rule lifts none of the verb's own guards. The server starts in another folder, so it gets whole paths."""
        services = request.services
        if path := values.get("output_path"):
            values["output_path"] = str(services.files.writable(path))
        if (source := values.get("source")) and not _ADDRESS.match(source) and values.get("source_type") != "url":
            real = services.files.readable(unquote(found[1]) if (found := _PATH.fullmatch(source)) else source)
            values["source"] = str(real) if real.exists() else source
        if topic := values.get("topic"):
            values["topic"] = scrub(topic, topic, await services.memory.profile.get())
            if not values["topic"]:
                raise InputError("That leaves nothing to look up, since links and your own details are never sent.")
        return values

    def _check_from_its_folder(self, request: Request, reaches: Sequence[str]) -> None:
        """A relative path starts at her workspace for her, but at its own folder for the server."""
        folder = request.services.mcp.folder(self.server)
        for path in filter(os.path.lexists, (folder / text for text in reaches)):
            request.services.files.readable(path)

    def _fitted(self, request: Request, tools: Sequence[Tool], values: dict[str, Any]) -> tuple[Tool, dict[str, Any]]:
        offered, quote = {tool.name: tool for tool in tools}, request.services.mcp.quote
        only = tools[0] if len(tools) == 1 and not self.is_named else None
        if not (tool := next((offered[name] for name in self.names if name in offered), only)):
            lacking = f"has no tool “{self.names[0]}”" if self.is_named else f"has {counted(len(tools), 'tool')}"
            raise ServerError(
                f"The MCP server {self.server.name} {lacking}. Name one under “tool” in {self.where}. "
                f"/mcp {self.server.name} lists them."
            )
        if self.mapping is None:
            sent = by_name(values, tool.kinds, tool.required)
        else:
            sent = mapped(self.mapping, values, {"properties": tool.kinds})
        if missing := [name for name in tool.required if name not in sent]:
            raise ServerError(
                f"The tool {quote(tool.name)} of {self.server.name} needs {quote(', '.join(missing))}, which this call "
                f"does not give. Give it, or map it under “arguments” in {self.where}."
            )
        return tool, sent

    def _outcome(self, request: Request, tool: Tool, output: Output) -> Outcome:
        """In a code block, no link or image in it is live. Keys go before the cut, which might halve one."""
        settings, name = request.services.settings, request.services.mcp.quote(tool.name)
        text = without_secrets(settings, printable(visible(output.text[: 2 * DATA_CHARS])))[:DATA_CHARS].strip("\n")
        origin = f"the tool {name} of the MCP server {self.server.name}"
        if output.failed:
            raise ServerError(f"There was a failure in {origin}: “{request.services.mcp.quote(text)}”")
        said = f"From {escape(origin)}, unchecked:\n\n{verbatim(text[:SHOWN_CHARS])}"
        if len(text) > SHOWN_CHARS:
            said += f"\n\nThat is the first {SHOWN_CHARS:,} of {len(output.text):,} characters."
        fits = len(json.dumps(output.structured)) <= DATA_CHARS
        structured = _cleared(request, output.structured) if fits else None
        return Outcome(
            answer=Answer(text=said if text.strip() else f"I called {escape(origin)}. It gave no text."),
            data={"server": self.server.name, "tool": name, "text": text, "structured": structured},
            private=True,
        )


def _cleared(request: Request, value: Any) -> Any:
    if isinstance(value, dict):
        return {_cleared(request, key): _cleared(request, each) for key, each in value.items()}
    if isinstance(value, list):
        return [_cleared(request, each) for each in value]
    return without_secrets(request.services.settings, value) if isinstance(value, str) else value


def _opened(request: Request, values: object) -> list[str]:
    """The addresses and paths among them, which a tool may well open. A path that she may not read is refused."""
    found = []
    for text in texts_in(values):
        found += urls_in(text)
        if path := _PATH.fullmatch(text):
            request.services.files.readable(unquote(path[1]))
            found.append(text)
    return found
