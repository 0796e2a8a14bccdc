"""A page's JSON-LD: recipes, products, events and opening hours, which its prose often leaves to scripts."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from tools.plain import plain_line

Thing = dict[str, Any]

MAX_THINGS = 30
MAX_STRUCTURED_CHARS = 20_000

_MAX_SCRIPT_CHARS = 500_000
_MAX_ENTRIES = 100
_MAX_DEPTH = 8
_DURATION = re.compile(r"P(?:0Y)?(?:0M)?(?:(\d{1,4})D)?(?:T(?:(\d{1,4})H)?(?:(\d{1,5})M)?(?:[\d.]{1,9}S)?)?")
_TRAILING_COMMA = re.compile(r",(?=\s{0,200}[]}])")
_ADDRESS_PARTS = ("streetAddress", "addressLocality", "addressRegion", "postalCode", "addressCountry")


def things_in(scripts: Iterable[str]) -> list[Thing]:
    """Every typed object, outermost first. A reference by `@id` is filled in from the object that it names."""
    found = [thing for script in scripts for thing in _objects(_parsed(script), 0)]
    by_id = {thing["@id"]: thing for thing in found if isinstance(thing.get("@id"), str) and len(thing) > 1}
    things = [thing for thing in found if "@type" in thing]
    for reference in found:
        if len(reference) == 1 and isinstance(identity := reference.get("@id"), str):
            reference.update(list(by_id.get(identity, {}).items())[:_MAX_ENTRIES])
    return things


def kinds(thing: Thing) -> list[str]:
    return [_last_part(kind) for kind in _each(thing.get("@type")) if isinstance(kind, str)]


def render(things: list[Thing]) -> str:
    written: dict[str, None] = {}
    described = ((thing, writer) for thing in things if (writer := _writer(thing)))
    for thing, writer in islice(described, MAX_THINGS):
        heading, *rest = writer(thing)
        text = "\n\n".join(filter(None, (heading, *rest)))
        if any(rest) and sum(map(len, written)) + len(text) + 2 * len(written) <= MAX_STRUCTURED_CHARS:
            written[text] = None
    return "\n\n".join(written)


def _parsed(script: str) -> object:
    """Forgives what templates commonly get wrong: a comment around it, raw line breaks, a comma too many."""
    script = script.replace("<![CDATA[", "", 1)
    start = re.search(r"\{|\[\s{0,200}\{", script)
    if not start or len(script) > _MAX_SCRIPT_CHARS:
        return None
    text = script[start.start() :]
    # Numbers stay as written, so that 12.50 is not shown as 12.5.
    decoder = json.JSONDecoder(strict=False, parse_float=str, parse_int=str)
    for attempt in (text, _TRAILING_COMMA.sub("", text)):
        try:
            return decoder.raw_decode(attempt)[0]
        except (ValueError, RecursionError):
            continue
    return None


def _objects(value: object, depth: int) -> Iterator[Thing]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list) and depth < _MAX_DEPTH:
        for inner in value[:_MAX_ENTRIES]:
            yield from _objects(inner, depth + 1)


def _writer(thing: Thing) -> Callable[[Thing], list[str]] | None:
    if not _text(thing.get("name")):
        return None
    for kind in kinds(thing):
        if kind == "Recipe":
            return _recipe
        if kind in ("Product", "ProductGroup", "ProductModel", "IndividualProduct"):
            return _product
        if kind.endswith(("Event", "Festival")):
            return _event
    return _business if "openingHours" in thing or "openingHoursSpecification" in thing else None


def _recipe(thing: Thing) -> list[str]:
    name = _text(thing["name"])
    ingredients = _texts(thing.get("recipeIngredient") or thing.get("ingredients"))
    steps = _steps(thing.get("recipeInstructions"))
    facts = {
        "Makes (servings)": max(_texts(thing.get("recipeYield")), key=len, default=""),
        "Prep time": _duration(thing.get("prepTime")),
        "Cook time": _duration(thing.get("cookTime")),
        "Total time": _duration(thing.get("totalTime")),
        "Calories": _text(_first(thing.get("nutrition")).get("calories")),
        "Rating": _rating(thing),
    }
    return [
        f"# Recipe: {name}",
        _text(thing.get("description")),
        _facts(facts),
        f"# Ingredients for {name}" if ingredients else "",
        "\n".join(f"- {ingredient}" for ingredient in ingredients),
        f"# Steps for {name}" if steps else "",
        "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1)),
    ]


def _product(thing: Thing) -> list[str]:
    facts = {"Brand": _text(thing.get("brand")), "Price": _prices(thing), "Rating": _rating(thing)}
    for detail in _dicts(thing.get("additionalProperty"))[:20]:
        facts.setdefault(
            _text(detail.get("name")), f"{_text(detail.get('value'))} {_text(detail.get('unitText'))}".strip()
        )
    return [f"# Product: {_text(thing['name'])}", _facts(facts), _text(thing.get("description"))]


def _event(thing: Thing) -> list[str]:
    venue = _first(thing.get("location"))
    status = _spaced(thing.get("eventStatus")).removeprefix("event ")
    facts = {
        "Status": "" if status == "scheduled" else status,
        "Starts": _moment(thing.get("startDate")),
        "Ends": _moment(thing.get("endDate")),
        "Where": ", ".join(filter(None, (_text(thing.get("location")), _address(venue)))),
        "With": ", ".join(_texts(thing.get("performer"))[:10]),
        "Ticket price": _prices(thing),
    }
    return [f"# Event: {_text(thing['name'])}", _facts(facts), _text(thing.get("description"))]


def _business(thing: Thing) -> list[str]:
    hours = _texts(thing.get("openingHours"))
    for span in _dicts(thing.get("openingHoursSpecification")):
        days = ", ".join(map(_last_part, _texts(span.get("dayOfWeek"))))
        opens, closes = (_text(span.get(name))[:5] for name in ("opens", "closes"))
        if days and opens and closes and not span.get("validThrough"):
            hours.append(f"{days} closed" if opens == closes == "00:00" else f"{days} {opens} to {closes}")
    facts = {"Opening hours": "; ".join(hours), "Address": _address(thing), "Phone": _text(thing.get("telephone"))}
    return [f"# {_text(thing['name'])}", _facts(facts)]


def _facts(facts: dict[str, str]) -> str:
    return "\n".join(f"- {label}: {value}" for label, value in facts.items() if label and value)


def _steps(value: object) -> list[str]:
    if isinstance(value, str):
        value = re.split(r"\n|</li>|</p>|<br ?/?>", value)
    steps = []
    for step in _each(value):
        steps += _texts(step.get("itemListElement", step) if isinstance(step, dict) else step)
    return [re.sub(r"^\d{1,2}[.)] ", "", step) for step in steps[:_MAX_ENTRIES]]


def _prices(thing: Thing) -> str:
    prices = []
    for offer in _dicts(thing.get("offers"))[:10]:
        terms = _first(offer.get("priceSpecification")) | offer
        span = dict.fromkeys(filter(None, (_text(terms.get("lowPrice")), _text(terms.get("highPrice")))))
        if amount := _text(terms.get("price")) or " to ".join(span):
            notes = ", ".join(filter(None, (_text(offer.get("name")), _spaced(offer.get("availability")))))
            prices.append(f"{amount} {_text(terms.get('priceCurrency'))}".strip() + (f" ({notes})" if notes else ""))
    return "; ".join(dict.fromkeys(prices))


def _rating(thing: Thing) -> str:
    rating = _first(thing.get("aggregateRating"))
    if not (value := _text(rating.get("ratingValue"))):
        return ""
    votes = _text(rating.get("ratingCount") or rating.get("reviewCount"))
    return f"{value} out of {_text(rating.get('bestRating')) or 5}" + (f" from {votes} ratings" if votes else "")


def _address(place: Thing) -> str:
    parts = (_text(_first(place.get("address")).get(name)) for name in _ADDRESS_PARTS)
    return ", ".join(filter(None, parts)) or _text(place.get("address"))


def _duration(value: object) -> str:
    if not (match := _DURATION.fullmatch(text := _text(value))):
        return text
    days, hours, minutes = (int(part or 0) for part in match.groups())
    parts = ((days, "day"), (hours, "hour"), (minutes, "minute"))
    return " ".join(f"{amount} {unit}{'s' * (amount != 1)}" for amount, unit in parts if amount)


def _moment(value: object) -> str:
    text = _text(value)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return text
    day = f"{moment:%A} {moment.day} {moment:%B %Y}"
    return day if len(text) <= len("2000-01-01") else f"{day} at {moment:%H:%M}{' UTC' * text.endswith('Z')}"


def _spaced(value: object) -> str:
    """`https://schema.org/InStock` as "in stock"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _last_part(_text(value))).lower()


def _last_part(name: str) -> str:
    return name.rpartition("/")[2].rpartition(":")[2]


def _each(value: object) -> list[Any]:
    """Any property may hold one value or a list of them."""
    return value[:_MAX_ENTRIES] if isinstance(value, list) else [value]


def _dicts(value: object) -> list[Thing]:
    return [entry for entry in _each(value) if isinstance(entry, dict)]


def _first(value: object) -> Thing:
    return next(iter(_dicts(value)), {})


def _texts(value: object) -> list[str]:
    return list(filter(None, map(_text, _each(value))))


def _text(value: object) -> str:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("text") or value.get("name") or value.get("@value")
    return plain_line(value, 1000)
