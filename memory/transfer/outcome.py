"""How an import went, for the owner to read."""

from pydantic import BaseModel

from memory.transfer.found import LeftOut, Problem

MAX_PROBLEMS = 20

_PLURALS = {"knowledge": "page summaries", "succession": "links between facts", "domain": "site rules"}
_PLURALS |= {"journal": "journal entries", "watch": "watches"}
_SINGULARS = {"knowledge": "page summary", "succession": "link between facts", "domain": "site rule"}
_SINGULARS |= {"journal": "journal entry"}


class Imported(BaseModel):
    format: str = ""
    added: int = 0
    """Entries of every kind. `added_by_kind` tells them apart."""
    already_there: int = 0
    problems: list[str] = []
    """The first few. `problem_count` counts them all."""
    problem_count: int = 0
    added_by_kind: dict[str, int] = {}
    left_out: dict[str, int] = {}
    notes: list[str] = []

    def count(self, kind: str, *, new: bool) -> None:
        if new:
            self.added += 1
            self.added_by_kind[kind] = self.added_by_kind.get(kind, 0) + 1
        else:
            self.already_there += 1

    def note(self, found: Problem | LeftOut) -> None:
        if isinstance(found, LeftOut):
            self.left_out[found.what] = self.left_out.get(found.what, 0) + found.count
            return
        self.problem_count += 1
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(f"{found.place[:1].upper()}{found.place[1:]}: {found.reason}.")

    @property
    def report(self) -> str:
        there = f" Already there: {self.already_there:,}." if self.already_there else ""
        summary = f"Imported {counted(self.added_by_kind) or 'nothing new'} from {self.format}.{there}"
        return "\n".join([summary, *self.remarks])

    @property
    def remarks(self) -> list[str]:
        lines = list(self.notes)
        if self.left_out:
            lines.append(f"Left out: {', '.join(f'{what} ({count:,})' for what, count in self.left_out.items())}.")
        if self.problems:
            lines.append(f"{counted({'problem': self.problem_count})}. Mend the file and import it again:")
            lines += [f"  {problem}" for problem in self.problems]
        if unlisted := self.problem_count - len(self.problems):
            lines.append(f"  … and {unlisted:,} more.")
        return lines


def counted(kinds: dict[str, int]) -> str:
    return ", ".join(
        f"{count:,} {_SINGULARS.get(kind, kind) if count == 1 else _PLURALS.get(kind, f'{kind}s')}"
        for kind, count in kinds.items()
    )
