"""`/ingest` and `/library`."""

import re

from core.errors import InputError
from core.markup import escape
from core.text import counted, fold, shorten
from memory.inbox import Result
from memory.library import Shelved
from penny.commands.call import Call, Command

_LISTED = 30
_LABELLED = re.compile(r"(.+?)(?: #([^\W\d][\w-]*))?", re.DOTALL)
_REMOVING = re.compile(r"(?:remove|delete|rm)\b\s*(.*)", re.IGNORECASE | re.DOTALL)


async def _ingest(call: Call) -> Result:
    if not (given := _LABELLED.fullmatch(call.text)):
        raise InputError("Name a file, a folder or an address: /ingest ~/Documents/lease.pdf, or /ingest bookmarks")
    return await call.perform("ingest", source=given[1], project=given[2])


async def _library(call: Call) -> str:
    shelved = await call.services.memory.library.listed()
    if not shelved:
        return "My library is empty. /ingest adds a file, a folder, a page or your bookmarks."
    if removing := _REMOVING.fullmatch(call.text):
        return await _remove(call, shelved, removing[1])
    return _listing(_matching(shelved, "" if call.text.lower() == "list" else call.text))


async def _remove(call: Call, shelved: list[Shelved], words: str) -> str:
    if not words:
        raise InputError("Say which, by its number or its title: /library remove 3")
    if (number := words.removeprefix("#")).isdecimal():
        if not (found := [each for each in shelved if str(each.document.id) == number]):
            raise InputError(f"No document has the number {shorten(number, 20)}. /library lists them.")
    else:
        found = [each for each in shelved if fold(each.document.title) == fold(words)] or _matching(shelved, words)
    if len(found) > 1:
        return f"Several match, so I removed none. Give the number of one.\n\n{_listing(found)}"
    await call.services.memory.library.remove(found[0].document.source)
    call.services.indexes.nudge()
    return f"Removed “{escape(found[0].document.title)}” from my library. The original is untouched."


def _matching(shelved: list[Shelved], words: str) -> list[Shelved]:
    found = [each for each in shelved if fold(words) in fold(_described(each) + each.document.source)]
    if not found:
        raise InputError(f"Nothing in my library is called “{shorten(words, 80)}”. /library lists it all.")
    return found


def _listing(shelved: list[Shelved]) -> str:
    lines = [
        f"- **{each.document.id}.** {escape(_described(each))}: "
        f"{counted(each.passages, 'bookmark' if each.document.kind == 'bookmarks' else 'passage')}"
        for each in shelved[:_LISTED]
    ]
    more = f"\n\nAnd {len(shelved) - _LISTED:,} more. `/library WORDS` finds one." * (len(shelved) > _LISTED)
    return "\n".join(lines) + more


def _described(shelved: Shelved) -> str:
    return shelved.document.title + (f" #{shelved.document.project}" if shelved.document.project else "")


LIBRARY = (
    Command("ingest", "SOURCE [#project]", "Keep a file, a folder, a page or `bookmarks` to answer from.", _ingest),
    Command("library", "[WORDS | remove NUMBER]", "List the documents that she keeps, or remove one.", _library),
)
