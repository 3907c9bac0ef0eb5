"""A score between groups at single visits, and beside other markers."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from netage.cohort import columns
from netage.cohort.columns import Names, problem
from netage.cohort.frailty.clustered import clustered_slope
from netage.cohort.frailty.visits import Score, Visits, groups_of, scores_in, usual_sex
from netage.cohort.outcomes import check_one_row_each, subject_column
from netage.cohort.tables import TableLike, as_table
from netage.errors import examples

_GROUPS = "group", "rows", "control_rows", "difference", "low", "high", "p", "welch_p"
_MARKERS = {"marker": str, "rows": int, "r": float, "adjusted_r": float, "p": float}
_LEAST = 8


def compare_groups(
    table: TableLike, *, score: Score, group: str, control: Any, by: Names | None = None, subject: str | None = None
) -> pd.DataFrame:
    """Each group's mean score less the control's, by Student's t, with Benjamini and Hochberg's ``q`` over all rows.

    Args:
        score: A column's name, or a value for each row.
        control: The value of `group` that the others are compared with.
        by: Columns within whose values to compare; by default those called age and sex. No animal may be twice
            in one.
        subject: The column that names the animals, if it is not called ``id`` or the like.
    """
    table = as_table(table)
    names = [str(name) for name in table.columns]
    by = (
        [*columns.with_role(names, "age"), *columns.with_role(names, "sex")]
        if by is None
        else columns.find_all(table, by)
    )
    groups, scores = columns.as_levels(columns.cells_of(table, group)), scores_in(table, score)
    if (control := columns.as_level(control)) not in groups.categories:
        raise problem(table, f"{group!r} is never {control!r}. It holds {examples(groups.categories, 6)}.")
    frame = pd.DataFrame({"score": scores, "group": groups}).dropna()
    strata = [pd.Series(groups_of(table, name))[frame.index] for name in by if name != columns.find(table, group)]
    rows, alone = [], 0
    for stratum, part in frame.groupby(strata or [pd.Series(0, frame.index)], observed=True):
        check_one_row_each(table.iloc[part.index], subject=subject_column(table, subject))
        compared = list(_differences(part, control))
        rows += [(*stratum[: len(strata)], *row) for row in compared]
        alone += (part["group"] != control).sum() - sum(row[1] for row in compared)
    if not rows:
        raise problem(
            table, f"no group shares its {' and '.join(by) or 'table'} with two controls. Choose other strata (--by)."
        )
    if alone:
        lost = (
            f"{alone:,} rows share their {' and '.join(by) or 'table'} with too few of their group or of the controls"
        )
        if alone > (frame["group"] != control).sum() / 2:
            raise problem(table, f"{lost}. Round the ages, or choose other strata (--by).")
        logging.getLogger("netage").warning("%s, and are left out.", lost)
    found = pd.DataFrame(rows, columns=[*(name for name in by if name != columns.find(table, group)), *_GROUPS])
    return found.assign(q=stats.false_discovery_control(found["p"]))


def _differences(part: pd.DataFrame, control: str) -> Iterator[tuple[Any, ...]]:
    controls = part["score"][part["group"] == control]
    for name, own in part[part["group"] != control].groupby("group", observed=True)["score"]:
        if min(own.nunique(), controls.nunique()) > 1:
            test, welch = (stats.ttest_ind(own, controls, equal_var=equal) for equal in (True, False))
            yield (
                name,
                len(own),
                len(controls),
                own.mean() - controls.mean(),
                *test.confidence_interval(),
                test.pvalue,
                welch.pvalue,
            )


def marker_correlations(
    table: TableLike, *, score: Score, markers: Names, age: str, subject: str | None = None, sex: str | None = None
) -> pd.DataFrame:
    """Each marker's correlation ``r`` with the score, and that which is left beyond age and sex, strongest first.

    ``p`` is of the latter, and allows for repeated visits of a subject. ``q`` is Benjamini and Hochberg's. Each marker
    is taken in all the rows that have it. The other arguments are as for `autocorrelation`.
    """
    table = as_table(table)
    subject = subject_column(table, subject)
    scores, sexes, rows = scores_in(table, score), groups_of(table, usual_sex(table, sex)).codes, []
    for name in columns.find_all(table, markers):
        values = columns.numbers(table, name)
        usable = ~np.isnan(scores + values + columns.numbers(table, age))
        found: tuple[float, ...] = (np.nan,) * 3
        if usable.sum() >= _LEAST and np.ptp(values[usable]):
            visits = Visits.of(table, subject, age, usable)
            own, (ours, theirs) = sexes[visits.rows], (each[visits.rows] for each in (scores, values))
            if slope := clustered_slope(theirs, ours, visits.age_terms(own), visits.subject):
                left = [visits.beyond_age(each, own) for each in (ours, theirs)]
                found = (
                    np.corrcoef(ours, theirs)[0, 1],
                    left[0] @ left[1] / (np.linalg.norm(left, axis=1).prod() + 1e-9),
                    slope.p,
                )
        rows.append((name, usable.sum(), *found))
    result = pd.DataFrame(rows, columns=list(_MARKERS)).astype(_MARKERS)
    tested = result["p"].dropna()
    return result.assign(q=pd.Series(stats.false_discovery_control(tested), tested.index)).sort_values(
        "p", ignore_index=True
    )
