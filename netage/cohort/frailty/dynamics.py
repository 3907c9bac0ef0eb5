"""How a score moves with age: its memory from visit to visit, and its exponential growth."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special

from netage.arrays import Floats, Ints
from netage.cohort.frailty.visits import Score, Visits, groups_of, scores_in, usual_sex
from netage.cohort.tables import TableLike, as_table
from netage.seeds import generator

_LAGS = {"lag": float, "pairs": int, "subjects": int, "r": float, "low": float, "high": float}
_RATES = {"estimate": str, "rate": float, "low": float, "high": float, "doubling_time": float}
_AGES = {"age": float, "rows": int, "mean": float, "se": float, "fitted": float}
_LEAST, _MOST_APART, _RESAMPLES = 5, 4, 200
FEW_GONE = 0.05  # the share of subjects up to whose loss the growth is fitted
_STEEPEST = 12  # e-fold rises over the span of ages


def bands(values: Floats, most: int) -> Ints:
    """A number for each distinct value or, if there are more than `most`, for each of so many quantiles."""
    few = len(np.unique(values)) <= most
    return np.unique(
        values if few else np.searchsorted(np.quantile(values, np.arange(1, most) / most), values), return_inverse=True
    )[1]


def _read(table: TableLike, score: Score, subject: str | None, age: str) -> tuple[pd.DataFrame, Visits, Floats]:
    table = as_table(table)
    scores = scores_in(table, score)
    visits = Visits.of(table, subject, age, ~np.isnan(scores))
    return table, visits, scores[visits.rows]


def autocorrelation(table: TableLike, *, score: Score, subject: str, age: str, sex: str | None = None) -> pd.DataFrame:
    """The correlation ``r`` of one subject's scores at each ``lag``, beyond age and sex, with its 95% interval.

    Args:
        score: A column's name, or a value for each row.
        sex: By default the column that is called so, if there is one.
    """
    table, visits, scores = _read(table, score, subject, age)
    left = visits.beyond_age(scores, groups_of(table, usual_sex(table, sex)).codes[visits.rows])
    first, second = np.hstack([visits.pairs(apart) for apart in range(1, _MOST_APART + 1)])
    lags, rows = (visits.age[second] - visits.age[first]).round(9), []
    for _, own in pd.Series(lags).groupby(bands(lags, 6)):
        earlier, later = first[own.index], second[own.index]
        if (
            (subjects := len(np.unique(visits.subject[earlier]))) >= _LEAST
            and np.ptp(left[earlier])
            and np.ptp(left[later])
        ):
            r = np.corrcoef(left[earlier], left[later])[0, 1]
            ends = np.tanh(np.arctanh(r * (1 - 1e-15)) + np.array([-1.96, 1.96]) / np.sqrt(subjects - 3))
            rows.append((own.mean(), len(own), subjects, r, *ends))
    return pd.DataFrame(rows, columns=list(_LAGS)).astype(_LAGS)


def aging_rates(
    table: TableLike, *, score: Score, age: str, subject: str | None = None, until: float | None = None, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rate α of ``z ≈ z₀ + c·exp(α·t)`` with its doubling time, and the mean score by age beside that curve.

    The ``growth`` estimate fits the curve, and needs three ages. The ``autoregression`` one follows subjects from visit
    to visit. Their 95% intervals are from resampling subjects.

    Args:
        until: Fit the curve up to this age, or the third. Once the frailest die, the mean levels off. So by default
            it is the age by which 5% of those with repeated visits have had their last.
    """
    _, visits, scores = _read(table, score, subject, age)
    band, rows, (first, second) = bands(visits.age, 30), [], visits.pairs()
    if until is None:
        until = float(np.quantile(visits.age[np.setdiff1d(second, first)], FEW_GONE)) if len(first) else np.inf
    by_age = pd.DataFrame({"age": visits.age, "score": scores}).groupby(band)
    ages = by_age.agg(age=("age", "mean"), rows=("age", "size"), mean=("score", "mean"), se=("score", "sem")).assign(
        fitted=np.nan
    )
    estimates: dict[str, Callable[[Floats], float]] = {}
    if len(ages) >= 3:
        growth = _Growth(visits, scores, band, max(3, int((ages["age"] <= until).sum())))
        estimates["growth"], ages["fitted"] = growth.rate, pd.Series(growth.curve())
        if len(first) >= 2 * _LEAST:
            estimates["autoregression"] = _Autoregression(visits, scores).rate
    for name, estimate in estimates.items():
        rate, draws = estimate(np.ones(len(scores))), [estimate(weights) for weights in _resamples(visits, seed)]
        # A resample without an estimate could lie on either side.
        ends = [
            np.quantile(np.nan_to_num(draws, nan=side), share, method="nearest")
            for side, share in ((-np.inf, 0.025), (np.inf, 0.975))
        ]
        rows.append((name, rate, *ends, np.log(2) / rate if rate > 0 else np.nan))
    return pd.DataFrame(rows, columns=list(_RATES)).astype(_RATES), ages.reset_index(drop=True).astype(_AGES)


