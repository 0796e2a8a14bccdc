"""The watches commands."""

from penny.commands.call import Command

WATCHING: tuple[Command, ...] = ()
