"""The three tools of the MCP server. Importing this imports `mcp`, which takes seconds."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import CallToolResult, TextContent, ToolAnnotations
from pydantic import BaseModel, Field, SkipValidation, WithJsonSchema

from core.errors import PennyError, unforeseen
from nodes.services import Services
from penny.lending import arguments
from penny.lending.borrower import Borrower, Scope
from penny.lending.core_memory import CoreMemory, core_memory
from penny.lending.searching import Results, search

log = logging.getLogger(__name__)

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False)


def _schema(description: str, **schema: object) -> WithJsonSchema:
    return WithJsonSchema({"description": description, **schema})


# The schemas only inform. `arguments` does the checking, since the SDK's refusals are a validator's dump.
_TEXTS = {"type": "array", "items": {"type": "string"}}
Text = Annotated[str, SkipValidation, Field(default_factory=str)]
Query = Annotated[Text, _schema("Words, a question or a prompt.", type="string", maxLength=arguments.MAX_QUERY_CHARS)]
Limit = Annotated[Any, _schema("The most results.", type="integer", minimum=1, maximum=arguments.MAX_RESULTS)]
Content = Annotated[Text, _schema("The note, complete in itself.", type="string", maxLength=arguments.MAX_NOTE_CHARS)]
Given = Annotated[Any, Field(default_factory=lambda: None)]
Tags = Annotated[Given, _schema("Short labels, such as a project.", **_TEXTS, maxItems=arguments.MAX_TAGS)]
Confidence = Annotated[
    Given,
    _schema(
        "How sure you are: 0 to 1, or low, medium or high.",
        anyOf=[{"type": "number", "minimum": 0, "maximum": 1}, {"type": "string", "enum": [*arguments.CONFIDENCES]}],
    ),
]
Questions = Annotated[Given, _schema("Three questions that the note answers.", **_TEXTS, minItems=3, maxItems=3)]


class Saved(BaseModel):
    id: int
    origin: str
    created: bool
    """False if this client had saved the same note before."""

    def __str__(self) -> str:
        return f"{'Saved' if self.created else 'Already saved'} as note {self.id}, from {self.origin}."


def add_tools(server: MCPServer, services: Services, borrower: Callable[[Scope], Borrower]) -> None:
    """`borrower` gives the caller, and raises if that lacks the scope."""
    redact = services.settings.redact

    @server.tool(annotations=_READS)
    async def penny_profile() -> Annotated[CallToolResult, CoreMemory]:
        """Read the user's core memory: name, place, standing facts, likes and dislikes."""
        with _in_plain_words():
            borrower("profile:read")
            return _result(await core_memory(services))

    @server.tool(annotations=_READS)
    async def penny_search(query: Query, limit: Limit = 8) -> Annotated[CallToolResult, Results]:
        """Search the user's long-term memory: saved notes, facts, decisions, open threads and likes."""
        with _in_plain_words():
            borrower("notes:read")
            asked = arguments.text_in(query, "query", arguments.MAX_QUERY_CHARS)
            return _result(await search(services, redact(asked), arguments.limit_in(limit)))

    @server.tool(annotations=_ADDS)
    async def penny_remember(
        content: Content, tags: Tags, confidence: Confidence, questions: Questions
    ) -> Annotated[CallToolResult, Saved]:
        """Save one note that will be worth knowing later, with three questions that it answers. Save no secrets."""
        with _in_plain_words():
            note, created = await services.memory.notes.save(
                borrower("notes:write").name,
                redact(arguments.text_in(content, "content", arguments.MAX_NOTE_CHARS)),
                arguments.tags_in(tags, redact),
                arguments.confidence_in(confidence),
                list(map(redact, arguments.questions_in(questions))),
            )
            services.indexes.nudge()
            return _result(Saved(id=note.id, origin=note.author, created=created))

    # Every argument has a default, so that a missing one is refused in our words too.
    for name, required in (("penny_search", ["query"]), ("penny_remember", ["content", "questions"])):
        if tool := server._tool_manager.get_tool(name):
            tool.parameters["required"] = required


def _result(value: BaseModel) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=str(value))], structured_content=value.model_dump(mode="json"))


@contextmanager
def _in_plain_words() -> Iterator[None]:
    try:
        yield
    except ToolError:
        raise
    except PennyError as error:
        raise ToolError(str(error)) from None
    except Exception as error:
        log.exception("A tool of the MCP server failed")
        raise ToolError(unforeseen(error)) from None
