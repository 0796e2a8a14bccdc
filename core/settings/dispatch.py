"""The settings of what she may do for the owner: GitHub, git and named commands."""

from core.settings.base import Group


class DispatchSettings(Group):
    pass
