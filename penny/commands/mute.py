from penny.commands.call import Command

MUTING: tuple[Command, ...] = ()
