"""The commands that give each row of a table a score."""

from pathlib import Path
from typing import Annotated

import typer

import netage
from netage.cli.cohorts.shared import MetaboAge, MetaboHealth, Missing, columns, names
from netage.cli.options import Overwrite, Quiet, log_to_terminal
from netage.errors import InputError

Saved = Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model, or the folder of a cohort result.")]
OutFile = Annotated[Path, typer.Option(metavar="FILE", help="The table to write, as .tsv or .csv.")]
Keep = Annotated[list[str] | None, columns("Columns to copy.", "id, or the like")]


def score(
    model: Saved,
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="The new people, with the model's columns.")],
    out: OutFile,
    horizon: Annotated[
        float | None,
        typer.Option(help="Give the risk within this time: in years if the model had a --time-unit, else in its unit."),
    ] = None,
    keep: Keep = None,
    missing: Missing = None,
    people: Annotated[Path | None, typer.Option(metavar="TABLE", help="For PLINK files: the covariates.")] = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Apply a saved model to new people."""
    from netage.cohort.scoring import write_scores

    log_to_terminal(quiet)
    typer.echo(write_scores(model, table, names(None, keep), missing or [], people, horizon, out, overwrite))


def metabolomics(
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="Nightingale's metabolites, with a row for each sample.")
    ],
    out: OutFile,
    metaboage: MetaboAge = None,
    metabohealth: MetaboHealth = None,
    keep: Keep = None,
    missing: Missing = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Give each person's MetaboAge and MetaboHealth, or the reason that they have none."""
    from netage.cohort.scoring import new_file, read_for, write_rows

    log_to_terminal(quiet)
    asked = {name: file for name, file in {"metaboage": metaboage, "metabohealth": metabohealth}.items() if file}
    if not asked:
        raise InputError("Give the coefficients: --metaboage, --metabohealth, or both.")
    frame, copies = read_for(None, table, missing or [], names(None, keep))
    scores = {
        name: getattr(netage.cohort, name)(frame, file).rename(columns={"reason": f"{name}_reason"})
        for name, file in asked.items()
    }
    with new_file(out, [table, *asked.values()], overwrite) as aside:
        write_rows([copies, *scores.values()], aside)
    for name, found in scores.items():
        typer.echo(f"{found[name].count():,} of {len(found):,} rows have a {name}. {out} has the others' reasons.")
