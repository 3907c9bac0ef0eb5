"""The command that applies a saved model."""

from pathlib import Path
from typing import Annotated

import typer

from netage.cli.cohorts.shared import (
    Missing,
    columns,
    names,
)


def score(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model, or the folder of a cohort result.")],
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="The new people, with the model's columns.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The table to write, tab-separated.")],
    horizon: Annotated[float | None, typer.Option(help="Also give the risk within this time.")] = None,
    keep: Annotated[list[str] | None, columns("Columns to copy, such as an identifier.")] = None,
    missing: Missing = None,
    people: Annotated[Path | None, typer.Option(metavar="TABLE", help="For PLINK files: the covariates.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
) -> None:
    """Apply a saved model to new people."""
    from netage.cohort.scoring import write_scores

    typer.echo(write_scores(model, table, names(None, keep), missing or [], people, horizon, out, overwrite))
