"""The model's plan, and what code makes of it."""

import re
from typing import Literal

from pydantic import BaseModel

from core.text import terms, words
from nodes.planning.dates import period_in
from nodes.planning.intent import Intent, follows_up, is_pasted, may_be_a_remark, own_words, subject_of
from nodes.planning.lookups import Drafter, mentions_weather, parts_of, weather_place
from nodes.state import Lookup, Route, Situation

_COPIED_WORDS = 7
_OUTDOORS = re.compile(r"\b(?:coat|jacket|wear|shorts|sunscreen|frost|storm|dry|wet|nice|outside|rain|snow|sun)")


class Query(BaseModel):
    kind: Literal["web", "weather"]
    query: str


class Plan(BaseModel):
    route: Literal["search", "earlier", "memory", "write", "act", "chat"]
    lookups: list[Query] = []


class Router:
    """Weighs the model's proposal against the message's wording, and routes alone when there is no proposal."""

    def __init__(self, text: str, intent: Intent, situation: Situation, has_weather: bool) -> None:
        self._text = text
        self._intent = intent
        self._situation = situation
        self._has_weather = has_weather
        self._impersonal = intent in (Intent.QUESTION, Intent.KEYWORDS)
        # "And the weather in Paris?" begins like a follow-up, but stands alone.
        stands_alone = has_weather and self._impersonal and weather_place(text)
        self._follows_up = bool(situation.last_lookups) and follows_up(text) and not stands_alone
        self._drafter = Drafter(text, situation, may_quote=self._impersonal)

    def route(self, proposal: Plan | None, *, has_links: bool) -> tuple[Route, list[Lookup]]:
        may_search = self._impersonal or self._intent is Intent.PERSONAL_QUESTION
        wants_search = proposal is not None and proposal.route in ("search", "earlier")
        lookups = self._proposed(proposal) if proposal and wants_search and may_search else []
        if has_links:
            return "search", lookups

        must_search = self._intent is Intent.QUESTION or (self._impersonal and self._follows_up)
        if not lookups and (must_search or (self._impersonal and (wants_search or self._searches_unadvised(proposal)))):
            lookups = self._in_own_words()
        goes_back = self._follows_up or (proposal and proposal.route == "earlier" and self._situation.last_lookups)
        if not lookups and goes_back and self._intent is Intent.PERSONAL_QUESTION:
            lookups = [lookup for lookup in [self._drafter.reread()] if lookup.page_ids]
        if lookups:
            return "earlier" if all(lookup.page_ids for lookup in lookups) else "search", lookups
        if proposal and proposal.route == "write":
            return "write", []
        if self._intent is Intent.PERSONAL_QUESTION:
            return "memory" if not proposal or proposal.route == "memory" else "personal", []
        return "chat" if proposal else "personal", []

    def _searches_unadvised(self, proposal: Plan | None) -> bool:
        """With no model to ask, doubt keeps the words at home."""
        return not proposal and (mentions_weather(self._text) or not may_be_a_remark(self._text))

    def _in_own_words(self) -> list[Lookup]:
        if self._follows_up:
            return [self._drafter.follow_up(self._situation.last_lookups[-1])]
        lookups = []
        for part in parts_of(self._text):
            place = weather_place(part) if self._has_weather else None
            lookups.append(self._drafter.web(part, part) if place is None else self._drafter.weather(place, part))
        return [lookup for lookup in lookups if lookup.kind == "weather" or terms(lookup.query)]

    def _proposed(self, proposal: Plan) -> list[Lookup]:
        """The model's lookups, or none if they do not fit the message."""
        queries = list({query.query.strip().lower(): query for query in proposal.lookups if self._fits(query)}.values())
        parts = parts_of(self._text) if self._impersonal else [self._text]
        if not queries or (self._impersonal and not self._follows_up and not self._covers(queries, parts)):
            return []
        lookups = []
        for query in queries:
            part = max(parts, key=lambda part: len(set(terms(part)) & set(terms(f"{query.query} {query.kind}"))))
            if query.kind == "weather" and self._has_weather:
                lookups.append(self._drafter.weather(query.query, part))
            elif self._situation.last_lookups and (proposal.route == "earlier" or self._follows_up):
                crux = " ".join(subject_of(own_words(part)))
                lookup = self._drafter.web(query.query, part, crux)
                reuse = proposal.route == "earlier" or not crux
                lookups.append(self._drafter.carried(lookup, self._situation.last_lookups) if reuse else lookup)
            else:
                lookup = self._drafter.web(f"weather {query.query}" if query.kind == "weather" else query.query, part)
                # Where one sentence asks two things, each query must find its own passages.
                lookups.append(lookup.but(topic=query.query) if len(queries) > len(parts) else lookup)
        return [lookup for lookup in lookups if lookup.kind == "weather" or terms(lookup.query)]

    def _fits(self, query: Query) -> bool:
        """A weak model writes queries about something else, or copies the message into them."""
        asked = set(terms(query.query))
        before = [lookup.query for lookup in self._situation.last_lookups]
        if query.kind == "weather":
            carries_on = any(lookup.kind == "weather" for lookup in self._situation.last_lookups) and self._follows_up
            is_dated = period_in(self._text, self._situation.now.date(), bare_weekdays=True)
            about_weather = carries_on or mentions_weather(self._text) or (is_dated and _OUTDOORS.search(self._text))
            named = terms(" ".join([self._text, *before, self._situation.profile.location or ""]))
            return bool(about_weather or not self._text.isascii()) and (not asked or not asked.isdisjoint(named))
        if self._follows_up:
            return not asked.isdisjoint(terms(" ".join([*before, self._situation.last_answer])))
        if is_pasted(self._text) and _copies(query.query, self._text):
            return False
        return not asked.isdisjoint(terms(self._text))

    def _covers(self, queries: list[Query], parts: list[str]) -> bool:
        asked = set(terms(" ".join(query.query for query in queries)))
        has_forecast = any(query.kind == "weather" for query in queries)
        for part in parts:
            if self._has_weather and weather_place(part) is not None:
                covered = has_forecast
            else:
                needed = set(terms(part))
                covered = 3 * len(needed & asked) >= len(needed) or (has_forecast and len(parts) == 1)
            if not covered:
                return False
        return True


def _copies(query: str, text: str) -> bool:
    quoted, whole = words(query), f" {' '.join(words(text))} "
    runs = (quoted[start : start + _COPIED_WORDS] for start in range(len(quoted) - _COPIED_WORDS + 1))
    return any(f" {' '.join(run)} " in whole for run in runs)
