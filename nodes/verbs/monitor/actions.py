"""What the verb does, once it is allowed to."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from core.errors import FetchError, PennyError, RefusedError, StorageError
from core.markup import escape
from core.messages import Answer
from core.text import counted
from memory.schema.watches import WatchRow
from memory.watches import Watch
from nodes.services import Services
from nodes.verbs.monitor import wording
from nodes.verbs.monitor.checking import check, kept, look, pace
from nodes.verbs.monitor.rounds import check_all
from nodes.verbs.monitor.subjects import package_named
from nodes.verbs.verb import Request
from tools.threads import detached
from tools.verbs import Outcome
from tools.watching.opml import subscriptions_in
from tools.watching.packages import DepsDev
from tools.watching.saved import text_of
from tools.watching.sighting import Sighting
from tools.web import normalise


async def add(request: Request, watch: Watch) -> Outcome:
    """A watch is set only if its first check works, so that none stands on a typing error."""
    services, watches = request.services, request.services.memory.watches
    if watch.target == "packages" and watch.scope.startswith(":"):
        system = await DepsDev(services.web, services.settings.deps_dev_api_url).system_of(watch.scope[1:])
        watch = replace(watch, scope=package_named(system + watch.scope))
    if not (row := await watches.find(watch)):
        sighting = await _first_look(services, watch)
        if sighting.feed:
            watch = replace(watch, target="feeds", scope=normalise(sighting.feed))
        if not (row := await watches.find(watch)):
            [row] = await watches.add([watch], request.message_id, kept(sighting))
            remark = f"I'm watching it {_terms(services, row)}, as watch {row.number}. /unwatch {row.number} stops it."
            if services.is_trial:
                remark = f"This is a test, so watch {row.number} is checked only on /watch check."
            return _reported(row, sighting, sighting.summary, remark, added=True)
    if watch.seconds:
        await watches.set_pace(row, watch.seconds)
        row.seconds = watch.seconds
    return await check_one(services, row)


async def _first_look(services: Services, watch: Watch) -> Sighting:
    try:
        return await look(services, watch, None)
    except (RefusedError, StorageError):
        raise
    except PennyError as error:
        error.args = (f"I set no watch, because the first check failed. {error}",)
        raise


async def check_one(services: Services, row: WatchRow) -> Outcome:
    if isinstance(result := await check(services, row, announce=False), PennyError):
        kind = RefusedError if isinstance(result, RefusedError) else FetchError
        raise kind(f"I couldn't check watch {row.number}, so I can't say whether it has changed. {result}")
    sentence = result.headline or "No change. " * bool(row.checked) + result.summary
    return _reported(row, result, sentence, f"This is watch {row.number}, {_terms(services, row)}.", added=False)


async def check_many(services: Services, rows: list[WatchRow]) -> Outcome:
    """Each change goes out as its own message, as it would have later."""
    results = await check_all(services, rows)
    changed = sum(isinstance(result, Sighting) and bool(result.headline) for result in results.values())
    failed = sum(isinstance(result, PennyError) for result in results.values())
    tally = {"changed": changed, "failed": failed, "unchanged": len(results) - changed - failed}
    counts = ", ".join(f"{count:,} {name}" for name, count in tally.items() if count)
    left = f" I didn't get to {len(rows) - len(results):,} more." * (len(results) < len(rows))
    ids = {row.id for row in rows}
    now = await show(services, [row for row in await services.memory.watches.all() if row.id in ids])
    text = f"I checked {counted(len(results), 'watch', 'watches')}: {counts}.{left}\n\n{now.answer.text}"
    return Outcome(answer=Answer(text=text), data=now.data | tally)


async def import_feeds(request: Request, path: Path, seconds: float | None) -> Outcome:
    watches = request.services.memory.watches
    found = await detached(lambda: subscriptions_in(text_of(path), path.name))
    known = {row.scope for row in await watches.all() if row.target == "feeds"}
    new = [Watch("feeds", url, "", seconds, title) for url, title in found.titles.items() if url not in known]
    rows = await watches.add(new, request.message_id)
    had = len(found.titles) - len(new)
    later = "I'll read them in the next few minutes, and tell you only of items that come after that."
    if request.services.is_trial:
        later = "This is a test, so they are read only on /watch check."
    sentences = (
        f"I added {counted(len(new), 'feed')} from {escape(path.name)}.",
        had and f"I was already watching {had:,}.",
        found.unusable and f"I left out {found.unusable:,} with no web address.",
        found.damaged and "The file is damaged, so some may be missing.",
        new and later,
    )
    text = " ".join(sentence for sentence in sentences if isinstance(sentence, str))
    data = {"added": len(new), "known": had, "unusable": found.unusable, "watches": list(map(_described, rows))}
    return Outcome(answer=Answer(text=text), data=data)


async def show(services: Services, rows: list[WatchRow]) -> Outcome:
    text = wording.listing(rows, timedelta(seconds=services.parameters.watch_interval), await services.now())
    return Outcome(answer=Answer(text=text), data={"watches": list(map(_described, rows))})


async def remove(services: Services, rows: list[WatchRow]) -> Outcome:
    await services.memory.watches.remove([row.id for row in rows])
    what = escape(wording.name_of(rows[0])) if len(rows) == 1 else f"{len(rows):,} things"
    return Outcome(answer=Answer(text=f"I stopped watching {what}."), data={"removed": [row.number for row in rows]})


def _terms(services: Services, row: WatchRow) -> str:
    return f"for {wording.awaited(row)}, {wording.every(pace(services, row))}"


def _reported(row: WatchRow, sighting: Sighting, sentence: str, remark: str, *, added: bool) -> Outcome:
    data = {"number": row.number, "target": row.target, "scope": row.scope, "look_for": row.look_for}
    found = {"added": added, "changed": bool(sighting.headline), "summary": sighting.summary, **sighting.facts}
    return Outcome(answer=wording.report(sighting, sentence, remark), data=data | found)


def _described(row: WatchRow) -> dict[str, Any]:
    names = ("number", "target", "scope", "look_for", "seconds", "title", "summary", "failures", "error")
    return {name: getattr(row, name) for name in names} | {"checked": row.checked and row.checked.isoformat()}
