"""The settings of the mailboxes."""

from core.settings.base import Group


class MailSettings(Group):
    pass
