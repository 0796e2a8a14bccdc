from datetime import date, timedelta

import pytest

from core.errors import WeatherError
from nodes.grounding import Given, review
from tests.standins.open_meteo import OpenMeteo
from tests.standins.server import Response
from tools.weather import Weather
from tools.web import Web

TODAY, SATURDAY, SUNDAY = date(2026, 8, 5), date(2026, 8, 8), date(2026, 8, 9)


@pytest.fixture
def meteo():
    with OpenMeteo(TODAY) as server:
        yield server


@pytest.fixture
def weather(meteo, configure, records):
    settings = configure(WEATHER_API_URL=meteo.url)
    return Weather(settings, Web(settings, records))


async def test_each_day_of_the_weekend_stands_alone(weather, meteo, records):
    meteo.days[SUNDAY] = {"weather_code": 0, "precipitation_sum": 0, "temperature_2m_min": -0.2}
    page = await weather.forecast("London", SATURDAY, SUNDAY)
    saturday, sunday = page.text.split("\n\n")
    for fact in (
        "London",
        "Saturday 8 August 2026",
        "light rain",
        "21°C (71°F)",
        "12°C (54°F)",
        "70%",
        "3.2 mm",
        "18 km/h",
    ):
        assert fact in saturday
    for fact in ("London", "Sunday 9 August 2026", "sunny", "dry", "low temperature of 0°C"):
        assert fact in sunday
    assert page.kind == "forecast" and page.url.startswith(f"{meteo.url}/v1/forecast?latitude=51.51&longitude=-0.13")
    [(host, purpose, sent)] = records.sent
    assert (host, purpose) == (meteo.host, "weather") and "London" in sent


async def test_today_comes_with_the_present_weather(weather):
    now, today, tomorrow = (await weather.forecast("London", TODAY, TODAY + timedelta(1))).text.split("\n\n")
    assert "right now" in now and "17°C (63°F)" in now
    assert "today, Wednesday" in today and "tomorrow, Thursday" in tomorrow


async def test_an_answer_is_held_to_the_weather_of_its_day(weather, meteo):
    meteo.days[SATURDAY] = {"weather_code": 0, "precipitation_sum": 0, "precipitation_probability_max": 5}
    meteo.days[SUNDAY] = {"weather_code": 75, "snowfall_sum": 9}
    page = await weather.forecast("London", TODAY, SUNDAY)
    true = [
        "Light rain tomorrow in London, with a high of 21°C [1].",
        "Expect a high of 21°C and a low of 12°C [1].",
        "Tomorrow looks wet and cloudy, between 12°C and 21°C, so take an umbrella [1].",
        "There's a 70% chance of rain tomorrow. Take an umbrella!",
        "Saturday will be sunny and dry with a high of 21°C [1].",
        "No rain on Saturday, with a high of 21°C [1].",
        "Saturday has only a 5% chance of rain [1].",
        "Saturday is sunny, but Sunday brings heavy snow [1].",
        "It's cloudy right now, at 17°C [1].",
        "Tomorrow: light rain, highs of 21°C, lows of 12°C and a gentle breeze of 18 km/h.",
    ]
    false = [
        "Tomorrow will be sunny and dry with a high of 21°C [1].",
        "Heavy snow tomorrow in London, with a high of 21°C [1].",
        "Heavy rain tomorrow in London, with a high of 21°C [1].",
        "Thunderstorms tomorrow in London, with a high of 21°C [1].",
        "No rain tomorrow, with a high of 21°C [1].",
        "Expect a high of 12°C and a low of 21°C [1].",
        "The weather forecast for London tomorrow has a low temperature of 21°C [1].",
        "Saturday will be rainy, with a high of 21°C [1].",
        "Sunday is sunny, but Saturday brings heavy snow [1].",
        "Light rain tomorrow in Paris, with a high of 21°C [1].",
    ]
    sources = {1: f"{page.title}\n{page.content}"}
    assert [draft for draft in true + false if review(draft, sources, Given(today=TODAY)).failures] == false
    asked = Given("Will it rain tomorrow?", TODAY)
    assert [reply for reply in ("Yes.", "No. The high is 21°C.") if review(reply, sources, asked).failures] == [
        "No. The high is 21°C."
    ]


async def test_a_village_is_found_by_the_geocoder(weather, meteo):
    meteo.places = [
        {"name": "Plockton"},
        {"name": "Plockton", "latitude": 57.34, "longitude": -5.65, "admin1": "Scotland"},
    ]
    assert "Plockton, Scotland" in (await weather.forecast("Plockton", SUNDAY, SUNDAY)).text
    assert meteo.requests[-1].query["latitude"] == "57.34"
    with pytest.raises(WeatherError, match=r"Narnia.*nearby town"):
        await weather.forecast("Narnia", SUNDAY, SUNDAY)


async def test_what_is_missing_is_left_out(weather, meteo):
    meteo.daily = {"temperature_2m_max": 20, "weather_code": None, "precipitation_sum": float("nan")}
    assert (await weather.forecast("London", SUNDAY, SUNDAY)).text.endswith(": a high temperature of 20°C (68°F).")
    meteo.daily = {"temperature_2m_max": None}
    with pytest.raises(WeatherError, match="no forecast for those days"):
        await weather.forecast("London", SUNDAY, SUNDAY)


async def test_a_day_too_far_ahead_is_told_the_last_one(weather):
    with pytest.raises(WeatherError, match="to Thursday 20 August 2026"):
        await weather.forecast("London", date(2026, 12, 25), date(2026, 12, 25))


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        (Response.json({"error": True, "reason": "Daily limit exceeded"}, 429), "Daily limit exceeded.*later"),
        (Response("<p>A blog</p>"), "WEATHER_API_URL"),
        (Response.json({"daily": [], "current": 3}), "no forecast"),
    ],
)
async def test_a_fault_is_told(weather, meteo, fault, told):
    meteo.fault = fault
    with pytest.raises(WeatherError, match=told):
        await weather.forecast("London", TODAY, TODAY)


async def test_turned_off_it_sends_nothing(configure, records, web):
    weather = Weather(configure(WEATHER_API_URL="none"), web)
    with pytest.raises(WeatherError, match="WEATHER_API_URL"):
        await weather.forecast("London", TODAY, TODAY)
    assert not weather.enabled and not records.sent
