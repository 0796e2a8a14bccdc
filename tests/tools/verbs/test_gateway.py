import asyncio

import pytest

from core.errors import DeniedError, PennyError, RefusedError
from core.messages import Answer
from core.records import current_run
from nodes.verbs.verb import Arguments
from tools.verbs import Action, Caller, Gateway, Outcome, Route


def action(effect, *reaches, run=None):
    return Action("Ring the bell", effect, run, reaches)


@pytest.mark.parametrize(
    ("caller", "planned", "asks"),
    [
        (Caller(), action("changes", "notes.md"), False),
        (Caller(), action("acts"), True),
        (Caller(exposed=True), action("changes", "notes.md"), True),
        (Caller("model", "do it"), action("acts"), True),
        (Caller("model", "note that down"), action("changes"), False),
        (Caller("model", "mind example.com/kettle."), action("changes", "https://example.com/kettle"), False),
        (Caller("model", 'keep "~/My Notes"'), action("changes", "~/My Notes/"), False),
        (Caller("model", "mind https://example.com/kettle"), action("changes", "https://example.com"), True),
        (Caller("model", "mind https://example.com"), action("changes", "https://example.com/?q=me"), True),
        (Caller("model", "mind bad-example.com"), action("changes", "https://example.com"), True),
        (Caller("model", "keep ~/lease.pdf"), action("changes", "~"), True),
        (Caller("model", "keep ~/lease.pdf"), action("changes", "/"), True),
        (Caller("model", "note that down", exposed=True), action("changes"), True),
        (Caller("model", "see https://a.example", exposed=True), action("reads", "https://a.example"), True),
        (Caller("model", "find that", exposed=True), action("reads"), False),
    ],
)
def test_when_the_owner_is_asked(caller, planned, asks):
    assert caller.must_ask(planned) is asks


class Bell:
    def __init__(self, penny):
        self.gateway = Gateway(penny.services.settings, penny.memory.audit, penny.services.approver)
        self.rung, self.trouble, self.ringing = 0, None, asyncio.Event()

    async def ring(self):
        self.rung += 1
        self.ringing.set()
        if self.trouble == "hang":
            await asyncio.Event().wait()
        if self.trouble:
            raise self.trouble
        return Outcome(answer=Answer(text="Rung."))

    async def call(self, run_id, **given):
        async def prepare():
            if isinstance(self.trouble, RefusedError):
                raise self.trouble
            return action("acts", run=self.ring)

        current_run.set(run_id)
        return await self.gateway.call("dispatch", Arguments, given, Caller(), lambda _: Route("bell", prepare))


async def test_the_audit_log_tells_every_ending_apart(modelless):
    bell = Bell(modelless)

    with pytest.raises(DeniedError, match="none came"):
        await bell.call("a")
    with modelless.answering(False), pytest.raises(DeniedError, match="You said no"):
        await bell.call("b")
    with modelless.answering(True) as shown:
        with pytest.raises(PennyError, match="approved: there is no such argument"):
            await bell.call("c", approved=True)
        await bell.call("d")
        for run_id, bell.trouble in (("e", PennyError("It broke.")), ("f", RefusedError("Not that one."))):
            with pytest.raises(PennyError):
                await bell.call(run_id)

    endings = [(call["ending"], call["approved"]) for call in await modelless.audit()]
    assert endings == [
        ("unanswered", False), ("refused", False), ("failure", False), ("success", True), ("failure", True),
        ("blocked", False),
    ]  # fmt: skip
    assert shown == ["Ring the bell"] * 2 and bell.rung == 2
    [refused] = (await modelless.api.get("/api/audit", params={"ending": "refused"})).json()["calls"]
    assert refused["action"] == "Ring the bell"


async def test_a_resumed_run_never_acts_twice(modelless):
    bell = Bell(modelless)

    with modelless.answering(True):
        assert await bell.call("a") == await bell.call("a")
        assert bell.rung == 1

        bell.trouble, bell.ringing = "hang", asyncio.Event()
        stopped = asyncio.create_task(bell.call("b"))
        await bell.ringing.wait()
        stopped.cancel()
        await asyncio.wait([stopped])
        with pytest.raises(PennyError, match="can't tell whether it happened"):
            await bell.call("b")
        assert bell.rung == 2
