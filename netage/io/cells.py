"""What a table's cells and headings mean."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from netage.errors import parted

Cells: TypeAlias = "pd.Categorical[Any]"  # a column of text, with each distinct cell held once

NAMES_SAMPLES = re.compile(r"sample(s|id|name)?")
GAP_MARKS = ("NA", "NaN", "nan", "NULL", "None")  # of R and pandas; but NA and nan are genes too
GAP_CODES = (-9999, -999, -99, -9, 999, 9999)  # what people type for a number that they lack
MISSING_NUMBERS = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})


def column_key(name: object) -> str:
    """A column's name without case, spaces or punctuation.

    >>> column_key("Official.Symbol Interactor_A")
    'officialsymbolinteractora'
    """
    return re.sub(r"[\W_]", "", str(name).casefold())


def as_name(label: Any) -> str:
    """A gene's or sample's label as text, empty if missing. pandas makes 7157.0 of 7157 next to a gap."""
    if isinstance(label, str):
        return label.strip()
    if pd.isna(label) is True:
        return ""
    return str(int(label) if isinstance(label, float | np.floating) and label.is_integer() else label)


def as_number(cell: Any) -> float | None:
    """A cell's number, with a decimal point or comma; NaN if it is missing, None if it is something else.

    >>> as_number(" 7,5"), as_number("NA"), as_number("high")
    (7.5, nan, None)
    """
    text = as_name(cell).replace("−", "-")
    if text.casefold() in MISSING_NUMBERS:
        return math.nan
    try:
        return None if "_" in text else float(text.replace(",", "."))
    except ValueError:
        return None


def is_number(cell: Any) -> bool:
    """Whether a cell holds a number. NA does not: it may be a gene."""
    number = as_number(cell)
    return number is not None and not math.isnan(number)


def is_row_counter(cells: Iterable[Any]) -> bool:
    """Whether a column only numbers the rows, as R and pandas do when they save a table."""
    names = [as_name(cell) for cell in cells]
    return any(all(name == str(row) for row, name in enumerate(names, start)) for start in (0, 1))


def with_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """`with_index`, unless the index only numbers the rows."""
    return frame if frame.index.names == [None] and frame.index.dtype.kind in "iu" else with_index(frame)


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its index as its last columns."""
    return pd.concat([frame.reset_index(drop=True), frame.index.to_frame(index=False)], axis=1)


def each_distinct(function: Callable[[Any], str], cells: "Cells | pd.Series[Any]") -> Cells:
    """The function of every cell, computed once for each distinct one."""
    codes, distinct = (
        (cells.codes, cells.categories)
        if isinstance(cells, pd.Categorical)
        else pd.factorize(cells, use_na_sentinel=False)
    )
    merged, values = pd.factorize(np.array([function(cell) for cell in distinct], object))
    return pd.Categorical.from_codes(merged.astype(np.int32)[codes], pd.Index(values, dtype=object))


def without_gap_marks(names: "pd.Series[str]", *, most: int) -> "pd.Series[str]":
    """A mark that stands more often than a gene's name would is a gap, and is made empty."""
    counts = names[names.isin(GAP_MARKS)].value_counts()
    return names.mask(names.isin(counts.index[counts > most]), "")


def words(given: str | Iterable[str] | None) -> list[str]:
    """The distinct words of an option, which may be repeated or have commas between them."""
    return sorted(set(parted(given or [])))
