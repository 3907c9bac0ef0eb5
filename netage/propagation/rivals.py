"""Simpler methods to measure the paper's against."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import factorial

from netage.arrays import Floats
from netage.network import Network
from netage.propagation.adapters import edge_method, gene_method
from netage.study import Study

WALK_RESTART = 0.5
_ERROR = 1e-14  # the share of walks that are longer than those followed
_HEAT_STEPS = 18


@gene_method(all_at_once=True)  # type: ignore[untyped-decorator]
def random_walk(study: Study, restart: float = WALK_RESTART) -> Floats:
    """The visits of a walk that restarts at genes in proportion to their scores."""
    steps = np.arange(math.ceil(math.log(_ERROR) / math.log1p(-restart)))
    return _walk(study, restart * (1 - restart) ** steps)


@gene_method(all_at_once=True)  # type: ignore[untyped-decorator]
def heat_diffusion(study: Study) -> Floats:
    """``exp(A·D⁻¹ − I)·w``: the scores spread for one unit of time, which is a walk of Poisson length."""
    return _walk(study, 1 / (math.e * factorial(np.arange(_HEAT_STEPS))))


@edge_method
def product(network: Network, scores: Floats) -> Floats:
    """No propagation: an edge weighs the product of its genes' scores."""
    return np.asarray(scores[network.pairs].prod(axis=1))


def _walk(study: Study, chances: Sequence[float] | Floats) -> Floats:
    """Where the scores end up, if a walk takes k steps with ``chances[k]``."""
    spread, scores = study.network.adjacency / study.network.degree, study.scores().to_numpy()
    total = np.zeros_like(scores)
    for chance in chances[::-1]:
        total = chance * scores + spread @ total
    return total
