"""What the rules, as they are now, mean for a verb."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nodes.routing.choosing import Candidate, Offer
from nodes.routing.rules import LAST, Rule, read_rules
from nodes.routing.servers import Forwarding
from nodes.routing.widening import Own, OwnAction, own_in, widened
from nodes.services import Services
from nodes.verbs.verb import Arguments, Verb


class Rulebook:
    def __init__(self, services: Services, verbs: Mapping[str, Verb[Any]]) -> None:
        self._verbs = verbs
        self.declared = services.mcp.declared()
        self._read = read_rules(services.mcp.home, verbs, self.declared)
        self.rules = self._read.rules

    def verbs(self) -> dict[str, Verb[Any]]:
        """As the model is told of them: with the owner's own values, and no word of a server or a tool."""
        return {name: replace(v, arguments=widened(v.arguments, self._own(name))) for name, v in self._verbs.items()}

    def offer(self, verb: str, skills: Sequence[Candidate]) -> Offer:
        candidates = []
        problems = [problem for concerned, problem in self._read.problems if concerned in (verb, None)]
        for rule in self._of(verb):
            if rule.kind == "mcp":
                candidates.append(self._to_server(rule))
            elif rule.kind == "built-in":
                candidates.append(Candidate("built-in", rule.priority, rule.match, self._verbs[verb].prepare))
            elif skill := next((each for each in skills if each.name.lower() == f"skill:{rule.target}"), None):
                candidates.append(replace(skill, priority=rule.priority, match=rule.match))
            elif rule.priority != LAST:  # MyPensieve's defaults name skills of its own, for which the verb stands.
                problems.append(str(rule.fault.at(f"no skill “{rule.target}” backs {verb}", "target")))
        return Offer(candidates, problems)

    def claim(self, verb: str, given: Mapping[str, object]) -> tuple[type[Arguments], list[Candidate]] | None:
        """For a call with a value of the owner's own: its schema, and the only routes that know that value."""
        if not (named := own_in(given, self._own(verb))):
            return None
        schema = OwnAction if verb == "dispatch" else widened(self._verbs[verb].arguments, named)
        return schema, [self._to_server(rule) for rule in self._of(verb) if rule.own]

    def _of(self, verb: str) -> list[Rule]:
        return [rule for rule in self.rules if rule.verb == verb]

    def _own(self, verb: str) -> Own:
        own: dict[str, list[str]] = {}
        for rule in self._of(verb):
            if rule.match and rule.own:
                own[rule.match.field] = sorted({*own.get(rule.match.field, ()), *rule.own})
        return own

    def _to_server(self, rule: Rule) -> Candidate:
        likely = [rule.name, *(rule.match.value if rule.match else ()), rule.verb]
        names = [rule.tool] if rule.tool else [each for name in likely for each in (name, name.replace("-", "_"))]
        server = self.declared.servers[rule.target]
        forwarding = Forwarding(rule.verb, server, names, bool(rule.tool), rule.arguments, str(rule.fault.file.path))
        return Candidate(f"mcp:{rule.target}", rule.priority, rule.match, forwarding.prepare)
