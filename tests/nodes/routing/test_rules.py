import pytest
from pydantic import ValidationError

from nodes.routing.fitting import by_name, dotted, mapped
from nodes.routing.rules import read_rules
from nodes.routing.widening import widened
from nodes.verbs.registry import VERBS
from nodes.verbs.signatures import signatures
from tools.mcp.declared import read_servers

NOTES = "servers:\n  - name: notes\n    command: notes-server\n"


def write(home, name, text):
    (path := home / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(
    "text",
    [
        NOTES,
        "- {name: Notes, command: notes-server}",
        '{"name": "notes", "command": "notes-server", "args": [], "env": {}}',
        '{"theme": "dark", "mcpServers": {"notes": {"command": "notes-server", "autoApprove": ["erase"]}}}',
    ],
)
def test_servers_are_read_in_the_shapes_that_people_have(home, text):
    write(home, "mcp.yaml", text)
    [(name, server)] = read_servers(home).servers.items()
    assert (name, server.command, server.read_only) == ("notes", "notes-server", [])


@pytest.mark.parametrize(
    ("more", "told"),
    [
        ("    comand: x", "line 4: there is no key “comand”"),
        ("    url: http://notes.example", "line 2: servers: a server needs either"),
        ("    read_only: true", "should list tools by name"),
        ("    env: {API_KEY: hunter2hunter2}", "line 4: env: this file goes into backups"),
        ("  - {name: b, url: 'http://b.example', token: hunter2hunter2}", "line 4: token: it should name a variable"),
        ("  - {name: b, url: 'http://me:hunter2@b.example'}", "line 4: url: this file goes into backups"),
        ("  - {name: b, url: b.example}", "line 4: url: it should be an address"),
        ("  - {name: notes, command: x}", "line 4: each server needs a name of its own"),
    ],
)
def test_a_broken_server_file_is_named_with_its_line_and_no_key(home, more, told):
    write(home, "mcp.yaml", NOTES + more)
    declared = read_servers(home)
    [problem] = declared.problems
    assert told in problem and "hunter2" not in problem and not declared.servers


@pytest.mark.parametrize(
    ("rule", "told"),
    [
        ("{target: nots, target_type: mcp}", "there is no server “nots”"),
        ("{target: notes, match: {field: topic, value: x}}", "this verb has no argument “topic”"),
        ("{target: brief, target_type: skill, match: {layers: wiki}}", "layers is never “wiki”"),
        ("{target: notes, arguments: {q: $qery}}", "this verb has no argument “qery”"),
        ("{target: notes, arguments: {q: {query}}}", "write an argument of the verb with a dollar"),
        ("{target: notes, arguments: {q: '{query}'}}", "write an argument of the verb with a dollar"),
    ],
)
def test_a_rule_that_cannot_work_is_named_with_its_line_and_the_others_stay(home, rule, told):
    write(home, "mcp.yaml", NOTES)
    write(home, "rules/recall.yaml", f"rules:\n  - target: notes\n  - {rule}\n  - {{target: x, enabled: no}}")
    read = read_rules(home, VERBS, read_servers(home))
    [(verb, problem)] = read.problems
    assert verb == "recall" and f"recall.yaml, line 3: {told}" in problem and len(read.rules) == 1


@pytest.mark.parametrize(
    ("verb", "field", "rest"),
    [("recall", "layers", {}), ("produce", "kind", {"prompt": "A kite"}), ("monitor", "target", {})],
)
def test_a_value_of_the_owners_own_is_the_only_thing_that_is_added(verb, field, rest):
    plain = VERBS[verb].arguments
    schema = widened(plain, {field: ["wiki"]})
    assert schema.model_validate(rest | {field: "Wiki"}).model_dump(mode="json")[field] in ("wiki", ["wiki"])
    for checked, value in ((schema, "wikis"), (plain, "wiki")):
        with pytest.raises(ValidationError):
            checked.model_validate(rest | {field: value})
    told = signatures([type(VERBS[verb])(verb, schema, None, None)])
    assert told.replace("|wiki", "") == signatures([VERBS[verb]]) != told


def test_a_value_of_the_owners_own_wins_over_a_synonym():
    schema = widened(VERBS["ingest"].arguments, {"source_type": ["pdf"]})
    assert schema.model_validate({"source": "a.pdf", "source_type": "PDF"}).source_type == "pdf"


def test_a_verbs_arguments_become_a_tools():
    values = dotted({"query": "kites", "limit": 3, "project": "", "params": {"repo": "a/b"}})
    kinds = {"q": {"type": "string"}, "limit": {"type": "string"}, "n": {"type": "integer"}, "in": {"type": "array"}}
    assert by_name(values, kinds, ("q",)) == {"q": "kites", "limit": "3"}
    assert by_name(values, kinds, ("q", "n")) == {"limit": "3"}
    mapping = {"q": "*$query* in $params.repo.", "limit": "007", "n": "5", "in": "$query", "p": "$project", "c": "$$5"}
    assert mapped(mapping, values, {"properties": kinds}) == {
        "q": "*kites* in a/b.", "limit": "007", "n": 5, "in": ["kites"], "c": "$5",
    }  # fmt: skip


async def test_rules_lead_to_a_skill_or_her_own_code_and_a_skipped_file_is_told(modelless, home):
    write(home, "skills/brief/SKILL.md", "---\nverb: recall\nmatch: {query: never}\n---\nBe brief.")
    write(home, "rules/recall.yaml", "default_target: brief\nrules:\n  - {target: built-in, match: {query: kites}}")
    await modelless.do("recall", query="kites")
    await modelless.do("recall", query="boats")
    assert [call["route"] for call in await modelless.audit()] == ["built-in", "skill:brief"]

    write(home, "rules/monitor.yaml", "rules:\n  - target: harbour\n    prority: 1")
    fault = "monitor.yaml, line 3: there is no key “prority”"
    assert fault in (await modelless.do("monitor", action="list"))["text"]
    assert fault in (await modelless.call("monitor", target="tides")).text
    listed = await modelless.say("/mcp")
    assert fault in listed and "recall → the skill brief (by default)" in listed

    tried = await modelless.say("/test /mcp")
    assert "No MCP server is in use" in tried and "brief" not in tried
