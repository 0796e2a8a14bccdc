"""One check of one watch, and what is recorded of it."""

import logging
from datetime import timedelta

from core.errors import PennyError, StorageError, unforeseen
from memory.schema.watches import WatchRow
from memory.watches import Seen, Watch
from nodes.services import Services
from nodes.verbs.monitor.wording import news
from tools.github import github_for
from tools.watching import feeds, lockfiles, pages, releases
from tools.watching.osv import Osv
from tools.watching.packages import DepsDev
from tools.watching.sighting import Sighting, SlowDownError, State
from tools.watching.wanted import wanted_in
from tools.web import TurnedAwayError

log = logging.getLogger(__name__)

_FIRST_PAUSE = timedelta(minutes=10)
_FIRST_PAUSE_IF_UNWELCOME = timedelta(hours=1)
_LONGEST_PAUSE = timedelta(hours=6)
_LONGEST_ASKED_PAUSE = timedelta(days=7)


async def look(services: Services, watch: Watch | WatchRow, before: State | None) -> Sighting:
    web, settings = services.web, services.settings
    match watch.target:
        case "page":
            return await pages.look(web, watch.scope, wanted_in(watch.look_for), before, services.clock.now())
        case "feeds":
            return await feeds.look(web, watch.scope, before)
        case "github":
            return await releases.look(github_for(settings, web, services.clock), watch.scope, before)
        case "packages":
            system, _, name = watch.scope.partition(":")
            return await DepsDev(web, settings.deps_dev_api_url).look(system, name, before)
        case "cves":
            path, kind = services.files.readable(watch.scope), lockfiles.format_of(watch.scope)
            assert kind
            return await Osv(web, settings.osv_api_url).look(path, kind, before)


def kept(sighting: Sighting) -> Seen:
    return Seen(sighting.title, sighting.summary, sighting.state)


async def check(services: Services, row: WatchRow, *, announce: bool) -> Sighting | PennyError:
    """Without `announce`, telling of a change is the caller's task."""
    memory = services.memory
    try:
        sighting = await look(services, row, await memory.watches.state(row))
    except StorageError:
        raise
    except PennyError as error:
        return await _failed(services, row, error)
    except Exception as error:  # A bug costs this check, and not the round.
        log.exception("Watch %s failed", row.id)
        return await _failed(services, row, PennyError(unforeseen(error)))
    if announce and sighting.headline:
        channel = await memory.outbox.destination(services.parameters.notify_channel)
        await memory.watches.saw(row, kept(sighting), news(row, sighting), channel)
        memory.outbox.bell.ring()
        services.indexes.nudge()
    else:
        await memory.watches.saw(row, kept(sighting))
    return sighting


def pace(services: Services, row: WatchRow) -> timedelta:
    return timedelta(seconds=row.seconds or services.parameters.watch_interval)


def pause_after(error: PennyError, failures: int, usual: timedelta) -> timedelta:
    """`failures` are those before this one."""
    first = _FIRST_PAUSE_IF_UNWELCOME if isinstance(error, TurnedAwayError) else min(_FIRST_PAUSE, usual)
    pause: timedelta = min(first * 3 ** min(failures, 10), max(_LONGEST_PAUSE, usual))
    asked = timedelta(seconds=error.wait if isinstance(error, SlowDownError) else 0)
    return max(pause, min(asked, _LONGEST_ASKED_PAUSE))


async def _failed(services: Services, row: WatchRow, error: PennyError) -> PennyError:
    log.warning("Watch %s could not be checked (%s). /watch says why.", row.id, type(error).__name__)
    retry = services.clock.now() + pause_after(error, row.failures, pace(services, row))
    await services.memory.watches.failed(row, services.settings.redact(str(error)), retry)
    return error
