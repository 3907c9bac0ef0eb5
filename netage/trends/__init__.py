"""Testing whether series rise or fall with age, by permutation."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netage.arrays import Bools, Floats
from netage.errors import InputError, examples, fraction
from netage.parallel import workers
from netage.trends.correction import benjamini_hochberg
from netage.trends.drift import specific_series
from netage.trends.series import Series, prepare
from netage.trends.shuffles import Shuffles, plan_shuffles
from netage.trends.stopping import run_shuffles

LEVEL = 0.01


class Calls(NamedTuple):
    """What changes with age, and what of that is more than a drift of the whole network. Genes are the last axis."""

    predicted: Bools
    specific: Bools

    def by_gene(self) -> "Calls":
        """From ... × centralities × genes to what any centrality calls."""
        return Calls(*(np.asarray(marked.any(axis=-2)) for marked in self))


def trend_test(
    values: ArrayLike | pd.DataFrame,
    ages: ArrayLike | Mapping[Any, float],
    *,
    donors: ArrayLike | Mapping[Any, Any] | None = None,
    permutations: int = 1_000_000,
    seed: int = 0,
    level: float = LEVEL,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Test each row for a correlation with age: columns ``r``, ``p`` and ``q``, NaN for a constant row.

    ``p`` is two-sided: the share of shuffles of the ages whose Pearson ``|r|`` is at least the observed one.
    ``q`` is Benjamini and Hochberg's, over the rows that vary.

    Args:
        values: Rows × ages. A DataFrame's index is kept.
        ages: The age of each column. A Series or dict is matched to a DataFrame's columns by label.
        donors: The donor of each column, if donors are followed over several ages. Rows and ages are then
            centred, and ages shuffled, within donor.
        permutations: The number of shuffles. If the ages have no more orderings than this, all are used.
        seed: The same seed gives the same table, on any number of workers.
        level: A row that cannot reach ``q < level`` may stop early, and gets its p from fewer shuffles.
        jobs: The number of workers; by default one for each core.

    >>> trend_test([[1, 2, 3, 4, 5], [7, 7, 7, 7, 7]], ages=[20, 30, 40, 50, 60]).round(4)
         r       p       q
    0  1.0  0.0167  0.0167
    1  NaN     NaN     NaN
    """
    if isinstance(values, pd.Series):
        values = values.to_frame().T
    if isinstance(values, pd.DataFrame):
        ages, donors = _by_label(ages, values.columns, "ages"), _by_label(donors, values.columns, "donors")
    try:
        matrix, age_values = np.atleast_2d(np.asarray(values, float)), np.asarray(ages, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"values and ages must be numbers: {error}.") from None
    if matrix.ndim != 2 or age_values.shape != matrix.shape[1:]:
        raise InputError(f"values of shape {matrix.shape} need one age for each column, not {age_values.shape}.")
    if not (np.isfinite(matrix).all() and np.isfinite(age_values).all()):
        raise InputError("values and ages must be finite. Drop the rows or columns that have gaps.")
    numbered = None if donors is None else pd.factorize(np.asarray(donors).ravel(), use_na_sentinel=False)[0]
    if numbered is not None and numbered.shape != age_values.shape:
        raise InputError(f"donors must name one donor for each of the {len(age_values)} columns.")
    shuffles = plan_shuffles(age_values, permutations, seed, donors=numbered)
    with workers(jobs):
        r, p, q = trend_statistics(matrix.T[:, None, :], shuffles, fraction("level", level))[:, 0]
    return pd.DataFrame({"r": r, "p": p, "q": q}, values.index if isinstance(values, pd.DataFrame) else None)


def _by_label(given: Any, columns: "pd.Index[Any]", name: str) -> Any:
    """In the order of the columns, if it shares their labels."""
    labelled = pd.Series(dict(given)) if isinstance(given, Mapping) else given
    if not isinstance(labelled, pd.Series) or labelled.index.equals(columns):
        return labelled
    found = columns.isin(labelled.index)
    if found.all() and labelled.index.is_unique and columns.is_unique:
        return labelled.loc[columns]
    numbered = isinstance(labelled.index, pd.RangeIndex) or isinstance(columns, pd.RangeIndex)
    if isinstance(given, Mapping) or (not numbered and (found.any() or columns.dtype.kind not in "iuf")):
        problem = "repeats a label" if found.all() else f"lacks {examples(columns[~found])}"
        raise InputError(f"{name} {problem}. To pair them by position, give a list.")
    return labelled


def trend_statistics(values: Floats, shuffles: Shuffles, level: float) -> Floats:
    """From groups × centralities × genes to r, p and q, each centralities × genes."""
    series = prepare(values.reshape(len(values), -1), shuffles)
    family = series.row // max(values.shape[-1], 1)
    p = run_shuffles(series, family, shuffles, level, need_p=True).p
    statistics = np.full((3, values[0].size), np.nan)
    statistics[:, series.row] = series.r, p, benjamini_hochberg(p, family=family)
    return statistics.reshape(3, *values.shape[1:])


def trend_calls(values: Floats, shuffles: Shuffles, level: float) -> Bools:
    """Which series of groups × ... × genes are significant. Each row of genes is corrected on its own."""
    series = prepare(values.reshape(len(values), -1), shuffles)
    outcome = run_shuffles(series, series.row // values.shape[-1], shuffles, level, need_p=False)
    return _spread(outcome.significant, series, values)


def series_calls(values: Floats, shuffles: Shuffles, level: float, *, significant: Bools | None = None) -> Calls:
    """As `trend_calls`, and which of the significant series are specific. Give `significant` if it is known."""
    series = prepare(values.reshape(len(values), -1), shuffles)
    if significant is None:
        passed = run_shuffles(series, series.row // values.shape[-1], shuffles, level, need_p=False).significant
    else:
        passed = significant.ravel()[series.row]
    specific = specific_series(values.reshape(len(values), -1, values.shape[-1]), series, passed, shuffles, level)
    return Calls(_spread(passed, series, values), _spread(specific, series, values))


def gene_calls(values: Floats, shuffles: Shuffles, level: float) -> Calls:
    """From groups × ... × centralities × genes to the genes that any centrality calls."""
    return series_calls(values, shuffles, level).by_gene()


def _spread(marked: Bools, series: Series, values: Floats) -> Bools:
    everywhere = np.zeros(values[0].size, bool)
    everywhere[series.row] = marked
    return everywhere.reshape(values.shape[1:])