def _resamples(visits: Visits, seed: int) -> Iterator[Floats]:
    """Each subject gets an exponential weight (Rubin 1981), so that no age is ever lost."""
    random = generator(seed, "rates")
    return (random.exponential(size=visits.subjects)[visits.subject] for _ in range(_RESAMPLES))


def _risen(rate: float, spans: Floats) -> Floats:
    """``(exp(α·t) − 1)/α``, which is a straight line when α is 0."""
    return np.asarray(spans * special.exprel(rate * spans))


class _Growth:
    """Least squares through the means of the first so many bands of age, weighted by their sizes."""

    def __init__(self, visits: Visits, scores: Floats, band: Ints, count: int) -> None:
        self._count = count
        self._values, self._band = (visits.age - visits.age.min(), scores), band
        self._reach = _STEEPEST / float(np.ptp(visits.age[band < count]))

    def _means(self, weights: Floats) -> list[Floats]:
        sizes = np.bincount(self._band, weights)
        means = (np.bincount(self._band, weights * each) / sizes for each in self._values)
        return [np.asarray(each[: self._count], float) for each in (sizes, *means)]

    def _fitted(self, rate: float, sizes: Floats, ages: Floats, means: Floats) -> Floats:
        risen = _risen(rate, ages) - np.average(_risen(rate, ages), weights=sizes)
        return np.asarray(np.average(means, weights=sizes) + risen * (sizes * risen @ means) / (sizes @ risen**2))

    def rate(self, weights: Floats) -> float:
        sizes, ages, means = self._means(weights)
        bounds = -self._reach, self._reach
        found = optimize.minimize_scalar(
            lambda rate: float(sizes @ (means - self._fitted(rate, sizes, ages, means)) ** 2),
            bounds=bounds,
            options={"xatol": 1e-7 * self._reach},
        )
        return float(found.x) if abs(found.x) < 0.999 * self._reach else np.nan  # at the bound, it is no estimate

    def curve(self) -> Floats:
        everyone = np.ones(len(self._band))
        return self._fitted(self.rate(everyone), *self._means(everyone))


class _Autoregression:
    """``next z = exp(α·Δt)·z + drift``. Noise in z would pull α down, so age and the visit before stand in for it."""

    def __init__(self, visits: Visits, scores: Floats) -> None:
        self._first, second = first, _ = visits.pairs()
        self._spans, self._earlier, self._later = visits.age[second] - visits.age[first], scores[first], scores[second]
        beyond = visits.beyond_age(scores, np.zeros(len(scores), int))
        before = np.where(np.isin(first, second), beyond[first - 1], 0)
        self._instrument = (scores - beyond)[first] + before * (before @ beyond[first]) / (before @ before + 1e-300)
        self._reach = _STEEPEST / float(max(self._spans.max(), 4 * np.median(self._spans)))

    def rate(self, weights: Floats) -> float:
        weights = weights[self._first] * self._spans

        def imbalance(rate: float) -> Any:
            risen = _risen(rate, self._spans)
            left = self._later - (1 + rate * risen) * self._earlier
            return (weights * self._instrument) @ (left - risen * (weights @ left) / (weights @ risen))

        # Steep rates weigh the few longest intervals alone, and can balance too. The gentlest root is the one.
        grid = self._reach * np.array([-1, -0.3, -0.1, -0.03, 0, 0.03, 0.1, 0.3, 1])
        crossings = np.flatnonzero(np.diff(np.sign([imbalance(rate) for rate in grid])))
        if not len(crossings):
            return np.nan
        place = crossings[np.abs(grid[crossings] + grid[crossings + 1]).argmin()]
        return float(optimize.brentq(imbalance, grid[place], grid[place + 1], xtol=1e-7 * self._reach))
