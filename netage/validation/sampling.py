"""Random sets of genes that match a given one in degree, and in being measured."""

from collections.abc import Iterator

import numpy as np

from netage.arrays import Floats, Ints
from netage.jit import kernel

# Drawing can stop once a score has been reached this often, as its p is then large (Besag and Clifford 1991).
ENOUGH_REACHED = 20


def matched_sets(stratum: Ints, pool: Ints, genes: Ints, random: np.random.Generator) -> Iterator[Ints]:
    """Without end: for each of the genes, one from the pool that is in its stratum, and no two the same."""
    pool = pool[np.argsort(stratum[pool], kind="stable")]
    bounds, wanted = np.searchsorted(stratum[pool], np.arange(stratum.max() + 2)), stratum[genes]
    while True:
        yield _draw(pool, bounds, wanted, random.random(len(genes)))


@kernel
def _draw(pool: Ints, bounds: Ints, wanted: Ints, uniform: Floats) -> Ints:
    """The first steps of Fisher and Yates's shuffle, in each stratum's part of the pool."""
    free, chosen = bounds.copy(), np.empty(len(wanted), np.int64)
    for index, stratum in enumerate(wanted):
        place = free[stratum]
        other = place + int(uniform[index] * (bounds[stratum + 1] - place))
        pool[place], pool[other] = pool[other], pool[place]
        chosen[index], free[stratum] = pool[place], place + 1
    return chosen
