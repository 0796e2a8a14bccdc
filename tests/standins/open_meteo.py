"""Open-Meteo's forecast and geocoder."""

from datetime import date, timedelta

from tests.standins.server import Response, StandIn


class OpenMeteo(StandIn):
    def __init__(self, today=None):
        super().__init__()
        self.today = today
        """The date at the place. `None`: the first day that is asked for."""
        self.daily = {
            "weather_code": 61,
            "temperature_2m_max": 21.4,
            "temperature_2m_min": 12.2,
            "precipitation_probability_max": 70,
            "precipitation_sum": 3.2,
            "snowfall_sum": 0.0,
            "wind_speed_10m_max": 18.4,
        }
        """Every day's weather. A variable that is taken out is missing from the reply."""
        self.days = {}
        """By date, what differs from `daily`."""
        self.current = {"weather_code": 3, "temperature_2m": 17.1, "apparent_temperature": 15.8, "wind_speed_10m": 11.0}
        self.places = []
        """What the geocoder knows: dicts with `name`, `latitude`, `longitude`, `country`, `admin1`, `timezone`."""
        self.fault = None
        """A `Response` to give in place of any other."""

    def respond(self, request):
        if self.fault:
            return self.fault
        if request.path == "/v1/search":
            name = request.query.get("name", "").partition(",")[0].lower()
            found = [place for place in self.places if place["name"].lower().startswith(name)]
            return Response.json({"generationtime_ms": 0.5} | ({"results": found} if found else {}))
        if request.path == "/v1/forecast":
            return self._forecast(request.query)
        return Response.json({"error": True, "reason": "Not Found"}, 404)

    def _forecast(self, query):
        first, last = date.fromisoformat(query["start_date"]), date.fromisoformat(query["end_date"])
        today = self.today or first
        earliest, latest = today - timedelta(days=93), today + timedelta(days=15)
        for name, day in (("start_date", first), ("end_date", last)):
            if not earliest <= day <= latest:
                reason = f"Parameter '{name}' is out of allowed range from {earliest} to {latest}"
                return Response.json({"error": True, "reason": reason}, 400)
        days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
        daily = {
            name: [self.days.get(day, {}).get(name, self.daily[name]) for day in days]
            for name in query.get("daily", "").split(",")
            if name in self.daily
        }
        current = {name: self.current[name] for name in query.get("current", "").split(",") if name in self.current}
        return Response.json(
            {
                "latitude": float(query["latitude"]),
                "longitude": float(query["longitude"]),
                "utc_offset_seconds": 0,
                "timezone": "GMT",
                "current": {"time": f"{today}T11:00", "interval": 900} | current,
                "daily": {"time": [str(day) for day in days]} | daily,
            }
        )
