"""Checks of an analysis, made before any work starts."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from netage.errors import InputError, examples
from netage.io import GeneSet, read_genes
from netage.io.files import as_path
from netage.result.storage import FILES
from netage.result.tables import UNION
from netage.study import Study
from netage.trends.shuffles import MIN_GROUPS, Shuffles, plan_shuffles

_FEW_ORDERINGS = 5_000


def checked_sets(
    option: str, given: Mapping[str, Iterable[Any]] | None, study: Study, methods: Iterable[str]
) -> dict[str, GeneSet]:
    """Read the ground-truth sets of an option. Each must have a name of its own and a gene of the network."""
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(name, str) and name.strip() for name in given):
        raise InputError(f'{option} must give each set a name, as in {option}={{"genage": genes}}.')
    sets = {name: read_genes(genes) for name, genes in given.items()}
    for name, genes in sets.items():
        if name.rpartition("/")[0] in (*methods, UNION):
            raise InputError(f"Ground truth {examples([name])} is named like a set of predictions. Rename it.")
        if not study.members(genes, needed_as=f"Ground truth {examples([name])}").any():
            raise InputError(f"Ground truth {examples([name])} is empty. Give it genes, or leave it out.")
    return sets


def check_inputs_survive(record: Mapping[str, Any], folder: Path) -> None:
    """Refuse an input that has the place of one of the result's files, as a sheet ``samples.tsv`` may."""
    inputs = dict(record["inputs"])
    sources = [*inputs.pop("truth").values(), *inputs.values()]
    written = {(folder / file).resolve() for file in FILES}
    for name in (name for source in sources if source["sha256"] for name in source["name"].split(" + ")):
        if as_path(name).resolve() in written:
            raise InputError(
                f"{name}: is an input, and the result would replace it. Move it, or choose another folder."
            )


def study_shuffles(study: Study, permutations: int, seed: int) -> Shuffles:
    """The shuffles of the study's ages, provided that its snapshots are enough."""
    source = study.expression.samples_source
    if (
        len(study.groups) < MIN_GROUPS <= study.samples["weight"].sum().round()
        and study.options["grouping"] == "balanced"
    ):
        raise InputError(f"{source}: gives only {len(study.groups)} snapshots. Raise --max-groups.")
    return plan_shuffles(study.trend_ages, permutations, seed, source, study.donors)


def design_notes(study: Study, shuffles: Shuffles, level: float) -> list[str]:
    """Warnings about a design that can find nothing, or can find what is not there."""
    notes = []
    by_age = study.options["grouping"] == "age" and study.donors is None
    sizes = study.samples.groupby("group")["weight"].sum().round()
    if by_age and sizes.min() < sizes.max():
        notes.append(
            f"Snapshots rest on {sizes.min():.0f} to {sizes.max():.0f} samples each. A mean of few is noisier than "
            "a mean of many and centralities follow the noise, so if group size goes with age, genes are called "
            "that do not change. The balanced grouping avoids this."
        )

    if shuffles.exact:
        mirrored = np.allclose(
            shuffles.ages, -shuffles.ages[np.lexsort((-shuffles.ages, shuffles.block))]
        )  # then an ordering ties with its reverse
        least_p = (1 + mirrored) / shuffles.total
        cause = f"The {len(study.ages)} snapshots have only {shuffles.total:,} orderings"
        regroup = "Try the balanced grouping." if by_age else "Raise --max-groups."
        remedy = regroup if sizes.max() > 1 else "More samples are needed."
    else:
        least_p = 1 / (shuffles.total + 1)
        cause, remedy = f"There are only {shuffles.total:,} permutations", "Use more."
    if least_p >= level:
        notes.append(f"{cause}, so no q under {level:g} is attainable and no gene can be predicted. {remedy}")
    elif shuffles.total < _FEW_ORDERINGS:
        notes.append(
            f"{cause}, so no p is under {least_p:.2g}, and a gene can be predicted only if at least "
            f"{least_p / level:.0%} of the tested genes reach that. {remedy}"
        )
    return notes
