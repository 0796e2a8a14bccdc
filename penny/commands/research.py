"""The research commands."""

from penny.commands.call import Command

RESEARCHING: tuple[Command, ...] = ()
