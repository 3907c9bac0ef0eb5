"""Telling a gene's own trend from a drift of the whole network.

When snapshots grow or shrink with age, every gene's closeness follows. A trend is *specific* if it stays
significant once its centrality's mean over all genes has been regressed out of every series.
"""

import numpy as np

from netage.arrays import Bools, Floats, Ints
from netage.jit import kernel
from netage.trends.series import Series, prepare, standardise
from netage.trends.shuffles import Shuffles
from netage.trends.stopping import run_shuffles

_EXPLAINED = 1e-12  # a series with no more than this share of its variance left is the mean, but for rounding


def specific_series(values: Floats, series: Series, significant: Bools, shuffles: Shuffles, level: float) -> Bools:
    """Which of the `significant` series, prepared from groups × families × genes, are specific."""
    family = series.row // values.shape[-1]
    tested = np.flatnonzero(np.isin(family, family[significant]))
    specific = np.zeros(len(family), bool)
    if not len(tested):
        return specific
    means = prepare(values.mean(axis=-1), shuffles)
    drift = np.zeros((values.shape[1], len(values)))
    drift[means.row] = means.values
    residuals = standardise(_regress_out(series.values, tested, drift, family), shuffles.ages)
    left = tested[residuals.row]
    outcome = run_shuffles(residuals, family[left], shuffles, level, need_p=False, wanted=significant[left])
    specific[left] = outcome.significant & significant[left]
    return specific


@kernel
def _regress_out(unit: Floats, tested: Ints, drift: Floats, family: Ints) -> Floats:
    """Groups × tested series: what their family's drift leaves of them. Both are centred, and of length 1 or 0."""
    groups = unit.shape[1]
    residuals = np.empty((groups, len(tested)))
    for column, index in enumerate(tested):
        slope = 0.0
        for group in range(groups):
            slope += unit[index, group] * drift[family[index], group]
        is_left = 1 - slope * slope > _EXPLAINED
        for group in range(groups):
            residuals[group, column] = is_left * (unit[index, group] - slope * drift[family[index], group])
    return residuals
