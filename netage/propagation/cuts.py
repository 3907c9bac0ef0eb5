"""Turning weights into the threshold at which each item enters."""

import numpy as np

from netage.arrays import Floats, Ints

MAX_THRESHOLDS = 10_000
ENTRY_TYPE = np.uint16
# Twin genes have equal weights, but sums taken in another order differ in their last bits.
TIE = 1e-11


def entry_thresholds(weights: Floats, considered: int, thresholds: int, *, logarithmic: bool = True) -> Ints:
    """Threshold k keeps what is at or above the ``ceil(k·considered/thresholds)``-th largest weight.

    Ties at a cut are kept, and what no threshold keeps gets 0.

    >>> entry_thresholds(np.array([5.0, 3.0, 3.0, 2.0, 1.0]), considered=4, thresholds=2).tolist()
    [1, 1, 1, 2, 0]
    """
    ranks = -(-np.arange(1, thresholds + 1) * considered // thresholds)
    cuts = np.sort(-weights)[np.minimum(ranks, len(weights)) - 1]
    entry = np.searchsorted(cuts + TIE * (1 if logarithmic else np.abs(cuts)), -weights) + 1
    return np.where(entry <= thresholds, entry, 0).astype(ENTRY_TYPE)
