"""Does the score foretell death, and does mortality level off as the theory says?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from netage.arrays import Floats
from netage.cohort import columns, outcomes
from netage.cohort.columns import Names, problem
from netage.cohort.covariates import Columns
from netage.cohort.cox import cox_fit
from netage.cohort.frailty.dynamics import bands
from netage.cohort.frailty.visits import Score, Visits, groups_of, scores_in, usual_sex
from netage.cohort.gompertz.fit import fit_gompertz
from netage.cohort.learning import split
from netage.cohort.survival import FollowUp, concordance, kaplan_meier
from netage.cohort.tables import TableLike, as_table

STRATA = {"sex": str, "age": float, "rows": int, "deaths": int}
STRATA |= dict.fromkeys(("spearman", "p", "concordance", "cox_spearman", "cox_concordance"), float)
HAZARD = {
    "from": float,
    "to": float,
    "deaths": int,
    **dict.fromkeys(("hazard", "low", "high", "gompertz", "plateau"), float),
}
_LEAST_DEATHS, _FOLDS, _AGE_BANDS, _HAZARD_BANDS = 8, 5, 8, 12


def remaining_life(table: pd.DataFrame, remaining: str, event: str | None, event_value: Any) -> FollowUp:
    """From each visit on. It is unknown where the time is negative, since the death cannot be that animal's."""
    time = columns.numbers(table, remaining)
    died = np.ones(len(table)) if event is None else outcomes.flags(table, event, event_value)
    outcomes.check_blanks(table, str(event), died, time)
    follow_up = FollowUp(np.zeros(len(table)), np.where(time < 0, np.nan, time), died)
    if died[follow_up.known].sum() < _LEAST_DEATHS:
        raise problem(table, f"fewer than {_LEAST_DEATHS} rows have a {remaining!r} that ends in death.")
    return follow_up


def mortality_association(
    table: TableLike,
    *,
    score: Score,
    age: str,
    remaining: str,
    event: str | None = None,
    event_value: Any = None,
    subject: str | None = None,
    sex: str | None = None,
    features: Names = (),
    seed: int = 0,
) -> pd.DataFrame:
    """For each sex and age: Spearman's correlation with remaining life among those who died, and concordance among all.

    Args:
        remaining: The column with the time from the visit to death or censoring. Negative ones are left out.
        event: The column that says which it was; without it, all died.
        features: With these, a Cox model trained on other subjects' deaths is scored beside it.

    The other arguments are as for `autocorrelation`.
    """
    table = as_table(table)
    scores, follow_up, sex = (
        scores_in(table, score),
        remaining_life(table, remaining, event, event_value),
        usual_sex(table, sex),
    )
    names = columns.find_all(table, features)
    read, sexes = Columns(table, names, False, ()), groups_of(table, sex)
    visits = Visits.of(table, subject, age, read.complete(names, follow_up.known & ~np.isnan(scores)))
    own, sexes = follow_up.of(visits.rows), sexes[visits.rows]
    risks = [scores[visits.rows], *([_supervised(read, names, visits, sexes.codes, own, seed)] if names else [])]
    strata = pd.DataFrame({"sex": sexes, "band": bands(visits.age, _AGE_BANDS), "subject": visits.subject})
    rows = [
        (
            sex,
            visits.age[part.index].mean(),
            len(part),
            own.event[part.index].sum(),
            *_measures(risks, visits.age, own, part.index.to_numpy()),
        )
        for (sex, _), part in strata.drop_duplicates().groupby(["sex", "band"], observed=True)
        if own.event[part.index].sum() >= _LEAST_DEATHS and np.ptp(own.time[part.index][own.event[part.index] == 1])
    ]
    return pd.DataFrame(rows, columns=list(STRATA)).astype(STRATA)


def _measures(risks: list[Floats], ages: Floats, follow_up: FollowUp, rows: Any) -> Iterator[float]:
    (_, time, event), centred = follow_up.of(rows), ages[rows] - ages[rows].mean()
    for number, whole in enumerate(risks):
        risk = whole[rows] - centred * (centred @ whole[rows]) / (
            centred @ centred + 1e-12
        )  # a band may hold several ages
        found = stats.spearmanr(risk[event == 1], time[event == 1])
        yield from (found.statistic, *[found.pvalue] * (number == 0), concordance(time, event, risk))
    yield from [np.nan] * 2 * (2 - len(risks))


def _supervised(read: Columns, names: list[str], visits: Visits, sexes: Any, follow_up: FollowUp, seed: int) -> Floats:
    used = np.isin(np.arange(len(read.table)), visits.rows)
    features = read.design(names, used).matrix(names)[1:, np.argsort(np.argsort(visits.rows))]
    terms = np.vstack(
        [features, (visits.age - visits.age.mean()) / (visits.age.std() or 1), sexes == np.unique(sexes)[1:, None]]
    )
    # Blood counts follow from each other, which Cox regression cannot bear; their principal components do not.
    axes, sizes, _ = np.linalg.svd(terms - terms.mean(axis=1, keepdims=True), full_matrices=False)
    terms, risks = axes[:, sizes > 1e-3 * sizes[0]].T @ terms, np.empty(len(sexes))
    for held in (fold[visits.subject] for fold in split(np.zeros(visits.subjects), _FOLDS, seed, "cox")):
        risks[held] = cox_fit(terms[:, ~held], follow_up.of(~held))[0] @ terms[:, held]
    return risks


def late_life_hazard(
    table: TableLike,
    *,
    age: str,
    remaining: str,
    event: str | None = None,
    event_value: Any = None,
    subject: str | None = None,
) -> pd.DataFrame:
    """In bands of age: Nelson and Aalen's ``hazard`` with its 95% interval, and that of a ``gompertz`` fit.

    ``plateau`` is the level that the theory gives late in life: the fit's own rate of aging. Each subject is at risk
    from its first visit that has a remaining life. The arguments are as for `mortality_association`.
    """
    table = as_table(table)
    follow_up = remaining_life(table, remaining, event, event_value)
    visits = Visits.of(table, subject, age, follow_up.known)
    first = np.unique(visits.subject, return_index=True)[1]
    _, time, died = follow_up.of(visits.rows[first])
    lives = pd.DataFrame({"entry": visits.age[first], "time": visits.age[first] + time, "died": died})
    log_alpha, beta = fit_gompertz(lives, time="time", event="died", entry="entry").estimates
    steps = kaplan_meier(lives["time"], died, entry=lives["entry"])
    # The last few deaths are left out: with one or two at risk, a step of the estimate is all noise.
    end = steps.index[steps["at_risk"] >= min(_LEAST_DEATHS, steps["at_risk"].max())].max()
    edges = np.linspace(
        lives["entry"].min(), end, int(np.clip(died.sum() // (2 * _LEAST_DEATHS), 2, _HAZARD_BANDS)) + 1
    )
    deaths, summed = (
        np.histogram(steps.index, edges, weights=each)[0]
        for each in (steps["events"], steps["events"] / steps["at_risk"])
    )
    hazard, reach = summed / np.diff(edges), np.exp(1.96 / np.sqrt(np.maximum(deaths, 1)))
    fitted = np.exp(log_alpha + beta * (edges[1:] + edges[:-1]) / 2)
    columns = edges[:-1], edges[1:], deaths, hazard, hazard / reach, hazard * reach, fitted, beta
    return pd.DataFrame(dict(zip(HAZARD, columns, strict=True))).astype(HAZARD)
