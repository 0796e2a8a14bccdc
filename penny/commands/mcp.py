"""`/mcp`: the owner's servers, the rules that lead to them, and one server's tools."""

import asyncio
import shlex

from core.errors import InputError
from core.markup import escape, verbatim
from core.messages import Status
from core.text import counted, shorten
from nodes.routing.rulebook import Rulebook
from nodes.routing.rules import FOLDER, LAST, Rule
from nodes.routing.skills import following
from nodes.services import Services
from nodes.verbs.registry import VERBS
from penny.commands.call import Call, Command
from tools.mcp import Server, Tool
from tools.redaction import without_secrets

_TOOLS_SHOWN = 100


async def _run(call: Call) -> str:
    if not call.text:
        return await asyncio.to_thread(_overview, call.services)
    mcp = call.services.mcp
    declared = await asyncio.to_thread(mcp.declared)
    if not (server := declared.servers.get(call.text.lower())):
        raise InputError(f"No server “{shorten(call.text, 60)}” is in use. /mcp lists them, and any problems.")
    call.emit(Status(text=f"Asking {server.name} for its tools…"))
    tools = await mcp.tools(server)
    lines = [
        f"{mcp.quote(_signature(tool))}: {'read-only' if tool.name in server.read_only else 'asks first'}"
        + f"\n  {mcp.quote(tool.description)}" * bool(tool.description)
        for tool in tools[:_TOOLS_SHOWN]
    ]
    sections = [escape(f"{server.name} has {counted(len(tools), 'tool')}. The descriptions are its own.")]
    sections += [verbatim("\n".join(lines))] * bool(lines)
    sections += [f"Those are the first {_TOOLS_SHOWN}."] * (len(tools) > _TOOLS_SHOWN)
    if absent := sorted(set(server.read_only) - {tool.name for tool in tools}):
        sections.append(escape(f"You mark as read-only what it does not have: {', '.join(absent)}."))
    return "\n\n".join(sections)


def _signature(tool: Tool) -> str:
    return f"{tool.name}({', '.join(name + '?' * (name not in tool.required) for name in tool.kinds)})"


def _overview(services: Services) -> str:
    book = Rulebook(services, VERBS)
    servers, home = book.declared.servers.values(), services.mcp.home
    offers = (book.offer(name, following.offer(services, verb, VERBS).candidates) for name, verb in VERBS.items())
    problems = [*book.declared.problems, *filter(None, map(services.mcp.lacks, servers))]
    problems += [problem for offer in offers for problem in offer.problems]
    lists = {
        "Servers": [*map(_server, servers), *(f"{name}: turned off" for name in book.declared.turned_off)],
        "Rules": [_rule(rule) for rule in sorted(book.rules, key=lambda rule: (rule.verb, rule.priority))],
        "Problems": list(dict.fromkeys(problems)),
    }
    sections = [
        f"**{title}**\n\n" + "\n".join(f"- {escape(without_secrets(services.settings, line))}" for line in lines)
        for title, lines in lists.items()
        if lines
    ]
    if not servers:
        sections.append(escape(f"No MCP server is in use. Declare one in {home / 'mcp.yaml'}."))
    elif not book.rules:
        sections.append(escape(f"No rule leads to a server yet. Write one in {home / FOLDER}."))
    return "\n\n".join(sections)


def _server(server: Server) -> str:
    reached = server.url or shlex.join([server.command, *server.args])
    return f"{server.name}: {shorten(reached, 200)} (read-only: {', '.join(server.read_only) or 'nothing'})"


def _rule(rule: Rule) -> str:
    when = f" where {rule.match}" * bool(rule.match) + " (a value of your own)" * bool(rule.own)
    target = {"mcp": "the server ", "skill": "the skill ", "built-in": ""}[rule.kind] + rule.target
    order = "by default" if rule.priority == LAST else f"rule {rule.name}, priority {rule.priority}"
    return f"{rule.verb}{when} → {target}{f', tool {rule.tool}' * bool(rule.tool)} ({order})"


MCP = Command("mcp", "[NAME]", "List your MCP servers, rules and their problems, or one server's tools.", _run)
