"""Forecasts from Open-Meteo, written as sentences that an answer can be checked against."""

import asyncio
import re
from collections.abc import Mapping
from datetime import date
from typing import Any

from core.errors import WeatherError
from core.evidence import Page
from core.settings import OFF, Settings
from tools.places import MAX_PLACE_CHARS, Place, find_place
from tools.plain import iso_date, one_line, plain_line
from tools.web import ServiceError, Web

MAX_DAYS = 16

_GEOCODER = "https://geocoding-api.open-meteo.com"
_DAILY = (
    "weather_code,temperature_2m_max,temperature_2m_min,precipitation_probability_max,precipitation_sum,"
    "snowfall_sum,wind_speed_10m_max"
)
_CURRENT = "weather_code,temperature_2m,apparent_temperature,wind_speed_10m"
_ALLOWED_RANGE = re.compile(r"allowed range from (\S{10}) to (\S{10})")
# By WMO code. Where people have a second word for a sky it is given too, so that the claim check knows it.
_SKIES: dict[float | None, str] = {
    0: "clear and sunny",
    1: "mostly clear and sunny",
    2: "partly cloudy with some sun",
    3: "cloudy and overcast",
    45: "foggy, with fog or mist",
    48: "foggy, with freezing fog",
    51: "light drizzle",
    53: "drizzle",
    55: "heavy drizzle",
    56: "light freezing drizzle",
    57: "freezing drizzle",
    61: "rainy, with light rain",
    63: "wet and rainy, with moderate rain",
    65: "wet and rainy, with heavy rain",
    66: "light freezing rain",
    67: "heavy freezing rain",
    71: "snowy, with light snow",
    73: "snowy, with moderate snow",
    75: "snowy, with heavy snow",
    77: "snow grains",
    80: "light rain showers",
    81: "rain showers",
    82: "heavy rain showers",
    85: "light snow showers",
    86: "heavy snow showers",
    95: "stormy, with thunderstorms",
    96: "stormy, with thunderstorms and hail",
    99: "stormy, with thunderstorms and heavy hail",
}
_SKIES_AT_ANY_HOUR = _SKIES | {0: "clear", 1: "mostly clear", 2: "partly cloudy"}


class Weather:
    def __init__(self, settings: Settings, web: Web) -> None:
        self._url = settings.weather_api_url
        self._geocoder = _GEOCODER if self._url == Settings.model_fields["weather_api_url"].default else self._url
        self._web = web

    @property
    def enabled(self) -> bool:
        return self._url != OFF

    async def forecast(self, place: str, first: date, last: date) -> Page:
        """One block for each day from `first` to `last`, after the present weather if one of them is today there."""
        if not self.enabled:
            raise WeatherError("Forecasts are off. To turn them on, unset WEATHER_API_URL.")
        first, last = sorted((first, last))
        if (last - first).days >= MAX_DAYS:
            raise WeatherError(f"A forecast covers {MAX_DAYS} days at most. Ask about fewer days.")
        found = await self._locate(one_line(place))
        label = f"{found.town}, {found.label}" if found.town not in ("", found.name) else found.label
        params = {
            "latitude": f"{found.latitude:.2f}",
            "longitude": f"{found.longitude:.2f}",
            "daily": _DAILY,
            "current": _CURRENT,
            "timezone": "auto",
            "start_date": str(first),
            "end_date": str(last),
        }
        url, reply = await self._ask(f"{self._url}/v1/forecast", params, sent=f"{label}, {first} to {last}")
        current, daily = (value if isinstance(value := reply.get(name), dict) else {} for name in ("current", "daily"))
        today = iso_date(current.get("time"))
        days = [_day(label, day, today, values) for day, values in _by_day(daily).items() if first <= day <= last]
        if not any(days):
            raise WeatherError("Open-Meteo has no forecast for those days. Ask about a nearer day.")
        now = _now(label, current) if today and first <= today <= last else ""
        text = "\n\n".join(filter(None, (now, *days)))
        return Page(url=url, title=f"Open-Meteo forecast for {label}", text=text, published=today, kind="forecast")

    async def _locate(self, name: str) -> Place:
        if not name or len(name) > MAX_PLACE_CHARS:
            raise WeatherError("I need a place for the forecast. Name a town, or set yours with /profile.")
        if place := await asyncio.to_thread(find_place, name):
            return place
        _, reply = await self._ask(f"{self._geocoder}/v1/search", {"name": name, "count": "5"}, sent=name)
        results = reply.get("results")
        for entry in results if isinstance(results, list) else ():
            if isinstance(entry, dict):
                latitude, longitude = _number(entry, "latitude"), _number(entry, "longitude")
                town, country, zone, region = (
                    plain_line(entry.get(key), 80) for key in ("name", "country", "timezone", "admin1")
                )
                if town and latitude is not None and longitude is not None:
                    return Place(town, country, latitude, longitude, zone, region)
        raise WeatherError(f"I could not find a place called “{name}”. Try a nearby town, with its country.")

    async def _ask(self, address: str, params: dict[str, str], sent: str) -> tuple[str, dict[str, Any]]:
        try:
            reply = await self._web.ask(address, params, purpose="weather", sent=sent)
        except ServiceError as error:
            raise WeatherError(f"No forecast: {error}") from None
        body = reply.json_object()
        if reply.status == 200 and body is not None:
            return reply.url, body
        reason = plain_line((body or {}).get("reason"), 200)
        if (span := _ALLOWED_RANGE.search(reason)) and (start := iso_date(span[1])) and (end := iso_date(span[2])):
            raise WeatherError(f"The forecast only runs from {_spoken(start)} to {_spoken(end)}. Ask about those days.")
        cure = "Try again later." if reply.status == 429 or reply.status >= 500 else "Check WEATHER_API_URL."
        cause = f" ({reason})" if reason else " without a forecast"
        raise WeatherError(f"No forecast: Open-Meteo answered {reply.status}{cause}. {cure}")


