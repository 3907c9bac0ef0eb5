"""Detection calls and p-values, from wherever they stand."""

import numpy as np
import pandas as pd

from netage.errors import InputError
from netage.io.cells import column_key
from netage.io.expression.matrices import DETECTION
from netage.source import Source

_SIGNAL = r"(?i)[._ -]+(avg[._ ])?signal$|^(avg[._ ])?signal[._ -]+"


def split_detection(values: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """Part a table in which each sample's column is followed by its detection, as Illumina and MAS 5 write it."""
    signal = values.columns.str.contains("(?i)avg[._ ]signal")
    if signal.any():  # GenomeStudio also gives each sample's number of beads and their error
        values = values.loc[:, signal | values.columns.str.contains("(?i)detection")]
    marked = np.array([bool(DETECTION.fullmatch(column_key(name))) for name in values.columns])
    owner = np.cumsum(~marked) - 1
    last = marked & ~np.append(marked[1:], False)  # a p-value follows a call, where there are both
    if not marked.any() or marked[0] or owner[last].tolist() != list(range((~marked).sum())):
        return values, None
    names = values.columns[~marked].str.replace(_SIGNAL, "", regex=True)
    return values.loc[:, ~marked].set_axis(names, axis=1), values.loc[:, last].set_axis(names, axis=1)


def detected(
    p_values: pd.DataFrame, values: pd.DataFrame, level: float, source: Source
) -> tuple[pd.DataFrame, list[str]]:
    """Whether each of the values was detected."""
    if not p_values.index.equals(values.index) and p_values.index.is_unique and values.index.is_unique:
        p_values = p_values.loc[values.index.intersection(p_values.index, sort=False)]
    if not p_values.index.equals(values.index) or not values.columns.isin(p_values.columns).all():
        raise InputError(f"{source}: does not have the expression table's genes and samples. Give the same ones.")
    p_values = p_values[values.columns]
    if ((p_values < 0) | (p_values > 1)).any(axis=None):
        raise InputError(f"{source}: has values outside 0 to 1. Give detection p-values, or calls P, M and A.")
    # Illumina's older software gives 1 − p. That shows in the brightest probes having the highest.
    brightness, score = values.iloc[:, 0].rank(pct=True).to_numpy(), p_values.iloc[:, 0].to_numpy()
    bright, dim = score[brightness > 0.9], score[brightness < 0.25]
    if len(bright) >= 10 and np.mean(bright > 0.99) > 0.9 and np.mean(dim > 0.99) < 0.25 and (score % 1).any():
        return 1 - p_values < level, ["Detection values rise with the signal, so they were read as 1 − p."]
    return p_values < level, []
