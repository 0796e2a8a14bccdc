"""The one door to the web."""

from tools.web.door import Fetched, ServiceError, Web
from tools.web.urls import host_of, is_web_url, normalise, urls_in

__all__ = ["Fetched", "ServiceError", "Web", "host_of", "is_web_url", "normalise", "urls_in"]
