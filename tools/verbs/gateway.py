"""Validate, route, guard, approve, run, audit. No argument can skip a step."""

import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from core.approval import Approver
from core.cancelling import unbroken
from core.errors import DeniedError, InputError, PennyError, RefusedError, TooLargeError
from core.records import current_run
from core.settings import Settings, explain
from core.text import shorten
from memory.audit import Audit
from memory.schema.audit import AuditRow
from tools.verbs.action import Action, Caller, Outcome, Route

A = TypeVar("A", bound=BaseModel)

_AUDITED_CHARS = 2000
_REFUSED = "You said no, so I did not do it."
_UNANSWERED = "That needs your approval, and none came, so I did not do it. Ask from a chat, where you can answer."


class Gateway:
    def __init__(self, settings: Settings, audit: Audit, approver: Approver) -> None:
        self._redact = settings.redact
        self._audit = audit
        self._approver = approver

    async def call(
        self, verb: str, schema: type[A], given: Mapping[str, object], caller: Caller, route: Callable[[A], Route]
    ) -> Outcome:
        """A run calls a verb once. One that is resumed gets what was recorded."""
        run_id = current_run.get()
        if run_id and (before := await self._audit.last_of(run_id, verb)) and (outcome := _recorded(before)):
            return outcome
        call = AuditRow(run_id=run_id, verb=verb, route="", chooser=caller.chooser, action="", error="")
        call.approved, call.ending, call.seconds = False, "interrupted", 0
        started = time.monotonic()
        try:
            chosen = route(validated(schema, given))
            call.route = chosen.name
            action = await chosen.prepare()
            call.action = shorten(self._redact(action.text), _AUDITED_CHARS)
            if caller.must_ask(action):
                await self._approve(call, action)
            await self._audit.save(call)
            outcome = await action.run()
            call.ending = "success"
            call.result = None if action.effect == "reads" else outcome.model_dump(mode="json")
            return outcome
        except Exception as error:
            if not isinstance(error, DeniedError):
                call.ending = "blocked" if isinstance(error, RefusedError) else "failure"
                call.error = self._redact(str(error)) if isinstance(error, PennyError) else type(error).__name__
            raise
        finally:
            call.seconds = round(time.monotonic() - started, 3)
            await unbroken(self._audit.save(call))

    async def _approve(self, call: AuditRow, action: Action) -> None:
        if not (answer := await self._approver.consult(action.text)):
            call.ending = "unanswered" if answer is None else "refused"
            raise DeniedError(_UNANSWERED if answer is None else _REFUSED)
        call.approved = True


def _recorded(call: AuditRow) -> Outcome | None:
    if call.ending == "interrupted" and call.approved:
        raise PennyError(
            f"I was stopped in the middle of this, and can't tell whether it happened. Check, and ask again if not: "
            f"{shorten(call.action, 300)}"
        )
    return Outcome.model_validate(call.result) if call.result else None


def validated(schema: type[A], given: Mapping[str, object]) -> A:
    try:
        return schema.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        where = shorten(".".join(map(str, problem["loc"])), 60)
        why = "there is no such argument" if problem["type"] == "extra_forbidden" else explain(problem["msg"])
        kind = TooLargeError if problem["type"].endswith("too_long") else InputError
        raise kind(f"{where}: {why}.".removeprefix(": ")) from None
