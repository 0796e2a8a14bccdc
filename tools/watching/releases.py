"""A GitHub repository's releases, or its tags where it has none."""

import re
from urllib.parse import quote

from core.text import counted
from tools.github import GitHub, RateLimitedError, Release
from tools.plain import plain_line
from tools.watching.sighting import Item, Sighting, SlowDownError, State

_LISTED = 100
_MOST_REMEMBERED = 2000


async def look(github: GitHub, repo: str, before: State | None) -> Sighting:
    """A pre-release is passed over, and is news once it becomes a release."""
    home = f"https://github.com/{repo}"
    try:
        if releases := await github.releases(repo, _LISTED):
            noun, found = "release", {each.tag: _item(each) for each in releases if not each.prerelease}
        else:
            noun, tags = "tag", sorted(await github.tags(repo, _LISTED), key=_in_order, reverse=True)
            found = {tag: Item(plain_line(tag, 100), f"{home}/releases/tag/{quote(tag)}") for tag in tags}
    except RateLimitedError as error:
        raise SlowDownError(str(error), error.wait.total_seconds()) from None
    seen: list[str] = before["seen"] if before else list(found)
    # Old tags are no news when the last release has been deleted.
    fell_back = before is not None and before["noun"] == "release" and noun == "tag"
    fresh = [item for tag, item in found.items() if tag not in seen and not fell_back]
    latest = next(iter(found), None)
    return Sighting(
        repo,
        f"The latest {noun} is {found[latest].text}." if latest else "It has no release yet.",
        {"seen": [*dict.fromkeys([*found, *seen])][:_MOST_REMEMBERED], "noun": noun},
        f"{home}/releases",
        headline=f"{counted(len(fresh), f'new {noun}')}." if fresh else "",
        items=fresh,
        facts={"version": latest},
    )


def _item(release: Release) -> Item:
    name = release.name or release.tag
    return Item(plain_line(name if release.tag in name else f"{release.tag} ({name})", 200), release.url)


def _in_order(tag: str) -> list[int]:
    return [int(figure) for figure in re.findall(r"\d{1,9}", tag)]
