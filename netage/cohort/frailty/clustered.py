"""Least squares whose errors allow for any dependence within an animal (Bell and McCaffrey 2002)."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, stats

from netage.arrays import Floats, Ints

_NOTHING = 1e-9


class Estimate(NamedTuple):
    estimate: float
    se: float
    low: float
    high: float
    p: float
    df: float


def clustered_slope(outcome: Floats, cause: Floats, others: Floats, cluster: Ints) -> Estimate | None:
    """That of the cause beside rows × `others`, which may be collinear; None if they account for it.

    The usual sandwich and its normal law reject too often when few animals are treated. Here the residuals are
    corrected for leverage, and Student's t gets the degrees of freedom that the design has.
    """
    basis = linalg.orth(others / np.maximum(np.linalg.norm(others, axis=0), 1e-300), _NOTHING)
    own = cause - basis @ (basis.T @ cause)
    if own @ own <= _NOTHING * (cause @ cause):
        return None
    weights, basis = own / (own @ own), np.column_stack([basis, own / np.linalg.norm(own)])
    residuals, order = outcome - basis @ (basis.T @ outcome), np.argsort(cluster, kind="stable")
    _, starts, sizes = np.unique(cluster[order], return_index=True, return_counts=True)
    parts = [
        _corrected(basis, weights, residuals, order[starts[sizes == size, None] + np.arange(size)])
        for size in np.unique(sizes)
    ]
    sums, norms, shared = (np.concatenate(each) for each in zip(*parts, strict=True))
    diagonal, lengths = norms - (shared**2).sum(axis=1), (shared**2).sum(axis=1)
    squares = diagonal @ diagonal + ((shared.T @ shared) ** 2).sum() - lengths @ lengths
    slope, se = float(weights @ outcome), float(np.linalg.norm(sums))
    if se <= _NOTHING * abs(slope) or squares <= 0:
        return Estimate(slope, *[np.nan] * 5)
    df = float(diagonal.sum() ** 2 / squares)
    reach = float(stats.t.isf(0.025, df)) * se
    return Estimate(slope, se, slope - reach, slope + reach, float(2 * stats.t.sf(abs(slope) / se, df)), df)


def _corrected(basis: Floats, weights: Floats, residuals: Floats, rows: Ints) -> tuple[Floats, Floats, Floats]:
    """For clusters × rows of one size. The weights are multiplied by ``(I − H)^−½`` of their cluster."""
    vectors, values, _ = np.linalg.svd(basis[rows], full_matrices=False)
    left = 1 - values**2
    gain = np.where(left > _NOTHING, np.maximum(left, _NOTHING) ** -0.5, 0) - 1
    corrected = weights[rows] + np.einsum("cij,cj->ci", vectors, gain * np.einsum("cij,ci->cj", vectors, weights[rows]))
    return (
        (corrected * residuals[rows]).sum(axis=1),
        (corrected**2).sum(axis=1),
        np.einsum("ci,cik->ck", corrected, basis[rows]),
    )
