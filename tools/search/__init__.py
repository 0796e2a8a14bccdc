"""Web search, through the backends that the owner chose."""

from tools.search.backend import Recency
from tools.search.chain import Found, Search

__all__ = ["Found", "Recency", "Search"]
