"""Removing the effects of batch, sex or tissue from expression, and keeping that of age."""

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.errors import InputError, examples
from netage.expression import centred_by_donor, followed_donors
from netage.io.cells import as_number
from netage.source import Source

_MOST_EXPLAINED = 0.9
_GENES_AT_A_TIME = 2_000
_MOST_CODES = 8  # batches may be called 1, 2 and pilot


def adjusted(
    values: pd.DataFrame, samples: pd.DataFrame, covariates: pd.DataFrame, source: Source
) -> tuple[pd.DataFrame, list[str]]:
    """Fit each gene to age and the covariates by least squares, and take the covariates' part away.

    Where they go with age, the slope that is left is less certain than its scatter shows, and the trend test
    would take that error for a finding. So it is shrunk until the test sees the partial correlation.
    """
    names, donors = examples(covariates.columns, 10), followed_donors(samples)
    encoded = {name: _encoded(cells, source) for name, cells in covariates.items()}
    effects = np.column_stack(list(encoded.values()))
    effects -= effects.mean(axis=0)
    within, age = centred_by_donor(effects, donors), centred_by_donor(samples["age"].to_numpy(), donors)
    fitted, _, rank, _ = np.linalg.lstsq(within, age, rcond=1e-9)
    explained = float(np.square(within @ fitted).sum() / (age @ age)) if age.any() else 0.0
    freedom = len(age) - 1 - (1 if donors is None else len(set(donors)))
    if explained > _MOST_EXPLAINED or rank >= freedom:
        raise InputError(
            f"{source}: {names} explains {explained:.0%} of the variance in age, so its effect cannot be told from "
            "age's. Take one of its values with --subset, or leave out --adjust."
        )
    shrink = np.sqrt((1 - explained) * (freedom - rank) / freedom)
    design, numbers = np.column_stack([within, age, np.ones(len(age))]), values.to_numpy(copy=True)
    removed = np.column_stack([effects, (1 - shrink) * age, np.zeros(len(age))])
    for first in range(0, len(numbers), _GENES_AT_A_TIME):
        block = numbers[first : first + _GENES_AT_A_TIME]
        block -= _coefficients(block, design) @ removed.T
    forms = (
        f"{name!r} as {'a line' if (k := each.shape[1]) == 1 else f'{k} categories'}" for name, each in encoded.items()
    )
    note = f"Expression was adjusted for {', '.join(forms)}."
    if shrink < 0.95:
        note += (
            f" That explains {explained:.0%} of the variance in age, so slopes with age were scaled by {shrink:.2f}."
        )
    return pd.DataFrame(numbers, values.index, values.columns, copy=False), [note]


def _encoded(cells: "pd.Series[str]", source: Source) -> Floats:
    """A column of measurements, such as RIN, as it is; any other as one indicator for each of its values."""
    numbers = [as_number(cell) for cell in cells]
    words = cells[[number is None for number in numbers]]
    if len(words) and cells.nunique() - words.nunique() > max(_MOST_CODES, 2 * words.nunique()):
        raise InputError(
            f"{source}: {cells.name!r} is {words.iloc[0]!r} for sample {words.index[0]!r}, and a number for most. "
            f"Correct it, or leave those samples out: --subset '{cells.name}!={words.iloc[0]}'."
        )
    if None not in numbers:
        column = np.array(numbers, float)
        if np.isfinite(column).all() and ((column % 1).any() or 2 * cells.nunique() > len(cells)):
            return np.asarray(column[:, None] / (np.ptp(column) or 1))
    return pd.get_dummies(cells).to_numpy(float)


def _coefficients(block: Floats, design: Floats) -> Floats:
    """Genes × the design's columns. A gene with gaps is fitted on the samples that it has."""
    present = ~np.isnan(block)
    centred = np.where(
        present,
        block - block.sum(axis=1, where=present, keepdims=True) / np.maximum(present.sum(axis=1, keepdims=True), 1),
        0,
    )
    found = centred @ np.linalg.pinv(design, rcond=1e-9).T
    for gene in np.flatnonzero(~present.all(axis=1) & present.any(axis=1)):
        found[gene] = np.linalg.lstsq(design[present[gene]], centred[gene, present[gene]], rcond=1e-9)[0]
    return np.asarray(found)
