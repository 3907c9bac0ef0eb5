"""Inferring a subnetwork for each age."""

from netage.parallel import workers
from netage.propagation.methods import METHODS, MethodLike, checked_restart, find_methods, threshold_count
from netage.propagation.netwalk import netwalk_weights
from netage.propagation.sweep import DynamicNetwork, Sweep
from netage.study import Study, checked_study

__all__ = ["METHODS", "DynamicNetwork", "Sweep", "netwalk_weights", "propagate", "threshold_count"]


def propagate(
    study: Study, method: MethodLike, *, thresholds: int = 100, restart: float | None = None, jobs: int | None = None
) -> Sweep:
    """Infer a subnetwork for every age and threshold.

    Args:
        study: The network and expression.
        method: ``induced``, ``netwalk``, ``netwalk-star``, ``hotnet2`` or ``hotnet2-star``; a rival, such as
            ``random-walk``; or your own, as a function, as ``package.module:function`` or by its installed name.
        thresholds: How many nested subnetworks to make at each age. ``induced`` has only one.
        restart: The walk's chance of restarting; by default 0.01 for NetWalk, 0.4 for HotNet2 and 0.5 for
            ``random-walk``.
        jobs: The number of workers; by default one for each core.

    >>> import netage
    >>> propagate(netage.simulate().study(), "netwalk-star")[25]
    <DynamicNetwork: netwalk-star at threshold 25, 24 snapshots>
    """
    checked_study(study)
    (found,) = find_methods([method]).values()
    restarts = checked_restart([found.name], {} if restart is None else {found.name: restart})
    with workers(jobs):
        return found.sweep(study, thresholds, restarts.get(found.name))
