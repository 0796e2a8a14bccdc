"""The making commands."""

from penny.commands.call import Command

MAKING: tuple[Command, ...] = ()
