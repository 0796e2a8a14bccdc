"""What the owner reads of their watches."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from core.markup import aside, escape
from core.messages import Answer, Source
from core.text import counted, shorten
from memory.schema.watches import WatchRow
from memory.watches import Watch
from nodes.timing.wording import short_time
from tools.watching.sighting import Item, Sighting
from tools.watching.wanted import wanted_in
from tools.web import is_web_url

ITEMS_SHOWN = 8
WATCHES_SHOWN = 100

_AWAITED = {"feeds": "new items", "github": "new releases", "packages": "new releases", "cves": "new vulnerabilities"}
_UNITS = (("week", 604_800), ("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


def awaited(watch: Watch | WatchRow) -> str:
    if watch.target != "page":
        return _AWAITED[watch.target]
    wanted = wanted_in(watch.look_for)
    named = {"content": "changes", "price": "a change of price", "stock": "a restock", "words": f"the words {wanted}"}
    return named.get(wanted.kind, f"a {wanted}")


def every(pace: timedelta) -> str:
    seconds = round(pace.total_seconds())
    unit, size = next((unit, size) for unit, size in _UNITS if seconds % size == 0)
    return f"every {unit if seconds == size else counted(seconds // size, unit)}"


def name_of(row: WatchRow) -> str:
    return shorten(row.title or row.scope, 100)


def news(row: WatchRow, sighting: Sighting) -> Answer:
    return report(sighting, sighting.headline, f"Watch {row.number}. /unwatch {row.number} stops it.")


def report(sighting: Sighting, sentence: str, remark: str) -> Answer:
    """A burst is cut to its first few items."""
    sources: dict[str, Source] = {}

    def cited(item: Item, title: str) -> str:
        if not is_web_url(item.url):
            return escape(item.text)
        source = sources.setdefault(item.url, Source(n=len(sources) + 1, url=item.url, title=title, quotes=[]))
        return f"{escape(item.text)} [{source.n}]"

    items = sighting.items[:ITEMS_SHOWN]
    own_link = "" if any(item.url for item in items) else sighting.url
    opening = f"**{escape(shorten(sighting.title, 100))}**: {cited(Item(sentence, own_link), sighting.title)}"
    lines = [f"- {cited(item, shorten(item.text, 100))}" for item in items]
    if more := len(sighting.items) - len(items):
        lines.append(f"- and {cited(Item(f'{more:,} more', sighting.url), sighting.title)}")
    text = "\n\n".join(filter(None, (opening, "\n".join(lines), aside(remark))))
    return Answer(text=text, sources=list(sources.values()))


def listing(rows: Sequence[WatchRow], usual: timedelta, now: datetime) -> str:
    """Past the limit, the failing ones are the last to be left out."""
    if not rows:
        return (
            "I am watching nothing. Give /watch a web address, a GitHub owner/name, a package such as npm:react, "
            "a lock file or an OPML file."
        )
    shown = sorted(sorted(rows, key=lambda row: not row.failures)[:WATCHES_SHOWN], key=lambda row: row.number)
    lines = [f"- **{row.number}.** {escape(_entry(row, usual, now))}" for row in shown]
    if more := len(rows) - len(shown):
        lines.append(f"- and {more:,} more. `/watch list WORDS` finds one.")
    return "\n".join(lines) + "\n\n" + aside("/unwatch NUMBER stops one, and /watch check checks them now.")


def _entry(row: WatchRow, usual: timedelta, now: datetime) -> str:
    scope = shorten(row.scope, 200)
    what = scope if row.target not in ("page", "feeds") or not row.title else f"{name_of(row)} ({scope})"
    pace = every(timedelta(seconds=row.seconds) if row.seconds else usual)
    standing = f"Last seen {short_time(row.checked, now)}: {row.summary}" if row.checked else "Not seen yet."
    if row.failures:
        times = "The last check" if row.failures == 1 else f"The last {row.failures} checks"
        standing = f"{times} failed: {row.error} {standing}"
    return f"{what}, for {awaited(row)}, {pace}. {standing}"


def failure_notice(rows: Sequence[WatchRow]) -> Answer:
    lines = [f"- Watch {row.number}, {escape(name_of(row))}: {escape(row.error)}" for row in rows[:ITEMS_SHOWN]]
    if more := len(rows) - len(lines):
        lines.append(f"- and {more:,} more")
    opening = f"I keep failing to check {counted(len(rows), 'watch', 'watches')}, so I may be missing a change."
    closing = aside("I'll keep trying, without saying this again. /watch shows how things stand.")
    return Answer(text="\n\n".join((opening, "\n".join(lines), closing)))
