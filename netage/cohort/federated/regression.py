"""Least squares from each site's means and sums of products. It equals that of the pooled rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from netage.arrays import Floats
from netage.cohort.columns import Names, listed
from netage.cohort.covariates import dependent_terms
from netage.cohort.federated.federation import Sites, as_federation
from netage.cohort.federated.harmony import Survey, term_names
from netage.errors import InputError, examples


class Moments(NamedTuple):
    """`products` are about the means."""

    rows: int
    means: Floats
    products: Floats

    @classmethod
    def pooled(cls, parts: Iterable[Any]) -> "Moments":
        parts = [
            each if isinstance(each, Moments) else cls(each["count"], each["means"], each["products"]) for each in parts
        ]
        means = np.average([each.means for each in parts], axis=0, weights=[each.rows for each in parts])
        products = sum(each.products + each.rows * np.outer(each.means - means, each.means - means) for each in parts)
        return cls(sum(each.rows for each in parts), means, np.asarray(products))

    @property
    def sds(self) -> Floats:
        return np.sqrt(self.products.diagonal() / (self.rows - 1))


@dataclass(frozen=True, eq=False)
class Regression:
    """A model of all sites together.

    Attributes:
        table: Each term's ``estimate``, ``se``, 95% interval and ``p``, in its own units.
        rows: How many each site gave. Those with a missing value, and a person's later rows, are `left_out`.
    """

    table: pd.DataFrame
    intercept: float
    rows: dict[str, int]
    left_out: dict[str, int]

    @property
    def coefficients(self) -> "pd.Series[float]":
        """By predictor, without the intercept."""
        return self.table["estimate"]

    @property
    def standard_errors(self) -> "pd.Series[float]":
        """Likewise."""
        return self.table["se"]


def coefficient_table(names: Sequence[str], estimates: Floats, errors: Floats, freedom: float) -> pd.DataFrame:
    reach, p = (
        stats.t.isf(0.025, freedom) * errors,
        2 * stats.t.sf(np.abs(estimates) / np.maximum(errors, 1e-300), freedom),
    )
    columns = {"estimate": estimates, "se": errors, "low": estimates - reach, "high": estimates + reach, "p": p}
    return pd.DataFrame(columns, pd.Index(names, name="term"))


def least_squares(moments: Moments, names: Sequence[str], outcome: int, predictors: Sequence[int]) -> pd.DataFrame:
    """Of one term on some others, and an intercept."""
    sizes, used = np.sqrt(moments.products.diagonal()), [names[each] for each in predictors]
    if constant := [names[each] for each in (outcome, *predictors) if sizes[each] <= 1e-12 * abs(moments.means[each])]:
        raise InputError(f"{examples(constant)} is constant at all sites. Leave it out.")
    own = np.array(predictors)
    correlation = moments.products[np.ix_(own, own)] / np.outer(sizes[own], sizes[own])
    if together := dependent_terms(used, correlation):
        raise InputError(f"{examples(together, 8)} are collinear: one follows from the rest. Leave it out.")
    inverse, freedom = np.linalg.inv(correlation) / np.outer(sizes[own], sizes[own]), moments.rows - len(own) - 1
    slopes = inverse @ moments.products[own, outcome]
    variance = max(moments.products[outcome, outcome] - slopes @ moments.products[own, outcome], 0) / freedom
    return coefficient_table(used, slopes, np.sqrt(variance * inverse.diagonal()), freedom)


def federated_regression(
    sites: Sites, *, outcome: str, predictors: Names, categorical: Names = (), may_differ: Names = ()
) -> Regression:
    """Linear regression with an intercept over all sites, none of which sends a row.

    Args:
        sites: Tables or `Site` objects, in a list or by name; or a `Coordinator`.
        categorical: Columns of numbers that are codes. Text is always taken as categories.
        may_differ: Columns whose categories, or typical sizes fivefold, truly differ between sites.

    >>> table = pd.DataFrame({"x": range(40), "y": [1.5 * x + x % 2 for x in range(40)]})
    >>> round(float(federated_regression([table[:20], table[20:]], outcome="y", predictors="x").coefficients["x"]), 2)
    1.5
    """
    federation, names = as_federation(sites), [outcome, *listed(predictors)]
    if len(set(names)) < max(len(names), 2):
        raise InputError("Give at least one predictor, and not the outcome.")
    terms = Survey.of(federation, names, listed(categorical), listed(may_differ)).terms(names)
    if terms[0][1]:
        raise InputError(f"{outcome!r} holds categories, where numbers are needed.")
    found = federation.ask("cross_products", terms=terms, groups=[{}], scores={}, once_each=True)
    moments, labels = Moments.pooled(each["groups"][0] for each in found.values()), term_names(terms)
    table = least_squares(moments, labels, 0, range(1, len(labels)))
    rows, left_out = (
        {site: each["groups"][0]["count"] for site, each in found.items()},
        {site: each["left_out"] for site, each in found.items()},
    )
    return Regression(table, float(moments.means[0] - table["estimate"] @ moments.means[1:]), rows, left_out)
