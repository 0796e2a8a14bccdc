"""The settings of the services that watches ask."""

from core.settings.base import Group


class WatchSettings(Group):
    pass
