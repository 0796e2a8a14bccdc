"""The journal commands."""

from penny.commands.call import Command

JOURNALLING: tuple[Command, ...] = ()
