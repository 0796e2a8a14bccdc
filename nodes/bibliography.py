"""One numbering of the sources, for a reply that is put together from several checked answers."""

import re

from core.messages import Answer, Source

_CODE_OR_CITATION = re.compile(r"(`+).+?\1|(?<!\\)\[(\d{1,2})\]", re.DOTALL)


class Bibliography:
    """Numbers pages in the order in which the report first cites them."""

    def __init__(self) -> None:
        self.sources: dict[str, Source] = {}

    def cite(self, source: Source) -> int:
        known = self.sources.get(source.url) or source.model_copy(update={"n": len(self.sources) + 1})
        quotes = list(dict.fromkeys(known.quotes + source.quotes))
        self.sources[source.url] = known.model_copy(update={"quotes": quotes})
        return known.n

    def renumbered(self, answer: Answer) -> str:
        numbers = {str(source.n): f"[{self.cite(source)}]" for source in answer.sources}
        return _CODE_OR_CITATION.sub(lambda found: numbers.get(found[2], found[0]), answer.text)

    def remarks(self) -> list[str]:
        snippets = [str(source.n) for source in self.sources.values() if source.kind == "snippet"]
        return [f"I saw only the search snippet of source {' and '.join(snippets)}."] if snippets else []
