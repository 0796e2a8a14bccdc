"""Reading in the owner's own browser, on the sites that they allow."""

from tools.browsing.permissions import Permissions
from tools.browsing.visiting import Browsing, is_browsed
from tools.browsing.waiting import owner_waits, time_limit

__all__ = ["Browsing", "Permissions", "is_browsed", "owner_waits", "time_limit"]
