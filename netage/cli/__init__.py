"""The command line: a thin layer over the Python interface, which it loads only once a command runs."""

import sys
from typing import Annotated

import typer

import netage
from netage.cli import batches, benchmarking, cohorts, fetching, outputs, run, supplements
from netage.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    run.run,
    run.demo,
    *supplements.COMMANDS,
    outputs.report,
    outputs.export,
    batches.batch,
    benchmarking.benchmark,
    fetching.fetch,
):
    app.command()(command)
app.add_typer(cohorts.app, name="cohort")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"netage {netage.__version__}")
        raise typer.Exit


@app.callback()
def _netage(
    _version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find the genes whose place in the protein interaction network changes with age."""


def main() -> None:
    """Run the command line. Bad input exits with status 2 and one message, and a fault of the system with 1."""
    sys.path.append("")  # for --method module:function in this folder; last, so that it hides nothing
    try:
        app(prog_name="netage")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except OSError as error:
        sys.exit(f"Error: {error}")
