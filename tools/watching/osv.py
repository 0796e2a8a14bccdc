"""Known vulnerabilities in a lock file's packages, from OSV."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from core.errors import FetchError, InputError
from core.settings import OFF
from core.text import counted
from tools.plain import plain_line
from tools.threads import detached
from tools.watching.lockfiles import Package, packages_in
from tools.watching.saved import text_of
from tools.watching.sighting import Item, Sighting, State, reply_of, unreadable
from tools.web import ServiceError, Web

BATCH = 1000
MAX_PAGES = 20
MAX_DETAILS = 300
"""Advisories that one check reads. The rest are named by their ids."""

_AT_ONCE = 8
_NAMES = ("OSV", "OSV_API_URL")
_SEVERITIES = ("critical", "high", "moderate", "low", "")


class _Named(BaseModel):
    id: str


class _Result(BaseModel, extra="forbid"):
    """Anything else in it, such as an error, must not pass for a clean package."""

    vulns: list[_Named] = []
    next_page_token: str = ""


class _Batch(BaseModel):
    results: list[_Result]


class _Advisory(_Named):
    aliases: list[str] = []
    summary: str = ""
    withdrawn: str = ""
    severity: str = ""


@dataclass(frozen=True)
class Osv:
    web: Web
    url: str

    async def look(self, path: Path, kind: str, before: State | None) -> Sighting:
        if self.url == OFF:
            raise InputError("Watching for vulnerabilities is turned off. To turn it on, unset OSV_API_URL.")
        packages, loose = await detached(lambda: packages_in(text_of(path), kind))
        try:
            hits = await self._hits(packages)
            ids = sorted({each for found in hits.values() for each in found})
            read = await self._advisories(ids, before["advisories"] if before else {})
        except ValidationError:
            raise unreadable(*_NAMES) from None
        except ServiceError as error:
            raise FetchError(f"I couldn't ask OSV: {error}") from None

        flaws = [
            (package, advisory, {f"{package.name} {name}" for name in names})
            for package, found in hits.items()
            for advisory, names in _merged(read.get(each) or _Advisory(id=each) for each in found)
        ]
        flaws.sort(key=lambda flaw: _SEVERITIES.index(flaw[1].severity))
        told = set(before["told"] if before else ())
        fresh = [_item(package, advisory) for package, advisory, marks in flaws if told.isdisjoint(marks)]
        total = counted(len(flaws), "known vulnerability", "known vulnerabilities") if flaws else ""
        unchecked = f" I can't check {counted(loose, 'other')} with no exact version." if loose else ""
        return Sighting(
            f"{path.parent.name}/{path.name}",
            f"{total or 'No known vulnerabilities'} in {counted(len(packages), 'package')}.{unchecked}",
            {
                "told": sorted(mark for _, _, marks in flaws for mark in marks),
                "advisories": {name: advisory.model_dump() for name, advisory in read.items()},
            },
            headline=f"{counted(len(fresh), 'new vulnerability', 'new vulnerabilities')}." if before and fresh else "",
            items=fresh,
            facts={
                "packages": len(packages),
                "vulnerabilities": [{"id": flaw.id, **package._asdict()} for package, flaw, _ in flaws],
            },
        )

    async def _hits(self, packages: list[Package]) -> dict[Package, list[str]]:
        """Each package's answer is paged by itself."""
        hits: dict[Package, list[str]] = {package: [] for package in packages}
        pending = dict.fromkeys(packages, "")
        for _ in range(MAX_PAGES):
            asked, pending = list(pending.items()), {}
            for start in range(0, len(asked), BATCH):
                batch = asked[start : start + BATCH]
                for (package, _token), result in zip(batch, await self._batch(batch), strict=True):
                    hits[package] += (vuln.id for vuln in result.vulns)
                    if result.next_page_token:
                        pending[package] = result.next_page_token
            if not pending:
                return hits
        raise FetchError(f"OSV's answer went on for more than {MAX_PAGES} pages. Try again later.")

    async def _batch(self, batch: list[tuple[Package, str]]) -> list[_Result]:
        queries = [
            {"package": {"name": each.name, "ecosystem": each.ecosystem}, "version": each.version}
            | ({"page_token": token} if token else {})
            for each, token in batch
        ]
        sent = f"the names and versions of {counted(len(batch), 'package')}"
        fetched = await self.web.ask(
            f"{self.url}/v1/querybatch", {}, purpose="watch", sent=sent, method="POST", json={"queries": queries}
        )
        results = _Batch.model_validate(reply_of(*_NAMES, fetched)).results
        if len(results) != len(batch):
            raise unreadable(*_NAMES)
        return results

    async def _advisories(self, ids: list[str], kept: dict[str, Any]) -> dict[str, _Advisory]:
        read = {name: _Advisory(**kept[name]) for name in ids if name in kept}
        missing = [name for name in ids if name not in kept][:MAX_DETAILS]
        for start in range(0, len(missing), _AT_ONCE):
            names = missing[start : start + _AT_ONCE]
            read |= zip(names, await asyncio.gather(*map(self._advisory, names)), strict=True)
        return read

    async def _advisory(self, name: str) -> _Advisory:
        fetched = await self.web.ask(f"{self.url}/v1/vulns/{quote(name, safe='')}", {}, purpose="watch", sent=name)
        if fetched.status == 404:
            return _Advisory(id=name)
        reply = reply_of(*_NAMES, fetched)
        extra = reply.get("database_specific")
        severity = str(extra.get("severity")).lower() if isinstance(extra, dict) else ""
        return _Advisory(
            id=name,
            aliases=reply.get("aliases") or [],
            summary=plain_line(reply.get("summary") or reply.get("details"), 160),
            withdrawn=reply.get("withdrawn") or "",
            severity=severity if severity in _SEVERITIES else "",
        )


def _merged(advisories: Iterable[_Advisory]) -> list[tuple[_Advisory, set[str]]]:
    """One for each flaw, with all the ids that it goes by."""
    flaws: list[tuple[_Advisory, set[str]]] = []
    for advisory in sorted(advisories, key=lambda each: _SEVERITIES.index(each.severity)):
        if not advisory.withdrawn:
            names = {advisory.id, *advisory.aliases}
            if same := next((known for _, known in flaws if known & names), None):
                same |= names
            else:
                flaws.append((advisory, names))
    return flaws


def _item(package: Package, advisory: _Advisory) -> Item:
    cve = next((name for name in advisory.aliases if name.startswith("CVE-")), "")
    names = ", ".join(filter(None, (advisory.id, cve, advisory.severity)))
    text = f"{package.name} {package.version}: {advisory.summary or 'A vulnerability'} ({names})"
    return Item(plain_line(text, 400), f"https://osv.dev/vulnerability/{quote(advisory.id, safe='')}")
