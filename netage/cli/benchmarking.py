"""The command that compares methods."""

from pathlib import Path
from typing import Annotated

import typer

import netage
from netage.cli import options
from netage.cli.options import Jobs, Overwrite, Quiet, Seed
from netage.errors import InputError


def benchmark(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the leaderboard. Methods can be added later.")
    ],
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Yours, as package.module:function. Repeat for several.",
            show_default="those installed",
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A rival. Repeat for several.", show_default="all of netage's"),
    ] = None,
    study: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="A result, whose data and ground truth are used.", show_default="a simulation"
        ),
    ] = None,
    network: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="In place of --study, as for run.")] = None,
    expression: Annotated[Path | None, typer.Option(metavar="FILE", help="With --network.")] = None,
    samples: options.Samples = None,
    ids: options.Ids = None,
    truth: options.Truth = None,
    thresholds: options.Thresholds = 10,
    permutations: options.Permutations = 1_000_000,
    simulations: Annotated[int, typer.Option(help="Simulated studies of each regime.")] = 10,
    shuffles: Annotated[int, typer.Option(help="Reruns with the samples' ages shuffled.")] = 20,
    splits: Annotated[int, typer.Option(help="Splits of the donors into halves.")] = 5,
    seed: Seed = 0,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Rank propagation methods by recovery, false calls, replication, known genes and cost."""
    options.log_to_terminal(quiet)
    data, known = None, options.named_sets(truth or [])
    if study and not (network or expression or samples or ids):
        result = netage.load_result(study)
        stored = {
            name: genes for name, genes in result.truth.items() if name not in result.parameters.negative_controls
        }
        data, known = result.study, stored | known
    elif network and expression and not study:
        names = netage.read_identifiers(ids) if ids else None
        try:
            inputs = netage.read_network(network, ids=names), netage.read_expression(expression, samples or None)
        except InputError as error:
            raise InputError(f"{error} The options for reading are netage run's; give its result as --study.") from None
        data = netage.Study(*inputs, ids=names)
    elif study or network or expression or samples or ids or truth:
        raise InputError("Give the data either as --study, or as --network with --expression.")
    board = netage.benchmark(
        data,
        methods=method or None,
        against=against or None,
        truth=known or None,
        thresholds=thresholds,
        permutations=permutations,
        simulations=simulations,
        shuffles=shuffles,
        splits=splits,
        seed=seed,
        jobs=jobs,
        progress=not quiet,
        out=out,
        overwrite=overwrite,
    )
    typer.echo(f"{board.summary()}\n\nThe leaderboard is in {out}; open {out / 'report.html'}.")
