"""What a learner may ask of the data: tests of conditional independence, and the score of a node's parents."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import chdtrc, stdtr

from netage.arrays import Floats, Ints
from netage.jit import kernel

_MOST_SUBSETS = 25_000
_PRICE_FOR_PREDICTION = 2.0  # AIC's is 1


class Verdict(NamedTuple):
    """Lower is more dependent. Where p-values have all run down to 0, the second field still tells them apart."""

    p: float
    negated_statistic: float


NO_TEST = Verdict(-1.0, 0.0)


class Evidence(Protocol):
    """Variables are numbered from 0 to `count`."""

    count: int

    def weakest(
        self,
        x: int,
        others: Sequence[int],
        given: Iterable[int] = (),
        among: Iterable[int] = (),
        sizes: range = range(1),
    ) -> list[Verdict]:
        """For each of the others: its weakest test against x, given these and any so many from `among`."""

    def score(self, child: int, parents: Iterable[int]) -> float:
        """The child's part of the network's BIC. Higher is better."""


def affordable(pool: int) -> range:
    """The sizes of the subsets that are tried: all for up to 14 variables, to 5 of 20, to 3 of 50 and 2 of 200."""
    total = 0
    for size in range(pool + 1):
        if (total := total + math.comb(pool, size)) > _MOST_SUBSETS:
            return range(size)
    return range(pool + 1)


class Gaussian:
    """Student's t for a partial correlation. Each distinct row has a weight: how often it was seen."""

    def __init__(self, values: Floats, weights: Ints) -> None:
        self.count, self.rows = len(values), float(weights.sum())
        self.covariance: Floats = np.atleast_2d(np.cov(values, fweights=weights))
        # A resample can make a rare category constant. It is then independent of everything.
        self.covariance[np.diag_indices(self.count)] += 1e-12

    def weakest(
        self,
        x: int,
        others: Sequence[int],
        given: Iterable[int] = (),
        among: Iterable[int] = (),
        sizes: range = range(1),
    ) -> list[Verdict]:
        given, among = sorted(given), sorted(among)
        order = np.array([*given, *among, x, *others])
        most = min(sizes.stop - 1, len(among))
        shares = _least_shared(self.covariance, order, len(given), len(among), most)[sizes.start :]
        freedom = np.maximum(self.rows - 2 - len(given) - np.arange(sizes.start, most + 1), 1e-9)[:, None]
        statistics = -np.sqrt(freedom * shares / np.maximum(1 - shares, 1e-15))
        p = 2 * stdtr(freedom, statistics)
        return [
            max(map(Verdict, *each), default=NO_TEST) for each in zip(p.T.tolist(), statistics.T.tolist(), strict=True)
        ]

    def score(self, child: int, parents: Iterable[int]) -> float:
        order = np.array([*sorted(parents), child])
        left = _variance_left(self.covariance, order)
        return -(self.rows * math.log(left) + len(order) * math.log(self.rows)) / 2

    def slopes(self, child: int, parents: Sequence[int]) -> Floats:
        """Those of the child's regression on its parents."""
        return np.linalg.solve(self.covariance[np.ix_(parents, parents)], self.covariance[list(parents), child])


@kernel
def _eliminate(covariance: Floats, order: Ints, factor: Floats, depth: int, pivot: int) -> None:
    """Add a row to the Cholesky factor, for the variables from `pivot` on."""
    row = factor[depth]
    for place in range(pivot, len(order)):
        row[place] = covariance[order[pivot], order[place]]
    for above in factor[:depth]:
        for place in range(pivot, len(order)):
            row[place] -= above[pivot] * above[place]
    scale = 1 / math.sqrt(max(row[pivot], 1e-14))
    for place in range(pivot, len(order)):
        row[place] *= scale


@kernel
def _variance_left(covariance: Floats, order: Ints) -> float:
    factor = np.empty((len(order), len(order)))
    for place in range(len(order)):
        _eliminate(covariance, order, factor, place, place)
    return max(float(factor[-1, -1]) ** 2, 1e-14)


