from datetime import date, timedelta

import pytest

from core.errors import WeatherError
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
    for fact in ("London", "Sunday 9 August 2026", "sunny", "dry", "low of 0°C"):
        assert fact in sunday
    assert page.kind == "forecast" and page.url.startswith(f"{meteo.url}/v1/forecast?latitude=51.51&longitude=-0.13")
    [(host, purpose, sent)] = records.sent
    assert (host, purpose) == (meteo.host, "weather") and "London" in sent


async def test_today_comes_with_the_present_weather(weather):
    now, today, tomorrow = (await weather.forecast("London", TODAY, TODAY + timedelta(1))).text.split("\n\n")
    assert "right now" in now and "17°C (63°F)" in now
    assert "today, Wednesday" in today and "tomorrow, Thursday" in tomorrow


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
