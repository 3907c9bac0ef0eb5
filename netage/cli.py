"""The command line: a thin layer over the Python interface, which it loads only once a command runs."""

import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import netage
from netage.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)

_EXTENSIONS = {".gz", ".bz2", ".xz", ".zip"}

Out = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the result.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same tables.")]
Jobs = Annotated[int | None, typer.Option(help="The most workers to use.", show_default="every core")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a result that is in the folder.")]
Quiet = Annotated[bool, typer.Option("--quiet", help="Show no progress, only the summary.")]


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"netage {netage.__version__}")
        raise typer.Exit


@app.callback()
def _netage(
    _version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find the genes whose place in the protein interaction network changes with age."""


@app.command()
def run(
    network: Annotated[Path, typer.Option(metavar="FILE", help="Interactions, one pair of genes a row.")],
    expression: Annotated[Path, typer.Option(metavar="FILE", help="Log-scale expression, genes × samples.")],
    samples: Annotated[Path, typer.Option(metavar="FILE", help="Sample names, and a column 'age'.")],
    out: Out,
    truth: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]FILE", help="Known aging genes. Repeat for several sets."),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="induced, netwalk, netwalk-star, hotnet2 or hotnet2-star. Repeat for several.",
            show_default="all",
        ),
    ] = None,
    centrality: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="degree, clustering, coreness, graphlet_degree, closeness or eccentricity. Repeat for several.",
            show_default="all",
        ),
    ] = None,
    thresholds: Annotated[int, typer.Option(help="Nested subnetworks at each age.")] = 100,
    permutations: Annotated[int, typer.Option(help="Shuffles of the ages behind each p-value.")] = 1_000_000,
    grouping: Annotated[
        str,
        typer.Option(metavar="balanced|age", help="Snapshots from groups of equal size, or one for each age."),
    ] = "balanced",
    max_groups: Annotated[int, typer.Option(help="The most snapshots of the balanced grouping.")] = 64,
    detection: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Detection p-values or P/M/A calls, genes × samples.")
    ] = None,
    network_columns: Annotated[
        str | None, typer.Option(metavar="A,B", help="The network's two gene columns, by name or number from 1.")
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Analyse a network and expression at many ages."""
    _log_to_terminal(quiet)
    study = netage.Study(
        netage.read_network(network, columns=_columns(network_columns)),
        netage.read_expression(expression, samples, detection=detection),
        grouping=grouping,
        max_groups=max_groups,
    )
    result = netage.analyze(
        study,
        methods=method or None,
        truth={name: netage.read_genes(file) for name, file in _truth_files(truth or []).items()},
        thresholds=thresholds,
        centralities=centrality or None,
        permutations=permutations,
        seed=seed,
        jobs=jobs,
        progress=not quiet,
        out=out,
        overwrite=overwrite,
    )
    _conclude(result.summary(), out)


@app.command()
def demo(out: Out, seed: Seed = 0, jobs: Jobs = None, overwrite: Overwrite = False, quiet: Quiet = False) -> None:
    """Run every method on simulated data with planted aging genes."""
    _log_to_terminal(quiet)
    simulation = netage.simulate(seed=seed)
    truth = {"simulated": simulation.truth}
    result = netage.analyze(
        simulation.study(),
        truth=truth,
        seed=seed,
        jobs=jobs,
        progress=not quiet,
        out=out,
        overwrite=overwrite,
    )
    planted = simulation.planted
    lines = [f"The data is simulated, with {len(planted)} planted aging genes.", "", result.summary(), ""]
    for method in result.sweeps:
        genes = result.genes(method)
        leading = genes[: len(planted)]
        lines.append(
            f"{method} recovered {len(planted.intersection(genes))} of the {len(planted)} planted genes; "
            f"{len(planted.intersection(leading))} are among its first {len(leading)}."
        )
    lines.append("A planted gene also moves its neighbours' positions, so they are rightly predicted too.")
    _conclude("\n".join(lines), out)


def _conclude(summary: str, out: Path) -> None:
    typer.echo(f"{summary}\n\nThe result is in {out}; start with predictions.tsv.")


def _columns(argument: str | None) -> list[str | int] | None:
    return [int(word) - 1 if word.strip().isdecimal() else word for word in argument.split(",")] if argument else None


def _truth_files(arguments: list[str]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for argument in arguments:
        name, named, path = argument.partition("=")
        file = Path(path)
        if not named or os.path.exists(argument):  # noqa: PTH110  (Path.exists can raise)
            file = Path(argument)
            name = (file.with_suffix("") if file.suffix.lower() in _EXTENSIONS else file).stem
        if files.setdefault(name, file) != file:
            raise InputError(f"{file}: another ground-truth set is also called {name!r}. Name it: --truth NAME={file}")
    return files


def _log_to_terminal(quiet: bool) -> None:
    if not quiet:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("netage").setLevel(logging.INFO)


def main() -> None:
    """Run the command line. Bad input exits with status 2 and one message."""
    try:
        app(prog_name="netage")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
