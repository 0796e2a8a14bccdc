"""The settings of drawing, speech and video."""

from core.settings.base import Group


class MakingSettings(Group):
    pass
