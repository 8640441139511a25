"""The command line. Each command imports what it needs, so that `--help` and `predict` start quickly."""

import sys
from typing import Annotated

import typer
from typer import Option

from radnest import __version__
from radnest.cli.models import predict, validate
from radnest.cli.shared import say
from radnest.cli.studies import bundle, demo, run
from radnest.cli.tools import measure, notebooks
from radnest.errors import InputError

app = typer.Typer(
    help="From MRI scans, tumour outlines and a spreadsheet to a leakage-free prediction model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (demo, run, measure, predict, notebooks, bundle, validate):
    app.command()(_command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"radnest {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    try:
        app(prog_name="radnest")
    except InputError as error:
        say(str(error))
        sys.exit(2)
    except OSError as error:
        say(f"{error.filename or 'A file'} could not be used: {error.strerror}. Finished work is kept.")
        sys.exit(2)
