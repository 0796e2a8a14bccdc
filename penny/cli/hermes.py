"""`penny hermes`: her memory inside Hermes. It needs no running Penny."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Lend her memory to Hermes.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def install(
    home: Annotated[Path | None, typer.Option(metavar="DIR", help="A profile's folder.")] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="A profile. Default: the active one.")] = None,
) -> None:
    """Put the plugin into a Hermes profile, or update it there."""
    from core.environment import read_environment
    from core.settings import Settings
    from penny.lending import hermes

    folder = hermes.profile_folder(home, profile)
    print(hermes.install(folder, hermes.address_of(Settings.load(read_environment()))))
