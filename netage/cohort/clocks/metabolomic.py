"""MetaboAge (van den Akker et al. 2020) and MetaboHealth (Deelen et al. 2019)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats
from netage.cohort.clocks.coefficients import age_weights, health_weights
from netage.cohort.clocks.nightingale import metabolites
from netage.cohort.columns import problem
from netage.cohort.tables import TableLike, as_table

_OUTLIER, _OTHER_UNITS, _MANY = 5, 4, 5  # reference deviations of a person's log, and of the median's; people


def metaboage(table: TableLike, coefficients: TableLike) -> pd.DataFrame:
    """Each person's ``metaboage`` from 56 of Nightingale's metabolites, or the ``reason`` that they have none.

    Args:
        coefficients: MiMIR's ``PARAM_metaboAge.rda``, which ``netage fetch mimir`` gets, or the same as a table.
    """
    table, weights = as_table(table), age_weights(coefficients)
    values, names = metabolites(table, weights["term"][1:])
    slopes, means, sds, log_means, log_sds = weights.iloc[1:, 1:].to_numpy(float).T
    distances = (np.log(np.where(values > 0, values, np.nan)) - log_means) / log_sds
    medians = pd.DataFrame(distances).median().to_numpy()
    if len(values) >= _MANY and (np.abs(medians) > _OTHER_UNITS).any():
        worst = int(np.nanargmax(np.abs(medians)))
        raise problem(
            table,
            f"{names[worst]!r} is about {np.nanmedian(values[:, worst]):.3g}, and the reference's {means[worst]:.3g}. "
            "It is in other units, or from a later quantification than the score was made for.",
        )
    faults = {"missing": (np.isnan(values), 1), "zero": (values == 0, 1), "outlying": (np.abs(distances) > _OUTLIER, 0)}
    scores = weights["coef"][0] + np.nan_to_num((values - means) / sds) @ slopes
    return _with_reasons(table, "metaboage", scores, faults, names)


def metabohealth(table: TableLike, coefficients: TableLike) -> pd.DataFrame:
    """Each person's ``metabohealth`` from 14 metabolites, or the ``reason`` that they have none; higher is worse.

    It is standardised over this table, so scores of different tables do not compare. `federated_study` standardises
    over all its sites.

    Args:
        coefficients: MiMIR's ``mort_betas.rda``, or the same as a table.
    """
    table, weights = as_table(table), health_weights(coefficients)
    values, _ = metabolites(table, weights["abbreviation"])
    shifted = (values == 0).any(axis=0)
    return health_scores(table, weights, shifted, *pooled_scale([log_moments(values, shifted)]))


def log_moments(values: Floats, shifted: Bools) -> dict[str, Floats]:
    """For each metabolite: how many have it, the mean of its log, and the squares about that."""
    logs = np.log(values + shifted)
    means = np.nanmean(logs, axis=0)
    return {"counts": (~np.isnan(logs)).sum(axis=0), "means": means, "squares": np.nansum((logs - means) ** 2, axis=0)}


def pooled_scale(moments: Sequence[dict[str, Any]]) -> tuple[Floats, Floats]:
    """The means and standard deviations of several tables together."""
    counts, means, squares = (np.array([each[name] for each in moments]) for name in ("counts", "means", "squares"))
    mean = np.average(means, axis=0, weights=counts)
    return mean, np.sqrt((squares + counts * (means - mean) ** 2).sum(axis=0) / np.maximum(counts.sum(axis=0) - 1, 1))


def health_scores(
    table: pd.DataFrame, weights: pd.DataFrame, shifted: Bools, means: Floats, sds: Floats
) -> pd.DataFrame:
    values, names = metabolites(table, weights["abbreviation"])
    if not (sds > 0).all():
        raise problem(table, f"{names[sds.argmin()]!r} does not vary. MetaboHealth is standardised over a cohort.")
    scores = (np.log(values + shifted) - means) / sds @ weights["beta_value"].to_numpy()
    return _with_reasons(table, "metabohealth", scores, {"missing": (np.isnan(values), 0)}, names)


def _with_reasons(
    table: pd.DataFrame, name: str, scores: Floats, faults: dict[str, tuple[Any, int]], names: list[str]
) -> pd.DataFrame:
    """Each fault is people × metabolites, with how many of it a person may have."""
    reasons = np.full(len(table), "", object)
    for fault, (cells, allowed) in faults.items():
        for row in np.flatnonzero((cells.sum(axis=1) > allowed) & (reasons == "")):
            reasons[row] = f"{fault}: {', '.join(np.array(names)[cells[row]])}"
    return pd.DataFrame({name: np.where(reasons == "", scores, np.nan), "reason": reasons}, table.index)
