"""The commands that add to a finished result."""

from pathlib import Path
from typing import Annotated, Any

import typer

import netage
from netage.cli import options
from netage.cli.options import Jobs, Overwrite, Quiet
from netage.errors import InputError, chosen

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a finished run.", show_default=False)]
Go = Annotated[Path, typer.Option(metavar="FILE", help=options.GO_HELP)]
Threshold = Annotated[
    int | None, typer.Option(help="The threshold that stands in for pooled.", show_default="a quarter of the way up")
]
_CONTROLS = ("shuffling", "rewiring", "stability")


def enrich(
    folder: Folder,
    go: Go,
    ontology: options.OntologyFile = None,
    evidence: options.Evidence = None,
    exclude_evidence: options.ExcludeEvidence = None,
    namespace: options.Namespace = None,
    species: options.Species = None,
    ids: options.Ids = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Find the GO terms of the predictions and the ground truth."""
    result = loaded(folder, quiet)
    annotations = options.annotations(go, ontology, evidence, exclude_evidence, namespace, species, ids)
    _conclude(
        netage.enrich(result, annotations, jobs=jobs, progress=not quiet, out=folder, overwrite=overwrite), folder
    )


def gsea(
    folder: Folder,
    go: Go,
    ontology: options.OntologyFile = None,
    evidence: options.Evidence = None,
    exclude_evidence: options.ExcludeEvidence = None,
    namespace: options.Namespace = None,
    species: options.Species = None,
    ids: options.Ids = None,
    method: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Repeat for several.", show_default="netwalk-star")
    ] = None,
    subnetwork: Annotated[str, typer.Option(metavar="pooled|threshold-K", help="A reported subnetwork.")] = "pooled",
    centrality: Annotated[
        str | None, typer.Option(metavar="NAME", help="The one to rank by.", show_default="each gene's strongest")
    ] = None,
    min_size: Annotated[int, typer.Option(help="The fewest ranked genes of a term.")] = 15,
    max_size: Annotated[int, typer.Option(help="The most ranked genes of a term.")] = 500,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Run preranked GSEA on the genes by signed trend."""
    found = netage.gsea(
        loaded(folder, quiet),
        options.annotations(go, ontology, evidence, exclude_evidence, namespace, species, ids),
        methods=method or None,
        subnetwork=subnetwork,
        centrality=centrality,
        min_size=min_size,
        max_size=max_size,
        progress=not quiet,
        out=folder,
        overwrite=overwrite,
    )
    _conclude(found, folder)


def compare(
    folder: Folder,
    size: Annotated[
        int | None, typer.Option(help="The genes of each list, against a baseline.", show_default="either list's own")
    ] = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Compare the methods with each other and with no propagation."""
    _conclude(netage.compare_methods(loaded(folder, quiet), size=size, out=folder, overwrite=overwrite), folder)


def candidates(folder: Folder, overwrite: Overwrite = False, quiet: Quiet = False) -> None:
    """List the predicted genes that are new."""
    _conclude(netage.novel_candidates(loaded(folder, quiet), out=folder, overwrite=overwrite), folder)


def topology(
    folder: Folder,
    method: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Repeat for several.", show_default="all")
    ] = None,
    threshold: Threshold = None,
    instances: Annotated[int, typer.Option(help="Random graphs of each model for each snapshot; 0 for none.")] = 3,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Measure global topology across ages and methods."""
    found = netage.measure_topology(
        loaded(folder, quiet),
        methods=method or None,
        threshold=threshold,
        instances=instances,
        jobs=jobs,
        progress=not quiet,
        out=folder,
        overwrite=overwrite,
    )
    _conclude(found, folder)


def controls(
    folder: Folder,
    control: Annotated[
        list[str] | None, typer.Option(metavar="|".join(_CONTROLS), help="Repeat for several.", show_default="all")
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Repeat for several; rewiring takes the first.",
            show_default="netwalk-star; shuffling: all",
        ),
    ] = None,
    shuffles: Annotated[int, typer.Option(help="Shuffling: orderings of the ages.")] = 100,
    rewirings: Annotated[int, typer.Option(help="Rewiring: randomised dynamic networks of each kind.")] = 100,
    rewiring: Annotated[
        list[str] | None,
        typer.Option(metavar="uniform|degree", help="Rewiring: whether to keep the degrees.", show_default="both"),
    ] = None,
    threshold: Threshold = None,
    halves: Annotated[int, typer.Option(help="Stability: half-samples.")] = 20,
    threshold_step: Annotated[
        int | None, typer.Option(help="Stability: pool every so many thresholds.", show_default="a tenth of them")
    ] = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Test the predictions by shuffled ages, rewiring and half-samples."""
    from netage.propagation.methods import find_methods

    wanted, result = chosen("control", control or _CONTROLS, _CONTROLS), loaded(folder, quiet)
    if halves % 2:  # now, and not after the other controls
        raise InputError(f"--halves must be even, since half-samples come in pairs, not {halves}.")
    shared: dict[str, Any] = {"jobs": jobs, "progress": not quiet, "out": folder, "overwrite": overwrite}
    names = [name if name in result.sweeps else next(iter(find_methods(name))) for name in method or []]
    if "shuffling" in wanted:
        _conclude(netage.shuffling_control(result, methods=names or None, shuffles=shuffles, **shared), folder)
    if "rewiring" in wanted:
        how: dict[str, Any] = {"kinds": rewiring or ("uniform", "degree"), "rewirings": rewirings}
        _conclude(
            netage.rewiring_control(result, method=names[0] if names else None, threshold=threshold, **how, **shared),
            folder,
        )
    if "stability" in wanted:
        how = {"halves": halves, "threshold_step": threshold_step}
        _conclude(netage.stability_control(result, methods=method or None, **how, **shared), folder)


def loaded(folder: Path, quiet: bool) -> "netage.Result":
    options.log_to_terminal(quiet)
    return netage.load_result(folder)


def _conclude(supplement: "netage.Supplement", folder: Path) -> None:
    typer.echo(f"{supplement.summary()}\n\nThe tables are in {folder}; start with {supplement.name}.tsv.")
    typer.echo(f"'netage report {folder}' adds them to the page.")


COMMANDS = (enrich, gsea, compare, candidates, topology, controls)
