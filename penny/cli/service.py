"""`penny service`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from core.errors import SettingsError

if TYPE_CHECKING:
    from penny.operations.service import Service

app = typer.Typer(help="Keep her running, with systemd or launchd.", no_args_is_help=True, rich_markup_mode=None)

System = Annotated[Literal["systemd", "launchd"] | None, typer.Option(help="Default: this machine's.")]
Force = Annotated[bool, typer.Option("--force", help="Even if the file there was written by someone else.")]
Print = Annotated[bool, typer.Option("--print", help="Only print the unit or agent.")]


@app.command()
def install(only_print: Print = False, system: System = None, force: Force = False) -> None:
    """Start her now, at each login, and again whenever she fails."""
    from core.environment import parse, text_of
    from penny.operations.setup import names, stored
    from penny.operations.setup.configuration import Configuration
    from penny.operations.setup.validity import sift

    service, configuration = _service(system), Configuration()
    if only_print:
        print(service.definition(), end="")
        return
    saved, unreadable = parse(text_of(configuration.path), configuration.path)
    if problems := [*unreadable, *sift(saved | service.environment)[1].values()]:
        raise SettingsError(f"She would not start. {' '.join(problems)} Mend it with `penny config`.")
    by_hand = stored.is_running(configuration) and service.state() != "running"
    service.install(force=force)
    print(f"Installed {service.path}, and started it. `penny service status` shows how it fares.\n{service.advice}")
    if by_hand:
        print("Another Penny holds the data folder. The service takes over once you stop her.")
    seen = saved | service.environment
    if unseen := [
        name for name, value in configuration.values.items() if names.field_of(name) and seen.get(name) != value
    ]:
        print(f"The service reads only {configuration.path}. Use `penny config set` for: {', '.join(sorted(unseen))}.")


@app.command()
def uninstall(system: System = None, force: Force = False) -> None:
    """Stop the service and remove it. Her data stays."""
    service = _service(system)
    if not service.path.exists():
        print("No service is installed.")
        return
    service.uninstall(force=force)
    print(f"Stopped the service, and removed {service.path}. Her data is untouched.")


@app.command()
def status(only_print: Print = False, system: System = None) -> None:
    """Say whether the service runs. Exits with 1 if it does not."""
    service = _service(system)
    if not service.path.is_file():
        print("No service is installed. `penny service install` makes one.")
        raise typer.Exit(1)
    if only_print:
        print(service.path.read_text(encoding="utf-8", errors="replace"), end="")
    elif (state := service.state()) == "running":
        print(f"The service is running, from {service.path}.")
    else:
        print(f"The service is installed in {service.path}, but not running ({state}).\n{service.advice}")
        raise typer.Exit(1)


def _service(system: str | None) -> "Service":
    from penny.operations.service import service_for
    from penny.operations.setup.configuration import Configuration

    return service_for(Configuration().home, system)
