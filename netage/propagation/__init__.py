"""Inferring a subnetwork for each age.

A method is a function ``f(study, *, thresholds)`` that gives, for each group and edge, the threshold at which
the edge enters (0 for never). Later stages see nothing else of it.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from netage.arrays import Ints
from netage.errors import InputError, chosen, examples, fraction, whole_number
from netage.parallel import workers
from netage.propagation.cuts import MAX_THRESHOLDS
from netage.propagation.hotnet2 import HOTNET2_RESTART, hotnet2
from netage.propagation.induced import induced
from netage.propagation.netwalk import NETWALK_RESTART, netwalk, netwalk_weights
from netage.propagation.sweep import DynamicNetwork, Sweep
from netage.study import Study

__all__ = [
    "METHODS",
    "DynamicNetwork",
    "Sweep",
    "checked_restart",
    "netwalk_weights",
    "propagate",
    "threshold_count",
]

METHODS: dict[str, Callable[..., Ints]] = {
    "induced": induced,
    "netwalk": partial(netwalk, star=False),
    "netwalk-star": partial(netwalk, star=True),
    "hotnet2": partial(hotnet2, star=False),
    "hotnet2-star": partial(hotnet2, star=True),
}
_RESTARTS = {
    **dict.fromkeys(("netwalk", "netwalk-star"), NETWALK_RESTART),
    **dict.fromkeys(("hotnet2", "hotnet2-star"), HOTNET2_RESTART),
}


def threshold_count(method: str, thresholds: int) -> int:
    """How many thresholds the method's sweep has, when this many are asked for."""
    thresholds = whole_number("thresholds", thresholds, 1, MAX_THRESHOLDS)
    return 1 if method == "induced" else thresholds


def checked_restart(methods: Sequence[str], restart: Mapping[str, float]) -> dict[str, float]:
    """The restart probability of each method that has one: the one given, or its default."""
    if not isinstance(restart, Mapping):
        raise InputError('restart must name its method, as in restart={"netwalk-star": 0.05}.')
    walks = [method for method in methods if method in _RESTARTS]
    others = [method for method in restart if method not in walks]
    if others:
        raise InputError(f"A restart is given for {examples(others)}, which is not a chosen method with a walk.")
    return {method: fraction("restart", restart.get(method, _RESTARTS[method])) for method in walks}


def propagate(
    study: Study, method: str, *, thresholds: int = 100, restart: float | None = None, jobs: int | None = None
) -> Sweep:
    """Infer a subnetwork for every age and threshold.

    Args:
        study: The network and expression.
        method: ``induced``, ``netwalk``, ``netwalk-star``, ``hotnet2`` or ``hotnet2-star``.
        thresholds: How many nested subnetworks to make at each age. ``induced`` has only one.
        restart: The walk's chance of restarting; by default 0.01 for NetWalk and 0.4 for HotNet2.
        jobs: The number of workers; by default one for each core.

    >>> import netage
    >>> propagate(netage.simulate().study(), "netwalk-star")[25]
    <DynamicNetwork: netwalk-star at threshold 25, 24 snapshots>
    """
    chosen("method", [method], METHODS)
    thresholds = threshold_count(method, thresholds)
    options = {} if restart is None else {"restart": checked_restart([method], {method: restart})[method]}
    with workers(jobs):
        entry = METHODS[method](study, thresholds=thresholds, **options)
    return Sweep(study, method, thresholds, np.ascontiguousarray(entry))
