"""Server-sent events."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from fastapi.responses import StreamingResponse

from core.errors import PennyError, unforeseen
from core.messages import Done, Event, Failed, Status
from memory.indexes import Progress


def streamed(events: AsyncIterator[Event]) -> StreamingResponse:
    async def lines() -> AsyncIterator[str]:
        async for event in events:
            yield f"event: {event.type}\ndata: {event.model_dump_json(ensure_ascii=True)}\n\n"

    return StreamingResponse(lines(), media_type="text/event-stream", headers={"Cache-Control": "no-store"})


def job(work: Callable[[Progress], Awaitable[str]]) -> StreamingResponse:
    """A long piece of work, as its progress and then its report. It stops if the client hangs up."""
    events: asyncio.Queue[Event | None] = asyncio.Queue()

    async def run() -> None:
        try:
            events.put_nowait(Done(text=await work(lambda text: events.put_nowait(Status(text=text)))))
        except PennyError as error:
            events.put_nowait(Failed(text=str(error)))
        except Exception as error:
            events.put_nowait(Failed(text=unforeseen(error)))
            raise
        finally:
            events.put_nowait(None)

    async def follow() -> AsyncIterator[Event]:
        task = asyncio.create_task(run())
        try:
            while event := await events.get():
                yield event
            await task
        finally:
            task.cancel()

    return streamed(follow())
