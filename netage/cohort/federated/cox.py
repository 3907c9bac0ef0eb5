"""Cox regression with a baseline for each site, by Newton's method on the sum of their likelihoods."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.cohort.columns import Names, listed
from netage.cohort.covariates import dependent_terms
from netage.cohort.errors import ConvergenceError
from netage.cohort.federated.federation import Federation, Sites, as_federation
from netage.cohort.federated.harmony import Survey, Terms, term_names
from netage.cohort.federated.regression import coefficient_table
from netage.errors import InputError, examples

_ROUNDS, _TOLERANCE = 40, 1e-7
_LONGEST_STEP = 1  # in log hazard, for a standard deviation of any combination of the terms


@dataclass(frozen=True, eq=False)
class CoxFit:
    """A stratified Cox model.

    Attributes:
        table: Each term's log hazard ratio (``estimate``), ``se``, 95% interval and ``p``. They are NaN for a term
            that varies at no site.
        rows: How many each site gave, with so many `events`.
    """

    table: pd.DataFrame
    rows: dict[str, int]
    events: dict[str, int]

    @property
    def coefficients(self) -> "pd.Series[float]":
        """By predictor."""
        return self.table["estimate"]


def stratified_cox(federation: Federation, models: Mapping[str, dict[str, Any]], terms: Terms) -> CoxFit:
    """`models` has each site's ``time``, ``event`` and ``scores``."""
    names = term_names(terms)
    slopes, step, best = np.zeros(len(names)), np.zeros(len(names)), -np.inf
    for _ in range(_ROUNDS):
        found = federation.ask_each(
            "cox_derivatives", {site: own | {"terms": terms, "slopes": slopes + step} for site, own in models.items()}
        )
        value, gradient, information, events = (
            np.sum([each[part] for each in found.values()], axis=0)
            for part in ("value", "gradient", "information", "events")
        )
        if value < best - 1e-12 * abs(best):
            step = step / 2
            continue
        slopes, best, (varies, covariance) = slopes + step, value, _inverse(information, names)
        step = covariance @ gradient
        if (length := np.sqrt(np.maximum(step @ gradient, 0))) < _TOLERANCE:
            estimates, errors = (
                np.where(varies, each, np.nan) for each in (slopes + step, np.sqrt(covariance.diagonal()))
            )
            rows, counts = ({site: each[part] for site, each in found.items()} for part in ("rows", "events"))
            return CoxFit(coefficient_table(names, estimates, errors, np.inf), rows, counts)
        step *= min(1, _LONGEST_STEP * np.sqrt(events) / length)
    raise ConvergenceError(f"The Cox model did not converge in {names[np.abs(step).argmax()]}. It may have no events.")


def _inverse(information: Floats, names: list[str]) -> tuple[Any, Floats]:
    varies = information.diagonal() > 1e-20
    sizes, covariance = np.sqrt(information.diagonal()[varies]), np.zeros_like(information)
    scaled = information[np.ix_(varies, varies)] / np.outer(sizes, sizes)
    if together := dependent_terms(np.array(names)[varies].tolist(), scaled):
        raise InputError(f"{examples(together, 8)} are collinear within the sites. Leave one out.")
    covariance[np.ix_(varies, varies)] = np.linalg.inv(scaled) / np.outer(sizes, sizes)
    return varies, covariance


def federated_cox(
    sites: Sites, *, time: str, event: str, predictors: Names, categorical: Names = (), may_differ: Names = ()
) -> CoxFit:
    """Cox regression over all sites, stratified by site. `event` is 1 or 0, yes or no, true or false.

    The other arguments are as for `federated_regression`.
    """
    federation, names = as_federation(sites), listed(predictors)
    if not names or {time, event}.intersection(names):
        raise InputError("Give at least one predictor, and not the time or the event.")
    terms = Survey.of(federation, names, listed(categorical), listed(may_differ)).terms(names)
    return stratified_cox(
        federation, {site: {"time": time, "event": event, "scores": {}} for site in federation.names}, terms
    )
