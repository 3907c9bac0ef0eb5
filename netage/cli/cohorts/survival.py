"""The command for the Gompertz network."""

from typing import Annotated

import typer

import netage
from netage.cli import options
from netage.cli.cohorts.shared import (
    Algorithm,
    Categorical,
    Demo,
    Forbid,
    Missing,
    Out,
    Require,
    Table,
    columns,
    conclude,
    names,
    pairs,
    table_or_demo,
)
from netage.cli.options import Jobs, Overwrite, Quiet, Seed
from netage.errors import InputError


def gompertz(
    out: Out,
    table: Table = None,
    time: Annotated[str, typer.Option(metavar="COLUMN", help="The time of the event or of censoring.")] = "time",
    event: Annotated[str, typer.Option(metavar="COLUMN", help="Which it was: 1/0, yes/no or true/false.")] = "event",
    event_value: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="In any other coding, what means an event.")
    ] = None,
    entry: Annotated[str | None, typer.Option(metavar="COLUMN", help="The time of entry, if it is not 0.")] = None,
    marker: Annotated[list[str] | None, columns("The markers.", "all other columns")] = None,
    exclude: Annotated[list[str] | None, columns("Columns that are no markers.")] = None,
    covariate: Annotated[
        list[str] | None, columns("Like age and sex: always in the model, and caused by nothing.")
    ] = None,
    categorical: Categorical = None,
    log: Annotated[
        list[str] | None, columns("Take the logarithm of these.", "all that are positive and skewed")
    ] = None,
    no_log: Annotated[bool, typer.Option("--no-log", help="Take no logarithms.")] = False,
    missing: Missing = None,
    selection: Annotated[
        str, typer.Option(metavar="NAME", help="hill-climbing, lasso or univariate.")
    ] = "hill-climbing",
    inference: Annotated[str, typer.Option(metavar="NAME", help="nuts, or mle for maximum likelihood.")] = "nuts",
    draws: Annotated[int, typer.Option(help="Of each of NUTS's four chains.")] = 1000,
    algorithm: Algorithm = "iamb",
    level: Annotated[float, typer.Option(help="Of the network's tests of independence.")] = 0.05,
    require: Require = None,
    forbid: Forbid = None,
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
    if log and no_log:
        raise InputError("Give either --log or --no-log.")
    simulation = netage.cohort.simulate_gompertz(seed=seed) if demo else None
    frame = table_or_demo(table, demo, missing)
    frame = simulation.table if simulation else frame
    model = netage.cohort.gompertz_network(
        frame,
        time=time,
        event="dead" if demo else event,
        event_value=event_value or None,
        entry=entry,
        markers=names(frame, marker) or None,
        exclude=names(frame, exclude),
        covariates=names(frame, covariate),
        categorical=names(frame, categorical),
        log=names(frame, log) or not no_log,
        selection=selection,
        inference=inference,
        draws=draws,
        algorithm=algorithm,
        level=level,
        required=pairs(require),
        forbidden=pairs(forbid),
        bootstraps=bootstraps,
        folds=folds,
        seed=seed,
        jobs=jobs,
        progress=not quiet,
        out=out,
        overwrite=overwrite,
    )
    truth = ""
    if simulation:
        alpha, beta = (", ".join(effects.index[effects != 0]) for effects in (simulation.alpha, simulation.beta))
        truth = f"{alpha} set baseline risk, and {beta} the rate of aging"
    conclude(model, out, truth)
