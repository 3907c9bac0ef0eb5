"""The commands for cohorts of people or animals."""

from pathlib import Path
from typing import Annotated, Any

import typer

import netage
from netage.cli import options
from netage.cli.options import Jobs, Quiet, Seed
from netage.errors import InputError

app = typer.Typer(help="Models of aging in people and animals.", no_args_is_help=True, rich_markup_mode=None)

Table = Annotated[
    Path | None, typer.Argument(metavar="TABLE", help="A row for each person: text, Excel, Stata, SAS or SPSS.")
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tables, the model and the report.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a different result.")]
Demo = Annotated[bool, typer.Option("--demo", help="Use simulated people in place of a table.")]
Missing = Annotated[
    list[str] | None, typer.Option(metavar="CODE", help="Also means missing, as -9 may. Repeat for several.")
]


def _columns(words: str, default: str | bool = False) -> Any:
    return typer.Option(metavar="COLUMNS", help=f"{words} Repeat, or put commas between them.", show_default=default)


def _arcs(words: str) -> Any:
    return typer.Option(metavar="CAUSE:EFFECT", help=f"{words} Repeat for several.")


@app.command()
def gompertz(
    out: Out,
    table: Table = None,
    time: Annotated[str, typer.Option(metavar="COLUMN", help="The time of the event or of censoring.")] = "time",
    event: Annotated[str, typer.Option(metavar="COLUMN", help="Which it was: 1/0, yes/no or true/false.")] = "event",
    event_value: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="In any other coding, what means an event.")
    ] = None,
    entry: Annotated[str | None, typer.Option(metavar="COLUMN", help="The time of entry, if it is not 0.")] = None,
    marker: Annotated[list[str] | None, _columns("The markers.", "all other columns")] = None,
    exclude: Annotated[list[str] | None, _columns("Columns that are no markers.")] = None,
    adjust: Annotated[list[str] | None, _columns("Always in the model, and caused by nothing.", "age and sex")] = None,
    categorical: Annotated[list[str] | None, _columns("Numbers that are codes.")] = None,
    log: Annotated[
        list[str] | None, _columns("Take the logarithm of these.", "all that are positive and skewed")
    ] = None,
    no_log: Annotated[bool, typer.Option("--no-log", help="Take no logarithms.")] = False,
    missing: Missing = None,
    selection: Annotated[
        str, typer.Option(metavar="NAME", help="hill-climbing, lasso or univariate.")
    ] = "hill-climbing",
    inference: Annotated[str, typer.Option(metavar="NAME", help="nuts, or mle for maximum likelihood.")] = "nuts",
    draws: Annotated[int, typer.Option(help="Of each of NUTS's four chains.")] = 1000,
    algorithm: Annotated[
        str, typer.Option(metavar="NAME", help="For the network: iamb, gs, mmpc, pc, ic or ges.")
    ] = "iamb",
    level: Annotated[float, typer.Option(help="Of the network's tests of independence.")] = 0.05,
    require: Annotated[list[str] | None, _arcs("An arc that the network must have.")] = None,
    forbid: Annotated[list[str] | None, _arcs("One that it may not have.")] = None,
    bootstraps: Annotated[int, typer.Option(help="Resamples behind each arc's strength.")] = 100,
    folds: Annotated[int, typer.Option(help="For the held-out concordance; 0 skips it.")] = 5,
    demo: Demo = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Find the markers that set baseline risk and the rate of aging, and what changing one would do."""
    options.log_to_terminal(quiet)
    if demo == (table is not None):
        raise InputError("Give either a table or --demo.")
    if log and no_log:
        raise InputError("Give either --log or --no-log.")
    simulation = netage.cohort.simulate_gompertz(seed=seed) if demo else None
    frame = simulation.table if simulation else netage.cohort.read_cohort(table or "", missing=missing or ())
    model = netage.cohort.gompertz_network(
        frame,
        time=time,
        event="dead" if demo else event,
        event_value=event_value or None,
        entry=entry,
        markers=_names(frame, marker) or None,
        exclude=_names(frame, exclude),
        adjust=None if adjust is None else _names(frame, adjust),
        categorical=_names(frame, categorical),
        log=_names(frame, log) or not no_log,
        selection=selection,
        inference=inference,
        draws=draws,
        algorithm=algorithm,
        level=level,
        required=_pairs(require),
        forbidden=_pairs(forbid),
        bootstraps=bootstraps,
        folds=folds,
        seed=seed,
        jobs=jobs,
        progress=not quiet,
        out=out,
        overwrite=overwrite,
    )
    if simulation:
        alpha, beta = (", ".join(effects.index[effects != 0]) for effects in (simulation.alpha, simulation.beta))
        typer.echo(f"The data is simulated. In truth, {alpha} set baseline risk, and {beta} the rate of aging.\n")
    typer.echo(f"{model.summary()}\n\nThe result is in {out}; open {out / 'report.html'}.")


@app.command()
def score(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model, or the folder of a cohort result.")],
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="The new people, with the model's columns.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The table to write, tab-separated.")],
    horizon: Annotated[float | None, typer.Option(help="Also give the risk within this time.")] = None,
    keep: Annotated[list[str] | None, _columns("Columns to copy, such as an identifier.")] = None,
    missing: Missing = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
) -> None:
    """Apply a saved model to new people."""
    from netage.cohort.scoring import write_scores

    frame = netage.cohort.read_cohort(table, missing=missing or (), text=_names(None, keep))
    typer.echo(write_scores(netage.cohort.load_model(model), frame, _names(frame, keep), horizon, out, overwrite))


def _names(frame: Any, arguments: list[str] | None) -> list[str]:
    """A column's own name may have a comma in it."""
    parts = ([each] if frame is not None and each in frame.columns else each.split(",") for each in arguments or [])
    return [name.strip() for part in parts for name in part if name.strip()]


def _pairs(arguments: list[str] | None) -> list[tuple[str, str]]:
    pairs = [argument.partition("->" if "->" in argument else ":") for argument in arguments or []]
    if unfit := [start for start, mark, _ in pairs if not mark]:
        raise InputError(f"An arc must be like bmi:glucose, not {unfit[0]!r}.")
    return [(start.strip(), end.strip()) for start, _, end in pairs]
