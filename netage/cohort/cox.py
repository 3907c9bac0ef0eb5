"""Sets at risk, and Cox regression with Breslow's rule for ties."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy import optimize

from netage.arrays import Floats, Ints
from netage.cohort.errors import ConvergenceError
from netage.cohort.survival import FollowUp
from netage.jit import kernel

_FAINT, _WIDEST = 1e-4, 650


class RiskSets:
    """Who is at risk at each moment of an event. Those who enter at 0 are at risk at 0."""

    def __init__(self, follow_up: FollowUp) -> None:
        entry, time, self._cause = follow_up
        self.times = np.unique(time[self._cause > 0])
        self._since: Ints = np.searchsorted(self.times, np.where(entry > 0, entry, -1), side="right")
        self._until: Ints = np.searchsorted(self.times, time, side="right")

    def total(self, weights: Floats) -> Floats:
        """Of those at risk, at each moment."""
        return _spread(self._since, self._until, weights, len(self.times))

    def events(self, cause: int) -> Floats:
        """How many there are at each moment."""
        return np.asarray(np.bincount(self._until, self._cause == cause, len(self.times) + 1)[1:], float)

    def jumps(self, cause: int, relative: Floats) -> Floats:
        """Breslow's estimate of the baseline hazard."""
        return np.asarray(self.events(cause) / np.maximum(self.total(relative), 1e-300))

    def exposure(self, jumps: Floats) -> Floats:
        """The hazard that each person lived through."""
        return _gathered(self._since, self._until, jumps)


@kernel
def _spread(since: Ints, until: Ints, weights: Floats, moments: int) -> Floats:
    """Each weight added to its range of moments, through a binary tree of ranges.

    Differences of cumulative sums would be shorter, but one very large weight wipes out the others in them.
    """
    tree = np.zeros(2 * moments)
    for person, weight in enumerate(weights):
        low, high = since[person] + moments, until[person] + moments
        while low < high:
            tree[low] += weight if low & 1 else 0
            tree[high - 1] += weight if high & 1 else 0
            low, high = (low + 1) >> 1, high >> 1
    for node in range(2, 2 * moments):
        tree[node] += tree[node >> 1]
    return tree[moments:]


@kernel
def _gathered(since: Ints, until: Ints, values: Floats) -> Floats:
    """The sum of the values in each range, through the same tree."""
    moments = len(values)
    tree, sums = np.concatenate((np.zeros(moments), values)), np.zeros(len(since))
    for node in range(2 * moments - 1, 1, -1):
        tree[node >> 1] += tree[node]
    for person in range(len(since)):
        low, high = since[person] + moments, until[person] + moments
        while low < high:
            sums[person] += (tree[low] if low & 1 else 0) + (tree[high - 1] if high & 1 else 0)
            low, high = (low + 1) >> 1, high >> 1
    return sums


class PartialLikelihood:
    """That of terms × people."""

    def __init__(self, terms: Floats, follow_up: FollowUp) -> None:
        self._terms, self._sets = terms - terms.mean(axis=1, keepdims=True), RiskSets(follow_up)
        self._event, self._events = follow_up.event, self._sets.events(1)

    def at(self, slopes: Floats) -> tuple[float, Floats, Floats]:
        """Its logarithm, the gradient of that, and the information."""
        terms, sets, events = self._terms, self._sets, self._events
        scores = slopes @ terms
        scores -= scores.max()
        relative = np.exp(scores)
        at_risk = np.maximum(sets.total(relative), 1e-300)
        expected = relative * sets.exposure(events / at_risk)
        means = np.array([sets.total(term * relative) for term in terms]) / at_risk
        information = (terms * expected) @ terms.T - (means * events) @ means.T
        return float(self._event @ scores - events @ np.log(at_risk)), terms @ (self._event - expected), information


def cox_fit(terms: Floats, follow_up: FollowUp) -> tuple[Floats, Floats]:
    """The coefficients that maximise the partial likelihood, and their standard errors."""
    likelihood = PartialLikelihood(terms, follow_up)

    @lru_cache(1)
    def loss(*values: float) -> tuple[float, Floats, Floats]:
        """The faint prior keeps every slope finite."""
        value, gradient, information = likelihood.at(slopes := np.array(values))
        if np.ptp(slopes @ terms) > _WIDEST:  # the hazards then pass what a float can hold
            value = -np.inf
        prior = _FAINT * np.eye(len(slopes))
        return slopes @ prior @ slopes / 2 - value, prior @ slopes - gradient, prior + information

    # Plain Newton steps overshoot for a rare, strong exposure.
    minimize: Any = optimize.minimize
    found = minimize(
        lambda slopes: loss(*slopes)[:2],
        np.zeros(len(terms)),
        jac=True,
        hess=lambda slopes: loss(*slopes)[2],
        method="trust-exact",
        options={"max_trust_radius": 2, "gtol": 1e-6},
    )
    if not np.abs(found.jac).max() < 1e-3 * max(1, follow_up.event.sum() ** 0.5):
        raise ConvergenceError("Cox regression did not converge. Look for extreme values among the predictors.")
    return np.asarray(found.x), np.sqrt(np.linalg.inv(found.hess).diagonal())
