"""The commands that make a result."""

import os
from pathlib import Path
from typing import Annotated

import typer

import netage
from netage.cli import options
from netage.cli.options import Jobs, Quiet, log_to_terminal
from netage.errors import InputError

_EXTENSIONS = {".gz", ".bz2", ".xz", ".zip"}

Out = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the result.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same tables.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a result that is in the folder.")]


def run(
    network: Annotated[Path, typer.Option(metavar="FILE", help="Interactions, one pair of genes a row.")],
    expression: Annotated[Path, typer.Option(metavar="FILE", help="Log-scale expression, genes × samples.")],
    samples: Annotated[Path, typer.Option(metavar="FILE", help="Sample names, and a column 'age'.")],
    out: Out,
    truth: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]FILE", help="Known aging genes. Repeat for several sets."),
    ] = None,
    negative_control: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]FILE", help="A set that is scored, but never picks a threshold."),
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
    go: Annotated[Path | None, typer.Option(metavar="FILE", help=options.GO_HELP)] = None,
    ontology: options.OntologyFile = None,
    evidence: options.Evidence = None,
    exclude_evidence: options.ExcludeEvidence = None,
    namespace: options.Namespace = None,
    taxon: options.Taxon = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Analyse a network and expression at many ages."""
    log_to_terminal(quiet)
    reading = ontology, evidence, exclude_evidence, namespace, taxon
    if go is None and any(reading):
        raise InputError("--ontology, --evidence, --exclude-evidence, --namespace and --taxon need annotations: --go.")
    study = netage.Study(
        netage.read_network(network, columns=_columns(network_columns)),
        netage.read_expression(expression, samples, detection=detection),
        grouping=grouping,
        max_groups=max_groups,
    )
    result = netage.analyze(
        study,
        methods=method or None,
        truth=_named_sets(truth or []),
        negative_control=_named_sets(negative_control or []),
        go=None if go is None else options.annotations(go, *reading),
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


def demo(out: Out, seed: Seed = 0, jobs: Jobs = None, overwrite: Overwrite = False, quiet: Quiet = False) -> None:
    """Run every method on simulated data with planted aging genes."""
    log_to_terminal(quiet)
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


def _named_sets(arguments: list[str]) -> dict[str, "netage.GeneSet"]:
    files: dict[str, Path] = {}
    for argument in arguments:
        name, named, path = argument.partition("=")
        file = Path(path)
        if not named or os.path.exists(argument):  # noqa: PTH110  (Path.exists can raise)
            file = Path(argument)
            name = (file.with_suffix("") if file.suffix.lower() in _EXTENSIONS else file).stem
        if files.setdefault(name, file) != file:
            raise InputError(f"{file}: another ground-truth set is also called {name!r}. Name it: NAME={file}")
    return {name: netage.read_genes(file) for name, file in files.items()}
