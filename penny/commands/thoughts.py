from penny.commands.call import Command

THINKING: tuple[Command, ...] = ()