def _by_day(daily: Mapping[str, Any]) -> dict[date, dict[str, Any]]:
    """Open-Meteo sends a list for each variable."""
    columns = {name: values for name, values in daily.items() if isinstance(values, list)}
    return {
        day: {name: values[index] for name, values in columns.items() if index < len(values)}
        for index, stamp in enumerate(columns.get("time", ()))
        if (day := iso_date(stamp))
    }


def _day(place: str, day: date, today: date | None, values: Mapping[str, Any]) -> str:
    facts = [_SKIES.get(_number(values, "weather_code"))]
    if (high := _number(values, "temperature_2m_max")) is not None:
        facts.append(f"a high temperature of {_degrees(high)}")
    if (low := _number(values, "temperature_2m_min")) is not None:
        facts.append(f"a low temperature of {_degrees(low)}")
    snow = _number(values, "snowfall_sum")
    falling = "snow or rain" if snow else "rain"
    if (chance := _number(values, "precipitation_probability_max")) is not None:
        facts.append(f"a {round(chance)}% chance of {falling}")
    if (amount := _number(values, "precipitation_sum")) is not None:
        kind = "precipitation" if snow else "rain"
        facts.append(f"{amount:g} mm ({amount / 25.4:.2f} inches) of {kind}" if amount else "dry with no rain (0 mm)")
    if snow:
        facts.append(f"{snow:g} cm ({snow / 2.54:.1f} inches) of snow")
    if (wind := _number(values, "wind_speed_10m_max")) is not None:
        facts.append(f"wind up to {_speed(wind)}")
    relative = {0: " today,", 1: " tomorrow,"}.get((day - today).days) if today else None
    return _sentence(f"The weather forecast for {place}{relative or ' on'} {_spoken(day)}", facts)


def _now(place: str, values: Mapping[str, Any]) -> str:
    facts = [_SKIES_AT_ANY_HOUR.get(_number(values, "weather_code"))]
    if (temperature := _number(values, "temperature_2m")) is not None:
        facts.append(f"a temperature of {_degrees(temperature)}")
    if (felt := _number(values, "apparent_temperature")) is not None:
        facts.append(f"feels like {_degrees(felt)}")
    if (wind := _number(values, "wind_speed_10m")) is not None:
        facts.append(f"wind at {_speed(wind)}")
    return _sentence(f"The current weather in {place} right now", facts)


def _sentence(subject: str, facts: list[str | None]) -> str:
    return f"{subject}: {', '.join(filter(None, facts))}." if any(facts) else ""


def _number(values: Mapping[str, Any], name: str) -> float | None:
    value = values.get(name)
    return float(value) if isinstance(value, int | float) and abs(value) < 1e6 else None


def _degrees(celsius: float) -> str:
    return f"{round(celsius)}°C ({round(celsius * 9 / 5 + 32)}°F)"


def _speed(kmh: float) -> str:
    return f"{round(kmh)} km/h ({round(kmh / 1.609344)} mph)"


def _spoken(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"
