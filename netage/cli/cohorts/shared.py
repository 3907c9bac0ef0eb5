"""The options and steps that the cohort commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

import netage
from netage.errors import InputError, parted

Table = Annotated[
    Path | None, typer.Argument(metavar="TABLE", help="A row for each person: text, Excel, Stata, SAS or SPSS.")
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tables, the model and the report.")]
Demo = Annotated[bool, typer.Option("--demo", help="Use simulated people in place of a table.")]
Missing = Annotated[
    list[str] | None,
    typer.Option(
        metavar="CODE", help="Also means missing, as -9 may, or income=99 for one column. Repeat for several."
    ),
]


def column(words: str) -> Any:
    return typer.Option(metavar="COLUMN", help=words)


def columns(words: str, default: str | bool = False) -> Any:
    return typer.Option(metavar="COLUMNS", help=f"{words} Repeat, or put commas between them.", show_default=default)


def arcs(words: str) -> Any:
    return typer.Option(metavar="CAUSE:EFFECT", help=f"{words} Repeat for several.")


Categorical = Annotated[list[str] | None, columns("Numbers that are codes.")]
Predictors = Annotated[list[str] | None, columns("The predictors.")]
CaseValue = Annotated[list[str] | None, typer.Option(metavar="VALUE", help="In any other coding, what means a case.")]
Bins = Annotated[int, typer.Option(help="Into which a continuous predictor is cut.")]
Algorithm = Annotated[str, typer.Option(metavar="NAME", help="For the network: iamb, gs, mmpc, pc, ic or ges.")]
Require = Annotated[list[str] | None, arcs("An arc that the network must have.")]
MetaboAge = Annotated[Path | None, typer.Option(metavar="FILE", help="PARAM_metaboAge.rda, from 'netage fetch mimir'.")]
MetaboHealth = Annotated[Path | None, typer.Option(metavar="FILE", help="mort_betas.rda, from the same.")]
Subject = Annotated[str | None, typer.Option(metavar="COLUMN", help="Whose row it is.", show_default="id, or the like")]
Forbid = Annotated[list[str] | None, arcs("One that it may not have.")]


def table_or_demo(table: Path | None, demo: bool, missing: list[str] | None, text: list[str] | None = None) -> Any:
    """The table, or None for the demo."""
    if demo == (table is not None):
        raise InputError("Give either a table or --demo.")
    return table and netage.cohort.read_cohort(table, missing=missing or (), text=text or ())


def conclude(model: Any, out: Path, truth: str = "") -> None:
    """`truth` is that of a demo."""
    simulated = f"The data is simulated. In truth, {truth}.\n\n" * bool(truth)
    typer.echo(f"{simulated}{model.summary()}\n\nThe result is in {out}; open {out / 'report.html'}.")


def names(frame: Any, arguments: list[str] | None) -> list[str]:
    """A column's own name may have a comma in it."""
    return parted(arguments or [], () if frame is None else frame.columns)


def pairs(arguments: list[str] | None) -> list[tuple[str, str]]:
    pairs = [argument.partition("->" if "->" in argument else ":") for argument in arguments or []]
    if unfit := [start for start, mark, _ in pairs if not mark]:
        raise InputError(f"An arc must be like bmi:glucose, not {unfit[0]!r}.")
    return [(start.strip(), end.strip()) for start, _, end in pairs]
