"""From a cohort, or from cases and controls with a table of rates, to a model of absolute risk."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from netage.arrays import Bools, Floats
from netage.cohort.columns import Names, find_all, problem
from netage.cohort.covariates import Columns
from netage.cohort.folder import checksum, kept_in, record_of
from netage.cohort.learning import check_installed, checked_folds, in_folds, split
from netage.cohort.outcomes import check_other_people
from netage.cohort.risk import hazards, relative
from netage.cohort.risk.causes import COMPETING, DISEASE, Causes
from netage.cohort.risk.hazards import Baseline
from netage.cohort.risk.model import AbsoluteRisk, Hazards, Validation
from netage.cohort.risk.relative import COX, METHODS, NETWORK, RelativeRisk
from netage.cohort.risk.validation import validate
from netage.cohort.screening.bayes import Recipe
from netage.cohort.structure.resampling import NamedArcs
from netage.cohort.survival import FollowUp
from netage.cohort.tables import TableLike, as_table
from netage.errors import InputError, chosen, examples
from netage.io.files import FilePath
from netage.parallel import workers

_TABLES = "effects", "arcs", "validation", "calibration"
_MEASURES = {"method": str, "measure": str, "value": float, "low": float, "high": float}
_GROUPS = {"method": str, "group": int, "people": int, **dict.fromkeys(("predicted", "observed", "low", "high"), float)}
_EFFECTS = {"cause": str, "predictor": str, "state": str, **dict.fromkeys(("relative_risk", "low", "high", "p"), float)}
_EVENTS_A_TERM = 5  # with fewer, the competing hazard is the same for everyone


@dataclass(frozen=True)
class _Study:
    read: Columns
    recipe: Recipe
    follow_up: FollowUp
    rates: Baseline | None
    adjust_competing: bool

    def usable(self, method: str) -> Bools:
        rows = self.follow_up.known
        return np.asarray(rows if method == NETWORK else self.read.complete(self.recipe.predictors, rows))

    def fit(self, method: str, rows: Bools) -> Hazards:
        read, own, recipe = self.read, self.follow_up.of(rows), self.recipe.among(self.read, rows)
        if (own.event == DISEASE).all() or not (own.event == DISEASE).any():
            raise problem(
                read.table,
                f"{recipe.outcome!r} has a single class: {(own.event == DISEASE).sum():,} of the {rows.sum():,} "
                "complete rows have the disease.",
            )
        if self.rates is not None:
            cases = (own.event == DISEASE) * 1.0
            disease = relative.from_cases(read, recipe, method, rows, own.entry, cases)
            sick, middles = own.event == DISEASE, (self.rates.starts + self.rates.stops) / 2
            share = relative.unattributed(disease.of_rows(read, rows)[sick], own.entry[sick], middles)
            return Hazards(disease, RelativeRisk(), replace(self.rates, disease=self.rates.disease * share), None)
        disease, competing = relative.from_cohort(read, recipe, method, rows, own, DISEASE), RelativeRisk()
        if self.adjust_competing and (own.event == COMPETING).sum() >= _EVENTS_A_TERM * (len(recipe.predictors) + 1):
            competing = relative.from_cohort(
                read, replace(recipe, required=[], forbidden=[]), method, rows, own, COMPETING
            )
        baseline = hazards.from_cohort(own, disease.of_rows(read, rows), competing.of_rows(read, rows))
        return Hazards(disease, competing, baseline, float((own.time - own.entry).max()))

    def held_out(self, method: str, horizon: float, held: Bools) -> Floats:
        found = self.fit(method, self.usable(method) & ~held)
        relatives = found.disease.of_rows(self.read, held), found.competing.of_rows(self.read, held)
        return found.risks(*relatives, self.follow_up.entry[held], horizon)


def fit_absolute_risk(
    table: TableLike,
    *,
    cause: str,
    time: str | None = None,
    predictors: Names = (),
    age: str | None = None,
    time_unit: str | None = None,
    disease_value: Any = None,
    censored_value: Any = None,
    method: str = NETWORK,
    rates: TableLike | None = None,
    adjust_competing: bool = True,
    categorical: Names = (),
    bins: int = 4,
    algorithm: str = "ges",
    required: NamedArcs = (),
    forbidden: NamedArcs = (),
    horizon: float | None = None,
    validation: TableLike | None = None,
    folds: int = 5,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> AbsoluteRisk:
    """Model the chance of a disease within some time, where other events may come first.

    Args:
        cause: The column with 0 for censored, 1 for the disease and 2 for a competing event.
        time: The column with the length of follow-up.
        age: The column with the age at its start. Hazards then go by age; otherwise, risk runs from time 0.
        time_unit: ``days``, ``weeks``, ``months`` or ``years``. Times are then turned into years, as are horizons.
        disease_value, censored_value: For any other coding of `cause`. All further values are competing events.
        method: What gives the relative risks: ``network``, ``logistic`` or ``cox``.
        rates: For cases and controls, which have no `time`: a population's ``incidence`` and ``competing`` rates
            in bands of age from ``start`` to ``end``.
        adjust_competing: Let the predictors act on the competing hazard too.
        horizon: Given this, all methods are validated: on the table `validation`, or else in so many `folds`.

    The other arguments are as for `fit_screening`.

    >>> from netage import cohort
    >>> table = cohort.simulate_risks().table
    >>> model = fit_absolute_risk(table, time="time", cause="cause", predictors=["x0", "x1"])
    >>> len(model.predict(table, horizon=5))
    5000
    """
    check_installed()
    table, folds, (method,) = as_table(table), checked_folds(folds), chosen("method", [method], METHODS)
    others = None if validation is None else as_table(validation)
    _check_design(time, age, rates, method, horizon, others)
    causes = Causes.of(table, None if rates is not None else time, cause, age, time_unit, disease_value, censored_value)
    names = find_all(table, predictors)
    if own := set(causes.names).intersection(names):
        raise problem(table, f"{examples(own)} is the outcome or the age that hazards go by, so it is no predictor.")
    recipe = Recipe.checked(table, causes.cause, names, algorithm, bins, required, forbidden, seed)
    read, population = (
        Columns(table, recipe.predictors, False, categorical),
        None if rates is None else hazards.from_rates(rates),
    )
    study = _Study(read, recipe, causes.read(table), population, adjust_competing)
    if others is not None:
        check_other_people(table, others, [causes.cause, *filter(None, [causes.time]), *names])
    settings = asdict(recipe) | asdict(causes) | {"method": method, "adjust_competing": adjust_competing}
    settings |= {
        "categorical": find_all(table, categorical),
        "horizon": horizon,
        "folds": folds,
        "other_people": others is not None,
    }
    tables = [(table, [*causes.names, *recipe.predictors])]
    tables += [] if others is None else [(others, [*causes.with_time(others, time).names, *recipe.predictors])]
    tables += [] if population is None else [(pd.DataFrame(asdict(population)), list(asdict(population)))]
    record = record_of(table, "".join(checksum(*each) for each in tables), settings, "scikit-learn")

    def fitted(method: str) -> AbsoluteRisk:
        rows = study.usable(method)
        for name in names:
            read.learn(name, rows & read.present(name))  # refuses one that is constant
        cases, competing = (int((study.follow_up.event[rows] == each).sum()) for each in (DISEASE, COMPETING))
        return AbsoluteRisk(
            causes, study.fit(method, rows), int(rows.sum()), cases, competing, int((~rows).sum()), {}, record
        )

    def validated(method: str, horizon: float) -> Validation:
        if others is not None:
            complete = Columns(others, names, False, categorical).complete(names, np.ones(len(others), bool))
            return fitted(method).validate(others[complete], horizon, time=time, seed=seed)
        return _cross_validated(study, method, horizon, folds, progress)

    def make() -> AbsoluteRisk:
        with workers(jobs):
            model, found = fitted(method), {}
            if horizon is not None and (others is not None or (folds and population is None)):
                model.predict(table[study.usable(method)][:0], horizon)  # refuses a horizon before the folds do
                rivals = [each for each in METHODS if names and (each != COX or population is None)]
                found = {each: validated(each, horizon) for each in dict.fromkeys([method, *rivals])}
        measures = _joined([each.measures.reset_index().assign(method=name) for name, each in found.items()], _MEASURES)
        groups = _joined([each.calibration.assign(method=name) for name, each in found.items()], _GROUPS)
        network = model.hazards.disease.network
        arcs = network.arcs() if network else pd.DataFrame(columns=["from", "to"], dtype=str)
        effects = pd.DataFrame(list(_effects(model.hazards)), columns=list(_EFFECTS)).astype(_EFFECTS)
        return replace(model, tables=dict(zip(_TABLES, (effects, arcs, measures, groups), strict=True)))

    return kept_in(out, "risk", record, _TABLES, make, overwrite)


def _check_design(
    time: str | None, age: str | None, rates: Any, method: str, horizon: float | None, others: Any
) -> None:
    if rates is None and time is None:
        raise InputError("Give the time of follow-up or, for cases and controls, a table of rates.")
    if rates is not None and (age is None or method == COX):
        raise InputError("A table of rates needs the column of age, and the method network or logistic.")
    if others is not None and (horizon is None or time is None):
        raise InputError("Validation on other people needs a horizon, and their time of follow-up.")


def _cross_validated(study: _Study, method: str, horizon: float, folds: int, progress: bool) -> Validation:
    """On those who have every predictor, so that the methods are judged on the same people."""
    (entry, time, cause), judged = study.follow_up, study.usable(COX)
    risks, parts = np.full(len(cause), np.nan), split(cause, folds, study.recipe.seed)
    for held, found in zip(parts, in_folds(study.held_out, (method, horizon), parts, progress), strict=True):
        risks[held] = found
    return Validation(
        *validate(risks[judged], (time - entry)[judged].round(10), cause[judged], horizon, study.recipe.seed)
    )


def _joined(parts: list[pd.DataFrame], types: dict[str, type]) -> pd.DataFrame:
    return pd.concat(parts or [pd.DataFrame(columns=list(types))], ignore_index=True)[list(types)].astype(types)


def _effects(found: Hazards) -> Iterator[tuple[Any, ...]]:
    for cause, each in {"disease": found.disease, "competing": found.competing}.items():
        for predictor, state, ratio, error in each.effects():
            low, high = ratio * np.exp(error * ndtri([0.025, 0.975]))
            yield cause, predictor, state, ratio, low, high, 2 * ndtr(-abs(np.log(ratio)) / error)
