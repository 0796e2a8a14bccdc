"""Makes lookups that are fit to send, from the model's queries or from the owner's own words."""

import re
from dataclasses import dataclass
from datetime import timedelta

from core.text import STOP_WORDS, fold, terms, words
from nodes.planning.dates import period_in, recency_of, spelled, without_dates
from nodes.planning.intent import own_words, refers_back, subject_of
from nodes.planning.scrub import scrub, town_of, without
from nodes.state import Lookup, Period, Situation
from tools.places import find_place

_NEXT_QUESTION = re.compile(
    r"(?<=\?)\s+|[,;]? (?:and|also|plus)(?: also)?,? (?=(?:what|when|where|who|which|why|how)\b)", re.IGNORECASE
)
_LOCAL = re.compile(
    r"\b(?:near (?:me|here|us)|nearby|around (?:here|me)|(?:in|around) town|my (?:area|town|city)|close to me"
    r"|(?:where.{1,12}|find.{1,8}|^)(?:nearest|closest)|what.?s (?:on|happening|playing)(?! the)"
    r"|(?:nearest|closest|local) (?:\w+ )?(?:shop|store|pharmac|chemist|hospital|doctor|dentist|vet|station|bank|atm"
    r"|supermarket|restaurant|cafe|pub|bar\b|cinema|gym|park|library|post|airport|news|event)"
    r"|open (?:now|today|tonight|late)|in der nahe|pres de (?:moi|chez moi)|cerca de mi)"
)
_ELSEWHERE = re.compile(r"\b(?:(?:at|near|to|on) (?:the )?[A-Z]|(?:in|with) (?!town|my|the area|der )\w)")
_WEATHER = re.compile(
    r"\b(?:weather|forecast|wetter|meteo|umbrella|(?:will it|is it|going to|gonna)(?: be| going to)? "
    r"(?:rain\w*|snow\w*|sunny|hot|cold|warm|windy)|how (?:hot|cold|warm|windy) (?:is|will) it|temperature)\b"
)
_WEATHER_FILLER = frozenset(
    terms("""weather forecast wetter meteo umbrella rain snow sunny hot cold warm windy temperature like going gonna
    need take bring look later morning afternoon evening night
    outside current now near here wie ist wird das quelle est la fait il""")
)
_PLACE = re.compile(r"\b(?:in|for|at|near|à|en) ([^\W\d][\w .,'’-]{1,60})")
_MAX_PARTS = 15
_CARRIED_PAGES = 9
_HOME = r"\b(?:i live in|i['’]?m (?:in|from)|i am (?:in|from)|based in) "


def parts_of(text: str) -> list[str]:
    """The separate questions in a message. One that leans on the question before it stays with it."""
    parts: list[str] = []
    for part in _NEXT_QUESTION.split(own_words(text), maxsplit=_MAX_PARTS):
        if parts and (refers_back(part) or len(terms(part)) < 2 or len(terms(parts[-1])) < 2):
            parts[-1] += f" {part}"
        else:
            parts.append(re.sub(r"^(?:and|also),? ", "", part, flags=re.IGNORECASE) if parts else part)
    return parts


def mentions_weather(text: str) -> bool:
    return bool(_WEATHER.search(fold(text)))


def weather_place(question: str) -> str | None:
    """Where a forecast is wanted: "" for here, and None if this is no request for a forecast."""
    if not mentions_weather(question) or re.search(r"\b(?:why|was|were)\b", question, re.IGNORECASE):
        return None
    undated = without_dates(question)
    place = place_in(undated) or " ".join(word for word in words(undated) if set(terms(word)) - _WEATHER_FILLER)
    # "How do weather balloons work?" and "the temperature of the Sun" are questions for the web.
    if set(terms(undated)) - set(terms(place)) - _WEATHER_FILLER:
        return None
    surely_a_place = re.search(r"\b(?:weather|rain|snow)\b.* in [A-Z]", undated)
    return place if not place or surely_a_place or find_place(place) else None


def place_in(text: str) -> str:
    found = _PLACE.search(without_dates(text))
    return re.sub(r"(?: (?:be|like|now|for|on|at|in|please))+$", "", found[1].strip(" .,")) if found else ""


