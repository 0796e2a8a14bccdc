"""The prompts, one Markdown file each."""

from functools import cache
from importlib.resources import files


@cache
def _template(name: str) -> str:
    return files(__name__).joinpath(f"{name}.md").read_text(encoding="utf-8").strip()


def fill(prompt: str, /, **values: object) -> str:
    return _template(prompt).format(**values)