@kernel
def _least_shared(covariance: Floats, order: Ints, given: int, among: int, most: int) -> Floats:
    """Sizes × others: the least squared partial correlation. Each subset extends the factor of a smaller one."""
    x = given + among
    least = np.ones((most + 1, len(order) - x - 1))
    factor, chosen = np.empty((given + most, len(order))), np.empty(most + 1, np.int64)
    for place in range(given):
        _eliminate(covariance, order, factor, place, place)
    size, following = 0, given
    while True:
        for other in range(x + 1, len(order)):
            a, b = order[x], order[other]
            first, second, both = covariance[a, a], covariance[b, b], covariance[a, b]
            for depth in range(given + size):
                first -= factor[depth, x] ** 2
                second -= factor[depth, other] ** 2
                both -= factor[depth, x] * factor[depth, other]
            share = both * both / (first * second) if min(first, second) > 1e-11 else 0.0
            least[size, other - x - 1] = min(least[size, other - x - 1], share)
        while size == most or following == x:
            if size == 0:
                return least
            size -= 1
            following = chosen[size] + 1
        _eliminate(covariance, order, factor, given + size, following)
        chosen[size] = following
        size, following = size + 1, following + 1


class Discrete:
    """The G² test of mutual information, on variables × rows of codes.

    BIC leaves out weak arcs that would still help to predict, so `for_prediction` a parameter costs less.
    """

    def __init__(self, codes: Ints, weights: Ints | Floats, *, for_prediction: bool = False) -> None:
        self._price = _PRICE_FOR_PREDICTION if for_prediction else math.log(weights.sum()) / 2
        self.count, self.rows, self.levels = len(codes), float(weights.sum()), (codes.max(axis=1) + 1).tolist()
        self._codes, self._weights = np.ascontiguousarray(codes[:, weights > 0]), weights[weights > 0].astype(float)

    def weakest(
        self,
        x: int,
        others: Sequence[int],
        given: Iterable[int] = (),
        among: Iterable[int] = (),
        sizes: range = range(1),
    ) -> list[Verdict]:
        given, among, best = list(given), sorted(among), [NO_TEST] * len(others)
        freedom = (self.levels[x] - 1) * (np.array(self.levels)[list(others)] - 1.0)
        for subset in (subset for size in sizes for subset in combinations(among, size)):
            alone, possible = self._fits(x, [*given, *subset], others)
            statistics = np.maximum(2 * (alone[1:] - alone[0]), 0).round(9)
            found = map(Verdict, chdtrc(np.maximum(freedom * possible, 1), statistics).tolist(), (-statistics).tolist())
            best = list(map(max, best, found))
        return best

    def score(self, child: int, parents: Iterable[int]) -> float:
        fits, possible = self._fits(child, list(parents), [])
        return float(fits[0] - (self.levels[child] - 1) * possible * self._price)

    def _fits(self, x: int, given: list[int], others: Sequence[int]) -> tuple[Floats, float]:
        arrays = (np.array(each, np.int64) for each in (self.levels, sorted(given), others))
        return _log_likelihoods(self._codes, self._weights, x, *arrays), math.prod(
            float(self.levels[each]) for each in given
        )


@kernel
def _log_likelihoods(codes: Ints, weights: Floats, x: int, levels: Ints, given: Ints, others: Ints) -> Floats:
    """That of x given these variables, and then given each of the others as well."""
    strata: Ints = np.zeros(len(weights), np.int64)
    count = 1
    for variable in given:
        strata, count = _crossed(strata, count, codes[variable], levels[variable])
    found = np.empty(len(others) + 1)
    found[0] = _log_likelihood(strata, count, codes[x], levels[x], weights)
    for place, other in enumerate(others):
        finer, more = _crossed(strata, count, codes[other], levels[other])
        found[place + 1] = _log_likelihood(finer, more, codes[x], levels[x], weights)
    return found


@kernel
def _crossed(strata: Ints, count: int, codes: Ints, levels: int) -> tuple[Ints, int]:
    """Strata split by one more variable. If there could be more of them than rows, only those seen are numbered."""
    finer = strata * levels + codes
    if count * levels <= len(strata):
        return finer, count * levels
    number, seen = np.full(count * levels, -1), 0
    for row in range(len(finer)):
        if number[finer[row]] < 0:
            number[finer[row]], seen = seen, seen + 1
        finer[row] = number[finer[row]]
    return finer, seen


@kernel
def _log_likelihood(strata: Ints, count: int, codes: Ints, levels: int, weights: Floats) -> float:
    cells, total = np.zeros((count, levels)), 0.0
    for row in range(len(strata)):
        cells[strata[row], codes[row]] += weights[row]
    for stratum in cells:
        size = stratum.sum()
        for cell in stratum:
            total += cell * math.log(cell / size) if cell else 0.0
    return total