@dataclass(frozen=True)
class Drafter:
    """Every query passes through here, whoever wrote it."""

    message: str
    situation: Situation
    may_quote: bool
    """Whether the message is short and impersonal, so that its own words may be sent."""

    def web(self, query: str, part: str, crux: str | None = None) -> Lookup:
        """`part` is the piece of the message that `query` stands for."""
        today = self.situation.now.date()
        period = period_in(part, today)
        sent = self._placed(scrub(query, self.message, self.situation.profile), part)
        if period and sent and spelled(period) not in sent:
            sent = f"{sent.rstrip('?')} {spelled(period)}"
        # Where the owner speaks of themselves, a model's more discreet query is not undone by the second search.
        may_quote = self.may_quote and not re.search(r"\b(?:I|i|[Ww]e)\b", part)
        own = self._placed(scrub(part, self.message, self.situation.profile), part) if may_quote else ""
        same = crux is not None or not own or set(terms(own)) <= set(terms(sent))
        return Lookup(
            query=sent,
            topic=query if query == part else f"{query} {part[:300]}",
            crux=without_dates(query) if crux is None else crux,
            fallback=_keywords(sent) if same else own,
            period=period,
            recency=recency_of(part, period, today),
        )

    def weather(self, place: str, part: str) -> Lookup:
        today = self.situation.now.date()
        period = period_in(part, today, bare_weekdays=True) or period_in(self.message, today, bare_weekdays=True)
        days = period or Period(first=today, last=today + timedelta(days=2))
        profile = self.situation.profile
        sent = scrub(place, self.message, profile) or town_of(profile)
        return Lookup(kind="weather", query=sent, topic=f"weather {sent} {spelled(days)}", period=days)

    def follow_up(self, last: Lookup) -> Lookup:
        """The last lookup, carried on by this message, with the pages that it read."""
        said = re.sub(r"^(?:and|but|also|(?:what|how) about)\b", "", own_words(self.message), flags=re.I).strip()
        if last.kind == "weather":
            lookup = self.weather(place_in(said) or last.query, said)
            return (
                lookup
                if period_in(said, self.situation.now.date(), bare_weekdays=True)
                else lookup.but(period=last.period)
            )
        before = "" if last.kind == "link" else last.query.removesuffix(spelled(last.period) if last.period else "")
        query = f"{_keywords(without_dates(before))} {_keywords(said) if subject_of(said) else ''}".strip()
        return self.carried(self.web(query, said, crux=" ".join(subject_of(said))), [last])

    def reread(self) -> Lookup:
        """A personal follow-up goes back to the last pages, and sends nothing out."""
        return self.carried(Lookup(query="", topic=self.message, settled=True), self.situation.last_lookups)

    @staticmethod
    def carried(lookup: Lookup, earlier: list[Lookup]) -> Lookup:
        """Evidence is reused, unless the question has moved on to other days."""
        if lookup.period:
            return lookup
        page_ids = [page_id for last in earlier for page_id in last.page_ids][-_CARRIED_PAGES:]
        visits = {url: "" for last in earlier for url, problem in last.visits.items() if not problem}
        return lookup.but(page_ids=page_ids, visits=dict(list(visits.items())[-_CARRIED_PAGES:]))

    def _placed(self, query: str, part: str) -> str:
        """The owner's town goes into a local question, and into no other unless they asked about it by name."""
        town = town_of(self.situation.profile)
        if not town or not query:
            return query
        name = town.partition(",")[0]
        if _LOCAL.search(fold(part)):
            elsewhere = _ELSEWHERE.search(without_dates(part))
            return query if elsewhere or fold(name) in fold(query) else f"{query.rstrip('?')} {town}"
        asked = " ".join([self.message, *(lookup.query for lookup in self.situation.last_lookups)])
        by_name = fold(name) in re.sub(_HOME + re.escape(fold(name)), "", fold(asked))
        return query if by_name or fold(name) not in fold(query) else without(query, town)


def _keywords(text: str) -> str:
    found = re.findall(r"\w+(?:[.,'’+#-]\w+)*[+#]*", text)
    return " ".join(dict.fromkeys(word for word in found if fold(word).partition("'")[0] not in STOP_WORDS))
