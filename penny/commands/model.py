"""`/model`: which model answers, and fetching the built-in one."""

from core.errors import InputError
from core.markup import escape
from core.messages import Status
from core.models import ModelStatus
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
    offer = describe_offer(status)
    return escape(
        f"Model: {describe(status)}" + (f"\n\n/model download fetches {offer} from Hugging Face." if offer else "")
    )


def _progress(done: int, size: int) -> Status:
    return Status(text=f"Downloading the model: {done / 1e6:,.0f} of {size / 1e6:,.0f} MB ({done / max(size, 1):.0%})")


MODEL = Command("model", "[download]", "Show which model answers, or fetch the built-in one.", _run)
