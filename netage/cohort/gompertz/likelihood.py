"""The likelihood, and its maximum. The log hazard is linear in the coefficients, so there is at most one."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from netage.arrays import Floats
from netage.cohort.errors import ConvergenceError
from netage.cohort.gompertz.hazard import moments
from netage.cohort.survival import FollowUp

_LONGEST = 17  # the paper's years of follow-up
_STEPS, _HALVINGS, _TOLERANCE = 60, 40, 1e-7


class Likelihood(NamedTuple):
    """`alpha` and `beta` are terms × people, each beginning with ones. Coefficients come in that order."""

    alpha: Floats
    beta: Floats
    entry: Floats
    time: Floats
    event: Floats

    def predictors(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """Each person's log α and β."""
        return coefficients[..., : len(self.alpha)] @ self.alpha, coefficients[..., len(self.alpha) :] @ self.beta

    def at(self, coefficients: Floats) -> "Point":
        log_alpha, beta = self.predictors(coefficients)
        integrals = moments(log_alpha, beta, self.entry, self.time)
        with np.errstate(over="ignore", invalid="ignore"):  # a step may go far too far
            value = self.event @ (log_alpha + beta * self.time) - integrals[0].sum()
        return Point(coefficients, float(value), integrals)

    def gradient(self, point: "Point") -> Floats:
        for_alpha, for_beta = self._residuals(point)
        return np.concatenate([self.alpha @ for_alpha, self.beta @ for_beta])

    def information(self, point: "Point") -> Floats:
        """Minus the second derivatives."""
        zero, one, two = point.moments
        return self._products(zero, one, two)

    def spread(self, point: "Point") -> Floats:
        """The sum of the outer products of each person's gradient."""
        for_alpha, for_beta = self._residuals(point)
        return self._products(for_alpha**2, for_alpha * for_beta, for_beta**2)

    def _residuals(self, point: "Point") -> tuple[Floats, Floats]:
        return self.event - point.moments[0], self.event * self.time - point.moments[1]

    def _products(self, for_alpha: Floats, mixed: Floats, for_beta: Floats) -> Floats:
        split = len(self.alpha)
        whole = np.empty((split + len(self.beta),) * 2)
        whole[:split, :split] = (self.alpha * for_alpha) @ self.alpha.T
        whole[split:, split:] = (self.beta * for_beta) @ self.beta.T
        whole[split:, :split] = (self.beta * mixed) @ self.alpha.T
        whole[:split, split:] = whole[split:, :split].T
        return whole


class Point(NamedTuple):
    """The log-likelihood at some coefficients."""

    coefficients: Floats
    value: float
    moments: Floats


class Maximum(NamedTuple):
    point: Point
    information: Floats

    def waic(self, likelihood: Likelihood) -> float:
        """WAIC under the Laplace approximation N(maximum, V), to second order: ``−2·l + k + tr(V·spread)``.

        Averaging each person's likelihood over it costs k/2 and gains half the trace; the penalty is the trace.
        """
        trace = np.trace(np.linalg.solve(self.information, likelihood.spread(self.point)))
        return float(-2 * self.point.value + len(self.information) + trace)


def rescaled(follow_up: FollowUp) -> tuple[FollowUp, float]:
    """In a unit that makes the longest time the paper's 17, so that its priors mean the same in days and in years."""
    unit = float(follow_up.time.max()) / _LONGEST
    return FollowUp(follow_up.entry / unit, follow_up.time / unit, follow_up.event), unit


def maximise(likelihood: Likelihood, terms: list[str], start: Floats | None = None) -> Maximum:
    """By Newton's method. Steps must vanish, since the gains also do while a coefficient runs off to infinity."""
    if start is None:
        start = np.zeros(len(terms))
        start[0] = np.log(likelihood.event.sum() / (likelihood.time - likelihood.entry).sum())
    point, step = likelihood.at(start), start
    for _ in range(_STEPS):
        information = likelihood.information(point)
        _, solved, failure = dposv(information, likelihood.gradient(point))
        if failure or not np.isfinite(solved).all():
            break
        step = solved
        if np.abs(step).max() < _TOLERANCE:
            return Maximum(point._replace(coefficients=point.coefficients + step), information)
        trials = (likelihood.at(point.coefficients + step / 2**halvings) for halvings in range(_HALVINGS))
        floor = point.value - 1e-12 * abs(point.value)  # rounding hides the last gains
        if (better := next((trial for trial in trials if trial.value >= floor), None)) is None:
            break
        point = better
    raise ConvergenceError(
        f"The fit did not converge: {terms[np.abs(step).argmax()]} has no finite estimate. That happens with a "
        "category that has no events, or with too few events for the terms. Merge categories, or use fewer columns."
    )
