from penny.commands.call import Command

SCHEDULING: tuple[Command, ...] = ()
