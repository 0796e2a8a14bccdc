"""The gateway that every verb passes, and the guards on files."""

from tools.verbs.action import Action, Caller, Outcome, Route
from tools.verbs.files import FileGuard
from tools.verbs.gateway import Gateway

__all__ = ["Action", "Caller", "FileGuard", "Gateway", "Outcome", "Route"]
