"""The induced subnetwork: no propagation at all."""

from netage.arrays import Ints
from netage.propagation.cuts import ENTRY_TYPE
from netage.study import Study


def induced(study: Study, *, thresholds: int = 1) -> Ints:
    """Keep the edges whose two ends are active. They all enter at the first threshold."""
    active = study.active.to_numpy()
    first, second = study.network.pairs.T
    entry: Ints = (active[first] & active[second]).T.astype(ENTRY_TYPE)
    return entry
