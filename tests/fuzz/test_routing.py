"""Rule files, and the schemas that an MCP server gives for its tools."""

import json

from hypothesis import given

from nodes.routing.fitting import by_name, mapped
from nodes.routing.rules import FOLDER, read_rules
from nodes.verbs.registry import VERBS
from tests.fuzz.mutation import brief, spoilt_json
from tools.mcp.declared import Declared, Server

MAPPING = {"q": "$query", "n": "$limit", "tags": ["in $project"]}
RULE = {"name": "a", "match": {"field": "query", "value": "boat"}, "target": "notes", "tool": "find", "priority": 1}
RULES = {"verb": "recall", "rules": [RULE | {"arguments": MAPPING}], "default_target": "notes"}
KINDS = {
    "q": {"type": "string"},
    "limit": {"anyOf": [{"type": "integer"}, {"type": ["null"]}]},
    "tags": {"type": "array", "items": {"type": "string"}},
}


def rules_in(home, rules):
    (home / FOLDER).mkdir(exist_ok=True)
    (home / FOLDER / "recall.yaml").write_text(json.dumps(rules))
    return read_rules(home, VERBS, Declared({"notes": Server(command="notes")}, [], []))


def test_the_rules_to_spoil_are_sound(tmp_path):
    read = rules_in(tmp_path, RULES)
    assert len(read.rules) == 2 and not read.problems


@brief
@given(spoilt_json(RULES))
def test_a_spoilt_rule_is_read_or_names_its_file(tmp_path, rules):
    read = rules_in(tmp_path, rules)
    assert all(rule.verb == "recall" for rule in read.rules)
    assert all("recall.yaml" in problem for _, problem in read.problems)


@brief
@given(spoilt_json(KINDS).filter(lambda kinds: isinstance(kinds, dict)))
def test_no_schema_of_a_server_loses_an_argument(kinds):
    values = {"query": "boat", "limit": "5", "project": "sea"}
    assert mapped(MAPPING, values, {"properties": kinds}).keys() == MAPPING.keys()
    assert "boat" in json.dumps(by_name(values, kinds, ("q",))["q"])
