"""A person's hazard over that of a reference profile: by a Bayesian network, or by logistic or Cox regression.

The first two compare the cases with the time that everyone was at risk. The odds ratio of that comparison is the
ratio of the hazards, and someone who was censored counts only for as long as they were watched.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats, Ints
from netage.cohort.columns import problem
from netage.cohort.covariates import Columns, Covariate
from netage.cohort.cox import RiskSets, cox_fit
from netage.cohort.learning import logistic
from netage.cohort.screening.bayes import BayesNet, Recipe, learn_network
from netage.cohort.stored import Array
from netage.cohort.survival import FollowUp

METHODS = NETWORK, LOGISTIC, COX = "network", "logistic", "cox"
_ROUNDS, _SETTLED = 30, 1e-3
_AGE_BANDS, _CASES_A_BAND = 10, 100


@dataclass(frozen=True, eq=False)
class RelativeRisk:
    """Either a `network`, or `covariates` with their `slopes`. With neither, it is 1."""

    network: BayesNet | None = None
    reference: tuple[int, ...] = ()  # each predictor's commonest state
    covariates: tuple[Covariate, ...] = ()
    slopes: Array | None = None
    errors: Array | None = None  # of the slopes, from Cox regression

    def of_people(self, table: pd.DataFrame) -> Floats:
        if self.network:
            return self._of_codes(self.network, self.network.read(table))
        return self._of_terms([each.encode(table) for each in self.covariates], len(table))

    def of_rows(self, read: Columns, rows: Bools) -> Floats:
        """An unknown category counts as missing."""
        if self.network:
            return self._of_codes(self.network, self.network.codes(read, rows))
        return self._of_terms(
            [each.terms_of(read.values[each.name][rows]) for each in self.covariates], int(rows.sum())
        )

    def effects(self) -> Iterator[tuple[str, str, float, float]]:
        """Each predictor and state with its relative risk at the reference, and any standard error of its logarithm."""
        if network := self.network:
            for place, variable in enumerate(network.variables):
                codes = np.tile(np.array(self.reference, np.int8)[:, None], len(variable.states))
                codes[place] = range(len(variable.states))
                yield from zip(
                    repeat(variable.covariate.name), variable.states, self._of_codes(network, codes), repeat(np.nan)
                )
        slopes = iter(() if self.slopes is None else self.slopes)
        errors = repeat(np.nan) if self.errors is None else iter(self.errors)
        for each in self.covariates:
            for state, sd in zip(each.levels[1:] or [""], each.sds, strict=True):
                step = 1 if each.levels else each.high - each.low if each.is_binary else sd
                yield (
                    each.name,
                    state or f"+{step:.3g}",
                    float(np.exp(next(slopes) / sd * step)),
                    next(errors) / sd * step,
                )

    def _of_codes(self, network: BayesNet, codes: Ints) -> Floats:
        healthy, diseased = network.chances(np.column_stack([self.reference, codes]).astype(np.int8)).T
        return np.asarray((diseased / healthy)[1:] / (diseased / healthy)[0])

    def _of_terms(self, terms: list[Floats], rows: int) -> Floats:
        return np.ones(rows) if self.slopes is None else np.exp(self.slopes @ np.vstack(terms))


def from_cohort(
    read: Columns, recipe: Recipe, method: str, rows: Bools, follow_up: FollowUp, cause: int
) -> RelativeRisk:
    """That of one cause."""
    cases = (follow_up.event == cause) * 1.0
    if not recipe.predictors:
        return RelativeRisk()
    if method == COX:
        design = read.design(recipe.predictors, rows)
        design.check_independent(recipe.predictors)
        slopes, errors = cox_fit(design.matrix(recipe.predictors)[1:], follow_up._replace(event=cases))
        return RelativeRisk(covariates=tuple(design.covariates.values()), slopes=slopes, errors=errors)
    sets = RiskSets(follow_up)
    return _refined(read, recipe, method, rows, cases, lambda relative: sets.exposure(sets.jumps(cause, relative)))


def from_cases(read: Columns, recipe: Recipe, method: str, rows: Bools, ages: Floats, cases: Floats) -> RelativeRisk:
    """Cases are compared with controls of their own band of age, since the table of rates has the effect of age."""
    if not recipe.predictors:
        return RelativeRisk()
    band = _bands(ages, ages[cases == 1], _AGE_BANDS)
    controls = (1 - cases) * (ages >= ages[cases == 1].min()) * (ages <= ages[cases == 1].max())
    if not controls.any():
        raise problem(read.table, "no control is of the cases' ages.")
    cases = cases * (np.bincount(band, controls) > 0)[band]

    def weights(relative: Floats) -> Floats:
        baseline = np.bincount(band, cases) / np.maximum(np.bincount(band, controls * relative), 1e-300)
        return np.asarray(controls * baseline[band])

    return _refined(read, recipe, method, rows, cases, weights)


def unattributed(relative: Floats, ages: Floats, at: Floats) -> Floats:
    """One minus the attributable risk at these ages, from the cases' relative risks and ages (Bruzzi et al. 1985)."""
    count = int(np.clip(len(ages) // _CASES_A_BAND, 1, _AGE_BANDS))
    by_band = pd.DataFrame({"age": ages, "share": 1 / relative}).groupby(_bands(ages, ages, count)).mean()
    return np.asarray(np.interp(at, by_band["age"], by_band["share"]))


def _bands(ages: Floats, of_cases: Floats, count: int) -> Ints:
    return np.searchsorted(np.quantile(of_cases, np.arange(1, count) / count), ages)


def _refined(
    read: Columns, recipe: Recipe, method: str, rows: Bools, cases: Floats, controls: Callable[[Floats], Floats]
) -> RelativeRisk:
    """The controls' weights are the baseline, which rests on the relative risks, so the two are refined in turn."""
    relative: Floats = np.ones(len(cases))
    found = RelativeRisk()
    for _ in range(_ROUNDS):
        found = _compared(read, recipe, method, rows, cases, controls(relative), found.network)
        earlier, relative = relative, found.of_rows(read, rows)
        if np.abs(np.log(relative / earlier)).max() < _SETTLED:
            break
    return found


def _compared(
    read: Columns, recipe: Recipe, method: str, rows: Bools, cases: Floats, controls: Floats, earlier: BayesNet | None
) -> RelativeRisk:
    controls = controls * controls.sum() / (controls @ controls)  # they now sum to their effective number (Kish 1965)
    if method == NETWORK:
        network = learn_network(read, recipe, rows, cases, controls, earlier)
        commonest = tuple(int(np.bincount(codes[codes >= 0]).argmax()) for codes in network.codes(read, rows))
        return RelativeRisk(network, commonest)
    design = read.design(recipe.predictors, rows)
    design.check_independent(recipe.predictors)
    weights = np.concatenate([controls, cases])
    terms, outcome = np.tile(design.matrix(recipe.predictors)[1:], 2), np.repeat([0.0, 1.0], len(cases))
    slopes = logistic(terms[:, weights > 0], outcome[weights > 0], weights=weights[weights > 0])[1:]
    return RelativeRisk(covariates=tuple(design.covariates.values()), slopes=slopes)
