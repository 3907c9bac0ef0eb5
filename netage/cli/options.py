"""The options that several commands share."""

import logging
from pathlib import Path
from typing import Annotated

import typer

import netage

Jobs = Annotated[int | None, typer.Option(help="The most workers to use.", show_default="every core")]
Quiet = Annotated[bool, typer.Option("--quiet", help="Show no progress, only the summary.")]

GO_HELP = "GO annotations: GAF, gene2go or GMT."
OntologyFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="An OBO file, to give each gene its terms' ancestors too.")
]
Evidence = Annotated[
    list[str] | None,
    typer.Option(metavar="CODES", help="Evidence codes to keep: IDA,IMP, say, or 'experimental'.", show_default="all"),
]
ExcludeEvidence = Annotated[list[str] | None, typer.Option(metavar="CODES", help="Codes to leave out, such as IEA.")]
Namespace = Annotated[
    list[str] | None, typer.Option(metavar="BP|MF|CC", help="The branches of GO to keep.", show_default="all")
]
Species = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The one to take from files of several: human, mouse, or a taxonomy number."),
]
Ids = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="FILE", help="HGNC's table, gene_info, or a map of identifiers to symbols. Repeat for several."
    ),
]


def annotations(
    go: Path,
    ontology: Path | None,
    evidence: list[str] | None,
    exclude_evidence: list[str] | None,
    namespace: list[str] | None,
    species: str | None,
    ids: list[Path] | None = None,
) -> "netage.Annotations":
    """The annotations that the options describe."""
    return netage.read_annotations(
        go,
        ontology=ontology,
        evidence=evidence,
        exclude_evidence=exclude_evidence,
        namespaces=namespace,
        species=species,
        ids=ids or None,
    )


def log_to_terminal(quiet: bool) -> None:
    """Show what the library logs."""
    if not quiet:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("netage").setLevel(logging.INFO)
