"""The library commands."""

from penny.commands.call import Command

LIBRARY: tuple[Command, ...] = ()
