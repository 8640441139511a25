"""The command line.

`studies` holds the commands that work on a study, `models` those that use a frozen model, and `tools` the
rest. Each command imports what it needs only when it runs, so that `--help` and `predict` start quickly.
"""

import gc
import io
import sys
from typing import Annotated

import typer

from radnest import __version__
from radnest.cli.models import predict, validate
from radnest.cli.shared import say
from radnest.cli.studies import bundle, demo, run
from radnest.cli.tools import measure, notebooks, serve_app, write_map
from radnest.errors import InputError

_INPUT_REFUSED = 2
"""The exit status when the input cannot be used."""

app = typer.Typer(
    help="From MRI, CT or PET, tumour outlines and a spreadsheet to a leakage-free prediction model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (demo, run, measure, predict, notebooks, bundle, validate):
    app.command()(_command)
app.command("map")(write_map)
app.command("app")(serve_app)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"radnest {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Declare the one option that belongs to no command."""


def main() -> None:
    """Run the command that was typed. Bad input ends it with one plain message, and no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # The results are CSV files, whatever the system's language.
    try:
        app(prog_name="radnest")
    except InputError as error:
        say(str(error))
        sys.exit(_INPUT_REFUSED)
    except OSError as error:
        file = error.filename or "A file"
        say(f"{file} could not be used: {error.strerror}. Finished work is kept.")
        sys.exit(_INPUT_REFUSED)
    finally:
        gc.freeze()  # The process ends here, so Python need not search its libraries for garbage.
