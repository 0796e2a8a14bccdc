"""What else goes when one entry of her memory is forgotten."""

from core.errors import InputError
from memory.forgetting import Needle, Phrases, Sought
from memory.schema import FactRow, KnowledgeRow, NoteRow, PreferenceRow
from memory.shelves import Learned
from tools.web import normalise, urls_in


class _SummedUp:
    """A page's summary, and whatever names that page. As words, its address would match its whole site."""

    def __init__(self, page: KnowledgeRow) -> None:
        self._summary, self._url = Phrases(page.summary), normalise(page.url)

    def is_in(self, text: str) -> bool:
        return self._summary.is_in(text) or any(normalise(url) == self._url for url in urls_in(text))


def sought_for(row: Learned) -> Sought:
    match row:
        case KnowledgeRow():
            return _SummedUp(row)
        case NoteRow():  # Another agent chose its words, which must not cost the owner their own.
            return Phrases()
        case FactRow():
            return Phrases(row.text, row.quote)
        case PreferenceRow():
            try:
                return Needle(row.topic)
            except InputError:  # "It" and "The Who" have no word that sets them apart.
                return Phrases(row.topic) if " " in row.topic else Phrases()
