"""How well the model does: on people whom it has not seen, and against Kaplan–Meier."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats
from netage.cohort.cox import cox_fit
from netage.cohort.gompertz.fit import fit_rows
from netage.cohort.gompertz.hazard import cumulative_hazard
from netage.cohort.gompertz.model import GompertzFit
from netage.cohort.gompertz.selection import select
from netage.cohort.learning import in_folds, split
from netage.cohort.markers import Roles
from netage.cohort.people import People
from netage.cohort.survival import FollowUp, concordance, kaplan_meier

VALIDATION = {"fold": int, "rows": int, "events": int, "gompertz": float, "cox": float, "adjusted_only": float}
_GROUPS, _TIMES = 4, 50


def cross_validate(people: People, roles: Roles, method: str, folds: int, seed: int, progress: bool) -> pd.DataFrame:
    """Concordance in each fold. Screening, selection and a maximum-likelihood fit are repeated without it."""
    found = in_folds(_held_out, (people, roles, method, seed), split(people.follow_up.event, folds, seed), progress)
    rows = [(number, *row) for number, row in enumerate(found, 1)]
    return pd.DataFrame(rows, columns=list(VALIDATION)).astype(VALIDATION)


def _held_out(people: People, roles: Roles, method: str, seed: int, held: Bools) -> tuple[Any, ...]:
    chosen = select(people, roles, ~held, method, seed)
    fit = fit_rows(people, ~held, chosen.alpha, chosen.beta, None, chosen.considered)
    training, _ = people.complete(chosen.considered, ~held)
    names = list(dict.fromkeys(chosen.alpha + chosen.beta))
    design = people.columns.design(names, training)
    test = people.columns.familiar(design.covariates.values(), people.complete(names, held)[0])
    table, (entry, time, event) = people.table[test], people.follow_up.of(test)
    cox = np.zeros(len(table))
    if names:
        encoded = np.vstack([each.encode(table) for each in design.covariates.values()])
        cox = cox_fit(design.matrix(names)[1:], people.follow_up.of(training))[0] @ encoded
    plain = fit_rows(people, training, roles.adjusted, [], None)
    scores = (concordance(time, event, risk, entry=entry) for risk in (fit.risk(table), cox, plain.risk(table)))
    return len(table), event.sum(), *scores


def curves(fit: GompertzFit, table: pd.DataFrame, follow_up: FollowUp) -> pd.DataFrame:
    """Observed and fitted survival in each quarter of risk, lowest first, over the times at which it is watched."""
    risk, (log_alpha, beta) = fit.risk(table).to_numpy(), fit.parameters(table).to_numpy().T
    groups = np.unique(np.searchsorted(np.quantile(risk, np.arange(1, _GROUPS) / _GROUPS), risk), return_inverse=True)[
        1
    ]
    parts = [
        _curve(log_alpha[groups == group], beta[groups == group], follow_up.of(groups == group)).assign(group=group + 1)
        for group in range(groups.max() + 1)
    ]
    return pd.concat(parts, ignore_index=True)[["group", "time", "at_risk", "kaplan_meier", "se", "fitted"]]


def _curve(log_alpha: Floats, beta: Floats, follow_up: FollowUp) -> pd.DataFrame:
    """The fitted hazard is the mean over those at risk, which is what Kaplan–Meier estimates."""
    entry, time, event = follow_up
    # It starts once a twentieth have entered: one early death among a few would pull the whole curve down.
    times, hazards = np.linspace(np.quantile(entry, 0.05), time.max(), _TIMES), [0.0]
    for start, stop in pairwise(times):
        begin, end = np.maximum(entry, start), np.minimum(time, stop)
        exposure = np.maximum(end - begin, 0).sum()
        hazards.append(cumulative_hazard(log_alpha, beta, begin, end).sum() * (stop - start) / (exposure or np.inf))
    late = time >= times[0]
    steps = kaplan_meier(time[late], event[late], entry=np.maximum(entry, times[0])[late])
    last = steps.index.searchsorted(times, side="right")
    return pd.DataFrame(
        {
            "time": times,
            "at_risk": [np.count_nonzero((entry <= each) & (time >= each)) for each in times],
            "kaplan_meier": np.append(1.0, steps["survival"])[last],
            "se": np.append(0.0, steps["se"])[last],
            "fitted": np.exp(-np.cumsum(hazards)),
        }
    )
