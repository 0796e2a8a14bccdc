"""The one door to the web."""

from tools.web.door import Fetched, ServiceError, TurnedAwayError, Web
from tools.web.urls import host_of, is_web_url, normalise, urls_in

__all__ = ["Fetched", "ServiceError", "TurnedAwayError", "Web", "host_of", "is_web_url", "normalise", "urls_in"]
