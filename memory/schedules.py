"""Scheduled tasks and reminders."""

from memory.database import Store


class Schedules(Store):
    pass
