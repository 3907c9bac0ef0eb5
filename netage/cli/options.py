"""The options that several commands share."""

import logging
import os
from pathlib import Path
from typing import Annotated

import typer

import netage
from netage.errors import InputError

_EXTENSIONS = {".gz", ".bz2", ".xz", ".zst", ".zip"}

Jobs = Annotated[int | None, typer.Option(help="The most workers to use.", show_default="every core")]
Quiet = Annotated[bool, typer.Option("--quiet", help="Show no progress, only the summary.")]

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a different result or file.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same tables.")]
Samples = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="Sample names and ages, if the expression file lacks them. Repeat to join."),
]
Truth = Annotated[
    list[str] | None,
    typer.Option(metavar="[NAME=]FILE", help="Known aging genes. Repeat for several sets."),
]
Thresholds = Annotated[int, typer.Option(help="Nested subnetworks at each age.")]
Permutations = Annotated[int, typer.Option(help="Shuffles of the ages behind each p-value.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers then do the work.")
]
Methods = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="induced, netwalk, netwalk-star, hotnet2 or hotnet2-star; random-walk, heat-diffusion or product; or "
        "your own, as package.module:function. Repeat for several.",
        show_default="the first five",
    ),
]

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


def named_sets(arguments: list[str]) -> dict[str, "netage.GeneSet"]:
    """The gene sets of ``[NAME=]FILE`` arguments."""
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


def age_range(argument: str | None) -> tuple[float | None, float | None] | None:
    """The bounds of ``MIN:MAX``, either of which may be left out."""
    try:
        low, high = (float(bound) if bound.strip() else None for bound in (argument or ":").split(":"))
    except ValueError:
        raise InputError(f"--age-range must be like 20:100, 20: or :65, not {argument!r}.") from None
    return None if argument is None else (low, high)


def log_to_terminal(quiet: bool) -> None:
    """Show what the library logs, or only its warnings."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("netage").setLevel(logging.WARNING if quiet else logging.INFO)
