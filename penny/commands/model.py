"""`/model`: which model each role has, and fetching the built-in one."""

import asyncio

from core.errors import InputError
from core.markup import escape
from core.messages import Status
from core.models import ModelStatus
from core.models.roles import BACKGROUND_ROLES
from nodes.council.members import roster
from nodes.services import Services
from penny.commands.call import Call, Command


def describe(status: ModelStatus) -> str:
    if status.problem:
        return f"none, so she answers by quoting her sources. {status.problem}"
    return f"{status.name} on {status.server}, with a window of {status.window:,} tokens"


def describe_offer(status: ModelStatus) -> str | None:
    offer = status.offer
    return f"{offer.name} ({offer.size / 1e9:.1f} GB, {offer.licence})" if offer else None


async def _run(call: Call) -> str:
    model = call.services.model
    if call.text.lower() == "download":
        if not (await model.status()).offer:
            raise InputError(
                "There is nothing to download: the built-in model serves only when no other is set or found."
            )
        await model.download(lambda done, size: call.emit(_progress(done, size)))
    elif call.text:
        raise InputError("Write /model or /model download. To choose a model, set LLM_MODEL in .env.")
    status = await model.status()
    sections = [escape(f"Model: {describe(status)}{_leaving(status)}"), *await _roles(call.services, status)]
    if offer := describe_offer(status):
        sections.append(escape(f"/model download fetches {offer} from Hugging Face."))
    return "\n\n".join(sections)


async def _roles(services: Services, chat: ModelStatus) -> list[str]:
    council = await asyncio.to_thread(roster, services.owners_home)
    doors = {role.title(): services.model.for_role(role) for role in BACKGROUND_ROLES}
    doors |= {each.title: services.model.for_role(each.name, each.model, each.url) for each in council.members}
    statuses = await asyncio.gather(*(door.status() for door in doors.values()))
    skipped = [escape(f"Skipped: {problem}") for problem in council.problems]
    if all(status == chat for status in statuses):
        return ["It serves chat, history, thinking and the council."] * bool(chat.name) + skipped
    roles = zip(doors, statuses, strict=True)
    return ["\n".join(f"- {escape(f'{role}: {_placed(status, chat)}')}" for role, status in roles), *skipped]


def _placed(status: ModelStatus, chat: ModelStatus) -> str:
    if status == chat:
        return "the same as chat"
    if status.problem:
        return f"none. {status.problem}"
    return describe(status) + _leaving(status)


def _leaving(status: ModelStatus) -> str:
    return "" if status.local or status.problem else ". Its prompts leave this machine"


def _progress(done: int, size: int) -> Status:
    return Status(text=f"Downloading the model: {done / 1e6:,.0f} of {size / 1e6:,.0f} MB ({done / max(size, 1):.0%})")


MODEL = Command("model", "[download]", "Show the model of each role, or fetch the built-in one.", _run)
