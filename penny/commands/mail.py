"""The mail commands."""

from penny.commands.call import Command

MAILING: tuple[Command, ...] = ()
