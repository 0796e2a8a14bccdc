"""The dispatch commands."""

from penny.commands.call import Command

DISPATCHING: tuple[Command, ...] = ()
