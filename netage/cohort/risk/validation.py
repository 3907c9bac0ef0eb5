"""Predicted risks against what happened. Those whose fate is known are weighted up for those who were censored."""

from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.cohort.learning import weighted_auc
from netage.cohort.risk.causes import CENSORED, DISEASE
from netage.errors import InputError
from netage.seeds import generator

MEASURES = (
    "people",
    "without_risk",
    "expected",
    "observed",
    "expected_over_observed",
    "auc",
    "brier",
    "brier_without_predictors",
)
_RESAMPLES, _GROUPS, _CASES_A_GROUP = 500, 10, 20
_TAILS = 0.025, 0.975


class Fates:
    """What became of some people within the horizon. Each may count any number of times."""

    def __init__(self, spans: Floats, causes: Floats, horizon: float) -> None:
        self.ended = (spans <= horizon) & (causes != CENSORED)
        self.lost, self.case = (spans < horizon) & (causes == CENSORED), (spans <= horizon) & (causes == DISEASE)
        self._moment = np.unique(np.minimum(spans, horizon), return_inverse=True)[1]

    def weights(self, counts: Floats) -> Floats:
        """One over the chance of still being watched. With these, the share of cases is Aalen and Johansen's."""
        leaving, ended, lost = (np.bincount(self._moment, counts * each) for each in (True, self.ended, self.lost))
        watched = np.cumsum(leaving[::-1])[::-1] - ended
        staying = np.append(1, np.cumprod(1 - lost / np.maximum(watched, 1e-300)))
        return np.asarray(counts * ~self.lost / np.maximum(staying[self._moment], 1e-300))


def validate(
    risks: Floats, spans: Floats, causes: Floats, horizon: float, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The measures, and the calibration in groups of predicted risk; both with 95% intervals from resampling."""
    unscored, (risks, spans, causes) = (
        np.isnan(risks).sum(),
        (each[~np.isnan(risks)] for each in (risks, spans, causes)),
    )
    fates, ranks = Fates(spans, causes, horizon), np.unique(risks.round(12), return_inverse=True)[1]
    if not fates.case.any() or fates.case.all():
        raise InputError(
            f"{'Everyone' if fates.case.any() else 'Nobody'} has the disease within the horizon: a single class."
        )
    if not (spans >= horizon - 1e-9).any() and causes[spans.argmax()] == CENSORED:
        raise InputError(
            f"The horizon of {horizon:g} is beyond these people's follow-up of {spans.max():g}. Choose a shorter one."
        )
    count = int(np.clip(fates.case.sum() // _CASES_A_GROUP, 2, _GROUPS))
    groups = np.unique(np.searchsorted(np.quantile(risks, np.arange(1, count) / count), risks), return_inverse=True)[1]
    parts = [
        (rows, Fates(spans[rows], causes[rows], horizon))
        for rows in (groups == each for each in range(groups.max() + 1))
    ]

    def measured(counts: Floats) -> list[Any]:
        weights, people = fates.weights(counts), counts.sum()
        expected, observed = counts @ risks, weights @ fates.case
        area, share = weighted_auc(ranks, weights * fates.case, weights * ~fates.case), observed / people
        by_group = [own.weights(counts[rows]) @ own.case / max(counts[rows].sum(), 1) for rows, own in parts]
        ratio = expected / observed if observed else np.inf
        return [
            people,
            unscored,
            expected,
            observed,
            ratio,
            area,
            weights @ (fates.case - risks) ** 2 / people,
            share * (1 - share),
            *by_group,
        ]

    random = generator(seed, "validation")
    draws = [
        measured(np.bincount(random.integers(len(risks), size=len(risks)), minlength=len(risks)) * 1.0)
        for _ in range(_RESAMPLES)
    ]
    found = pd.DataFrame(
        np.vstack([measured(np.ones(len(risks))), np.nanquantile(draws, _TAILS, axis=0, method="nearest")]).T,
        columns=["value", "low", "high"],
    )
    calibration = found[len(MEASURES) :].reset_index(drop=True).rename(columns={"value": "observed"})
    about = {
        "group": np.arange(len(parts)) + 1,
        "people": np.bincount(groups),
        "predicted": np.bincount(groups, risks) / np.bincount(groups),
    }
    return found[: len(MEASURES)].set_axis(pd.Index(MEASURES, name="measure")), pd.DataFrame(about).join(calibration)
