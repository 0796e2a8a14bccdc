"""The outside world: search, pages, weather and places."""
