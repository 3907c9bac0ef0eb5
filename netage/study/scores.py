"""From measurements to each gene's mean, activity and score in each group."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from netage.arrays import Bools, Floats, Ints
from netage.errors import InputError
from netage.expression import Expression


class Levels(NamedTuple):
    """Expression by network gene and group."""

    means: Floats  # NaN where the gene was not measured
    active: Bools
    fill: Floats  # per group


def group_levels(
    expression: Expression, samples: pd.DataFrame, position: Ints, genes: int, detection_quantile: float
) -> Levels:
    """Average over each gene's probes and each group's samples. `position` is each row's network gene."""
    # A fixed order of rows and columns keeps the sums, to the last bit, free of the file's order.
    values = expression.values[samples.index].to_numpy()
    names, _ = pd.factorize(expression.values.index, sort=True)
    gene = np.where(position >= 0, position, genes + names)
    order = np.lexsort((np.nansum(values, axis=1), gene))
    values, gene = values[order], gene[order]
    present = ~np.isnan(values)
    if expression.detected is None:
        detected = values > np.quantile(values[present], detection_quantile)
    else:
        detected = expression.detected[samples.index].to_numpy()[order] & present

    to_genes = sparse.csr_array((np.ones(len(gene)), (gene, np.arange(len(gene)))), (genes + len(gene), len(gene)))
    to_groups = sparse.csr_array((samples["weight"], (np.arange(len(samples)), samples["group"])))

    def total(cells: Floats | Bools) -> Floats:
        return np.asarray(to_genes @ (cells @ to_groups))

    measurements = total(present)
    measured = measurements > 0
    means = np.divide(total(np.nan_to_num(values)), measurements, np.full(measured.shape, np.nan), where=measured)
    active = 2 * total(detected) > measurements + 1e-9  # weights such as 1/3 do not add up exactly
    inactive = measured & ~active
    fill = np.nanmin(means, axis=0)
    np.divide(means.sum(axis=0, where=inactive), inactive.sum(axis=0), fill, where=inactive.any(axis=0))

    # In a group where a gene has no value, the fill would pass for a change of expression. Its overall level cannot.
    gene, group = np.nonzero(~measured & measured.any(axis=1, keepdims=True))
    means[gene, group] = np.nansum(means, axis=1)[gene] / measured.sum(axis=1)[gene]
    active[gene, group] = (2 * active.sum(axis=1) > measured.sum(axis=1))[gene]
    return Levels(means[:genes], active[:genes], fill)


def gene_scores(levels: Levels, *, star: bool, floor: float, source: object) -> tuple[Floats, int]:
    """Genes × groups of positive scores, and how many of them were raised to the floor."""
    scores = np.where(~np.isnan(levels.means) if star else levels.active, levels.means, levels.fill)
    if not (scores > 0).any(axis=0).all():
        raise InputError(f"{source}: at one age no network gene has a value above 0. Check for samples that failed.")
    lowest = floor * np.nanmedian(np.where(scores > 0, scores, np.nan), axis=0)
    return np.maximum(scores, lowest), int((scores < lowest).sum())
