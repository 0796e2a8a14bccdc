"""Whose words may reach an agent: the people in CODEOWNERS, and the team itself."""

import re
from dataclasses import dataclass

from team.marks import is_marked
from tools.github import Identity, Project
from tools.github.shapes import Post

PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
"""GitHub reads the first of these that exists, and no other."""

_WORD = re.compile(r"(?:\\.|\S)+")
_USER = re.compile(r"@([a-z0-9][\w-]*)", re.ASCII | re.IGNORECASE)


def owners_in(codeowners: str) -> frozenset[str]:
    """The `@user` names, in lower case. A team or an email address does not say which login is meant."""
    owners = set()
    for line in codeowners.split("\n"):
        for position, word in enumerate(_WORD.findall(line)):
            if word.startswith("#"):
                break
            if position and (user := _USER.fullmatch(word)):  # The first word is a path.
                owners.add(user[1].lower())
    return frozenset(owners)


async def owners_of(project: Project, branch: str) -> frozenset[str]:
    for place in PLACES:
        if (text := await project.file(place, branch)) is not None:
            return owners_in(text)
    return frozenset()


@dataclass(frozen=True)
class Trust:
    owners: frozenset[str]
    us: Identity

    def is_ours(self, post: Post) -> bool:
        """An App is only ever `slug[bot]`: anybody can register the bare `slug` as a user."""
        return post.author.lower() == self.us.login.lower() and (not self.us.shared or is_marked(post.body or ""))

    def admits(self, post: Post) -> bool:
        """With no owners nobody is trusted, not even the team."""
        return bool(self.owners) and (post.author.lower() in self.owners or self.is_ours(post))
