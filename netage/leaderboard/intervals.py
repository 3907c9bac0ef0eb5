"""From the draws to the leaderboard: each measure with its interval."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from netage.arrays import Floats

_TAIL = 0.025
_SHARES = ("recovery_own", "recovery_neighbours", "replication", "replication_of_calls", "same_sign")
_COUNTS = {"null_calls": "null_lists", "false_calls": "false_lists"}
_ORDER = (*_SHARES, "calls", *_COUNTS, *_COUNTS.values(), "overlap", "held_out_overlap", "seconds", "megabytes")


def standings(draws: pd.DataFrame) -> pd.DataFrame:
    """A row for each contestant, measure and ground-truth set. Those that replicate best come first."""
    rows = [
        (method, name, truth, *figures, len(part))
        for (method, measure, truth), part in draws.groupby(["method", "measure", "truth"], sort=False)
        for name, *figures in _summaries(str(measure), part["value"].to_numpy(), part["expected"].sum())
    ]
    table = pd.DataFrame(rows, columns=["method", "measure", "truth", "value", "low", "high", "draws"])
    best = table[table["measure"] == "replication"].set_index("method")["value"]
    keys = table["measure"].map(_ORDER.index), table["method"].factorize()[0], -table["method"].map(best).fillna(0)
    return table.iloc[np.lexsort(keys)].reset_index(drop=True)


def _summaries(measure: str, values: Floats, expected: float) -> Iterator[tuple[Any, ...]]:
    mean, count = float(values.mean()), len(values)
    if measure.endswith("overlap"):  # the exact interval of a Poisson count (Garwood 1936), over what chance gives
        low, high = stats.gamma.ppf(_TAIL, mean) if mean else 0, stats.gamma.isf(_TAIL, mean + 1)
        yield measure, *(np.array([mean, low, high]) / (expected or np.nan))
    elif measure in _COUNTS:  # nearly always 0 and rarely hundreds, so no interval of the mean would hold
        yield measure, mean, values.min(), values.max()
        lists = stats.binomtest(int((values > 0).sum()), count)
        yield _COUNTS[measure], lists.statistic, *lists.proportion_ci(1 - 2 * _TAIL)
    else:
        reach = stats.t.isf(_TAIL, count - 1) * values.std(ddof=1) / np.sqrt(count) if count > 1 else np.nan
        yield measure, mean, *np.clip([mean - reach, mean + reach], 0, 1 if measure in _SHARES else None)
