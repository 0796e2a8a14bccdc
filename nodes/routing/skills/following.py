"""A call that a skill takes. The verb's own code still guards it and carries it out."""

import asyncio
from dataclasses import replace
from typing import Any

from core.errors import ModelError
from core.markup import aside, uncited
from core.messages import Status
from core.models import Prompt, count_tokens
from core.text import shorten
from nodes.drafts import tidied
from nodes.grounding import Given, review
from nodes.personas import persona
from nodes.prompts import fill
from nodes.prompts.parts import as_material
from nodes.routing.choosing import Candidate, Offer
from nodes.routing.skills.presets import filled_in
from nodes.routing.skills.reading import Skill, Verbs, read_skills
from nodes.services import Services
from nodes.verbs.verb import Arguments, Guidance, Request, Verb
from tools.verbs import Action, Outcome
from tools.verbs.gateway import validated

WINDOW_SHARE = 0.2
"""Of the model's window, the most that instructions take."""
_RESULT_CHARS = 6000


def offer(services: Services, verb: Verb[Any], verbs: Verbs) -> Offer:
    skills, skipped = read_skills(services.owners_home, verbs)
    calls = [_Call(skill, verb) for skill in skills if skill.verb == verb.name]
    return Offer([call.candidate for call in calls], [each.why for each in skipped if each.verb == verb.name])


class _Call:
    def __init__(self, skill: Skill, verb: Verb[Any]) -> None:
        self._skill, self._verb = skill, verb
        self._guidance = Guidance()
        self._asked = ""
        self._remarks: list[str] = []
        self.candidate = Candidate(f"skill:{skill.name}", skill.priority, skill.match, self._prepare, self._present)

    async def _prepare(self, request: Request, arguments: Arguments) -> Action:
        skill = self._skill
        if skill.presets:
            arguments = validated(self._verb.arguments, filled_in(arguments, skill.presets))
        if skill.instructions:
            window = (await request.services.model.status()).window
            names_kind = skill.match is not None and skill.match.field == "kind"
            self._guidance = Guidance(self._fitted(int(window * WINDOW_SHARE)), names_kind)
        action = await self._verb.prepare(replace(request, guidance=self._guidance), arguments)
        self._asked = action.text
        return action

    def _fitted(self, tokens: int) -> str:
        text = whole = self._skill.instructions
        while (count := count_tokens(text)) > tokens:
            text = text[: len(text) * tokens // count]
        if text != whole:
            self._remarks.append(
                f"The model's window holds only the first {len(text):,} characters of the skill {self._skill.name}."
            )
        return text

    async def _present(self, request: Request, outcome: Outcome) -> Outcome:
        """Where the verb had the model write nothing, the instructions make a note below the recorded result."""
        note = []
        if self._guidance.instructions and not self._guidance.taken:
            try:
                note = [aside(f"The model's note on this, by the skill {self._skill.name}:")]
                note.append(await self._note(request, outcome))
            except ModelError as error:
                return outcome.followed_by(aside(f"The skill {self._skill.name} could add nothing. {error}"))
        return outcome.followed_by(*note, *map(aside, self._remarks))

    async def _note(self, request: Request, outcome: Outcome) -> str:
        services = request.services
        status = await services.model.status()
        if status.problem:
            raise ModelError(status.problem)
        names_documents = any(source.kind == "library" for source in outcome.answer.sources)
        if (outcome.private or names_documents) and not status.local:
            raise ModelError(f"This is private, and your model is elsewhere ({status.server}).")
        result = shorten(uncited(outcome.answer.text), _RESULT_CHARS)
        asked = shorten(self._asked, _RESULT_CHARS // 4)
        task = fill("skill_note", asked=as_material(asked), result=as_material(result)) + self._guidance.take()
        request.emit(Status(text="Writing…", stage="thinking"))
        written = await services.model.write(
            Prompt(persona(services), (), task), purpose="skill", reply_tokens=services.parameters.answer_max_tokens
        )
        # What was asked for is no proof that it happened, so only the result can bear a sentence out.
        given = Given(text=asked, today=(await services.now()).date())
        checked = await asyncio.to_thread(review, tidied(written), {1: result}, given)
        if not (note := checked.render({})):
            raise ModelError("The model wrote nothing but a link that it made up.")
        return note
