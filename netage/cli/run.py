"""The commands that make a result."""

from pathlib import Path
from typing import Annotated

import typer

import netage
from netage.cli import options
from netage.cli.options import Jobs, Overwrite, Quiet, Seed, log_to_terminal
from netage.errors import InputError

Out = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the result.")]


def run(
    network: Annotated[
        list[Path],
        typer.Option(
            metavar="FILE", help="Interactions. Repeat to merge several, or to add STRING's or HotNet2's names."
        ),
    ],
    expression: Annotated[
        Path, typer.Option(metavar="FILE", help="A GEO, GCT, Excel, Parquet or AnnData file, or a table.")
    ],
    out: Out,
    samples: options.Samples = None,
    truth: options.Truth = None,
    negative_control: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]FILE", help="A set that is scored, but never picks a threshold."),
    ] = None,
    method: options.Methods = None,
    centrality: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="degree, clustering, coreness, graphlet_degree, closeness or eccentricity. Repeat for several.",
            show_default="all",
        ),
    ] = None,
    thresholds: options.Thresholds = 100,
    permutations: options.Permutations = 1_000_000,
    grouping: Annotated[
        str,
        typer.Option(metavar="balanced|age", help="Snapshots from groups of equal size, or one for each age."),
    ] = "balanced",
    max_groups: Annotated[int, typer.Option(help="The most snapshots of the balanced grouping.")] = 64,
    network_columns: Annotated[
        str | None, typer.Option(metavar="A,B", help="A plain network's two gene columns, by name or number from 1.")
    ] = None,
    species: options.Species = None,
    interactions: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KINDS", help="The network's kinds of evidence to keep, or 'any'.", show_default="physical"
        ),
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(help="The lowest score of an interaction.", show_default="none; STRING: 400")
    ] = None,
    platform: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The microarray's table of probes and genes.")
    ] = None,
    scale: Annotated[
        str, typer.Option(metavar="auto|log|linear|counts", help="What the expression values are.")
    ] = "auto",
    detection: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Detection p-values or P/M/A calls, genes × samples.")
    ] = None,
    age_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The ages, or any ordered number.", show_default="age")
    ] = None,
    age_range: Annotated[
        str | None, typer.Option(metavar="MIN:MAX", help="The ages to keep; either end may be left out.")
    ] = None,
    age_transform: Annotated[
        str | None, typer.Option(metavar="log|rank", help="Test trends against this of the ages.")
    ] = None,
    drop_unknown_ages: Annotated[
        bool,
        typer.Option("--drop-unknown-ages", help="Leave out samples whose age is missing, censored or unreadable."),
    ] = False,
    subset: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONDITION", help="Keep these samples: tissue=cortex, 'note!=bad' or 'rin>=7'. Repeat for several."
        ),
    ] = None,
    adjust: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Remove this effect, such as batch's. Repeat for several."),
    ] = None,
    donor: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="The donors, or 'none'.", show_default="donor, subject, individual or patient"
        ),
    ] = None,
    ids: options.Ids = None,
    orthologs: Annotated[Path | None, typer.Option(metavar="FILE", help="Pairs of genes of two species.")] = None,
    go: Annotated[Path | None, typer.Option(metavar="FILE", help=options.GO_HELP)] = None,
    ontology: options.OntologyFile = None,
    evidence: options.Evidence = None,
    exclude_evidence: options.ExcludeEvidence = None,
    namespace: options.Namespace = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: options.Scheduler = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Analyse a network and expression at many ages."""
    log_to_terminal(quiet)
    reading = ontology, evidence, exclude_evidence, namespace
    if go is None and any(reading):
        raise InputError("--ontology, --evidence, --exclude-evidence and --namespace need annotations: --go.")
    identifiers = netage.read_identifiers(ids, species=species) if ids else None
    graph = netage.read_network(
        network,
        columns=_columns(network_columns),
        species=species,
        interactions=interactions,
        min_score=min_score,
        ids=identifiers,
    )
    values = netage.read_expression(
        expression,
        samples or None,
        platform=platform,
        scale=scale,
        detection=detection,
        age_column=age_column,
        age_range=options.age_range(age_range),
        drop_unknown_ages=drop_unknown_ages,
        subset=subset,
        adjust=adjust or (),
        donor=donor,
    )
    result = netage.analyze(
        netage.Study(
            graph,
            values,
            ids=identifiers,
            orthologs=orthologs,
            grouping=grouping,
            age_transform=age_transform,
            max_groups=max_groups,
        ),
        methods=method or None,
        truth=options.named_sets(truth or []),
        negative_control=options.named_sets(negative_control or []),
        go=None if go is None else options.annotations(go, *reading, None if orthologs else species),
        thresholds=thresholds,
        centralities=centrality or None,
        permutations=permutations,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        progress=not quiet,
        out=out,
        overwrite=overwrite,
    )
    _conclude(result, result.summary(), out)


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
    _conclude(result, "\n".join(lines), out)


def _conclude(result: "netage.Result", summary: str, out: Path) -> None:
    typer.echo(summary)
    page = netage.write_report(result, out)
    typer.echo(f"\nThe result is in {out}; open {page}.")


def _columns(argument: str | None) -> list[str | int] | None:
    return [int(word) - 1 if word.strip().isdecimal() else word for word in argument.split(",")] if argument else None
