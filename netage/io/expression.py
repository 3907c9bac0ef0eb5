"""Reading expression, joining it to its samples' ages, and checking that it can serve as abundance."""

from typing import Any

import numpy as np
import pandas as pd

from netage.errors import InputError, examples, fraction
from netage.expression import Expression
from netage.io.cells import as_name, as_number
from netage.io.files import FilePath
from netage.io.matrices import Matrix, read_matrix
from netage.io.samples import SamplesLike, Sheet, match_samples, read_sheet
from netage.network import MISSING_NAMES
from netage.source import Source

_CALLS_AS_P = {"P": 0.0, "M": 1.0, "A": 1.0, "PRESENT": 0.0, "MARGINAL": 1.0, "ABSENT": 1.0}
_LARGEST_LOG_VALUE = 100


def read_expression(
    source: FilePath | pd.DataFrame,
    samples: SamplesLike,
    *,
    detection: FilePath | pd.DataFrame | None = None,
    detection_p: float = 0.04,
) -> Expression:
    """Read log-scale expression and the ages of its samples.

    Args:
        source: A delimited table, compressed or not, or a DataFrame: genes × samples, or the other way
            round. Rows of one name are probes of one gene. Missing values are empty or ``NA``.
        samples: A table with a column of sample names and one called ``age``, or a Series or dict from sample
            to age. A column called ``donor``, ``subject``, ``individual`` or ``patient`` names the donors.
        detection: A table like `source` of detection p-values, or of calls ``P``, ``M`` and ``A``.
        detection_p: A measurement is detected if its detection p-value is below this.

    >>> table = pd.DataFrame({"young": [8.1, 6.0], "old": [7.2, 6.1]}, index=["SIRT1", "TP53"])
    >>> read_expression(table, samples={"young": 25, "old": 80})
    <Expression: 2 genes, 2 samples, ages 25 to 80>
    """
    matrix, sheet = read_matrix(source, "the expression table"), read_sheet(samples)
    values = _genes_by_samples(matrix, sheet)
    ages, unused = match_samples(sheet, values.columns, matrix.source)
    detected = detection_source = None
    if detection is not None:
        calls = read_matrix(detection, "the detection table", _as_detection_p)
        p_values = _aligned(_genes_by_samples(calls, sheet), values, calls.source)
        detected, detection_source = p_values < fraction("detection_p", detection_p), calls.source

    unnamed = values.index.isin(MISSING_NAMES)
    empty = values.isna().all(axis=1).to_numpy() & ~unnamed
    kept = ~unnamed & ~empty
    values = values[kept].rename_axis(index="gene", columns="sample")
    _check_abundance(values, matrix.source)
    dropped = {
        "rows with a missing name": int(unnamed.sum()),
        "rows with no value": int(empty.sum()),
        "missing values": int(np.isnan(values.to_numpy()).sum()),
        "columns of text": len(matrix.text_columns),
        "listed samples with no expression": unused,
    }
    detected = None if detected is None else detected[kept]
    return Expression(values, ages, detected, dropped, matrix.source, sheet.source, detection_source)


def _genes_by_samples(matrix: Matrix, sheet: Sheet) -> pd.DataFrame:
    values = matrix.values
    text_samples = [name for name in matrix.text_columns if name and sheet.count_listed([name])]
    if text_samples:
        raise InputError(
            f"{matrix.source}, column {examples(text_samples)}: holds text where numbers should be. "
            "Correct it, or write NA for a missing value."
        )
    if values.empty:
        raise InputError(f"{matrix.source}: has no column of numbers. Give a table of genes × samples.")
    in_columns, in_rows = sheet.count_listed(values.columns), sheet.count_listed(values.index)
    if in_columns < values.shape[1] / 2 and in_rows > values.shape[0] / 2:
        values = values.T
    elif values.index.name and sheet.count_listed([str(values.index.name), *values.columns]) > in_columns:
        raise InputError(
            f"{matrix.source}: its first column is the sample {values.index.name!r}. Put the gene names first."
        )
    repeated = values.columns[values.columns.duplicated()]
    if len(repeated):
        raise InputError(f"{matrix.source}: sample {examples(repeated)} stands twice. Rename or remove one.")
    return values


def _as_detection_p(cell: Any) -> float | None:
    return _CALLS_AS_P.get(as_name(cell).upper(), as_number(cell))


def _aligned(p_values: pd.DataFrame, values: pd.DataFrame, source: Source) -> pd.DataFrame:
    if not p_values.index.equals(values.index) and p_values.index.is_unique and values.index.is_unique:
        p_values = p_values.loc[values.index.intersection(p_values.index, sort=False)]
    if not p_values.index.equals(values.index) or not values.columns.isin(p_values.columns).all():
        raise InputError(f"{source}: does not have the expression table's genes and samples. Give the same ones.")
    if ((p_values < 0) | (p_values > 1)).any(axis=None):
        raise InputError(f"{source}: has values outside 0 to 1. Give detection p-values, or calls P, M and A.")
    return p_values[values.columns]


def _check_abundance(values: pd.DataFrame, source: Source) -> None:
    numbers = values.to_numpy()
    for row, column in np.argwhere(np.isinf(numbers))[:1]:
        raise InputError(
            f"{source}, gene {values.index[row]!r}, sample {values.columns[column]!r}: the value is infinite. "
            "Take log2(x + 1) rather than log2(x), or write NA."
        )
    blank = values.columns[np.isnan(numbers).all(axis=0)]
    if len(blank):
        raise InputError(f"{source}: sample {examples(blank)} has no values. Remove it.")
    centred = values.columns[2 * (numbers < 0).sum(axis=0) >= (numbers > 0).sum(axis=0)]
    if len(centred):
        raise InputError(
            f"{source}: {len(centred)} of the {values.shape[1]} samples ({examples(centred)}) have so few values above "
            "0 that they look centred, z-scored or like log ratios. Those do not say how abundant a gene is, which "
            "propagation needs. Give log-scale values before centring, such as log2(x + 1)."
        )
    row, column = divmod(int(np.nanargmax(np.abs(numbers))), numbers.shape[1])
    if abs(numbers[row, column]) > _LARGEST_LOG_VALUE:
        raise InputError(
            f"{source}, gene {values.index[row]!r}, sample {values.columns[column]!r}: {numbers[row, column]:g} "
            "is too large for a log scale. Normalise counts for library size, and take log2(x + 1)."
        )
