"""NetWalk (Komurov, White and Ram 2010): edges ranked by the flux of a walk that prefers high scores."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from netage.arrays import Floats, Ints
from netage.errors import InputError, fraction
from netage.propagation.cuts import entry_thresholds
from netage.study import Study

NETWALK_RESTART = 0.01
_RESIDUAL = 1e-12


def netwalk(study: Study, *, thresholds: int, star: bool = False, restart: float = NETWALK_RESTART) -> Ints:
    """Threshold k keeps the top ``k/thresholds`` share of the edges, by `netwalk_weights`."""
    weights = _weights(study, star, restart)
    return np.array([entry_thresholds(at_age, len(at_age), thresholds) for at_age in weights])


def netwalk_weights(study: Study, *, star: bool = True, restart: float = NETWALK_RESTART) -> pd.DataFrame:
    """Edges × groups: log2 of an edge's flux over its flux with equal scores, in its weaker direction."""
    edges = pd.MultiIndex.from_frame(study.network.edges)
    return pd.DataFrame(_weights(study, star, restart).T, edges, pd.Index(study.ages, name="age"))


def _weights(study: Study, star: bool, restart: float) -> Floats:
    restart = fraction("restart", restart)
    adjacency = study.network.adjacency
    first, second = study.network.pairs.T.astype(np.intp)
    unbiased = _potential(adjacency, np.ones(len(study.genes)), restart)
    weights = np.empty((len(study.ages), len(first)))
    for group, scores in enumerate(np.ascontiguousarray(study.scores(star=star).T)):
        gain = np.log2(_potential(adjacency, scores, restart) / unbiased)
        log_scores = np.log2(scores)
        weights[group] = np.minimum(gain[first], gain[second]) + (log_scores[first] + log_scores[second])
    return weights


def _potential(adjacency: sparse.csr_array, scores: Floats, restart: float) -> Floats:
    """The y for which the flux from i to j is ``y_i·w_i·w_j``.

    The walk is reversible: edge i–j has conductance ``w_i·w_j``, and a gene's visits are y times the sum of
    its conductances. In y, the equation of the visits is symmetric and positive definite, so conjugate
    gradients solve it in a few dozen steps where plain iteration takes thousands.
    """
    strength = scores * (adjacency @ scores)
    onward = (1 - restart) * scores
    shape = adjacency.shape
    balance = LinearOperator(shape, lambda y: strength * y - onward * (adjacency @ (scores * y)), dtype=float)
    scaling = LinearOperator(shape, lambda residual: residual / strength, dtype=float)
    restarts = restart * scores / scores.sum()
    # The L1 norm is at most √n times the L2 norm that the solver watches.
    potential, _ = cg(balance, restarts, rtol=0, atol=_RESIDUAL / 100 / np.sqrt(len(scores)), M=scaling)
    if not np.abs(balance @ potential - restarts).sum() < _RESIDUAL:
        raise InputError(f"NetWalk did not converge with a restart of {restart:g}. Use a larger one.")
    return np.asarray(potential)
