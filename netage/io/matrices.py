"""Reading a table of numbers with named rows and columns."""

import os
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.errors import InputError
from netage.io.cells import as_name, as_number, is_row_counter
from netage.io.files import FilePath
from netage.io.tables import read_table
from netage.source import Source

CellReader = Callable[[Any], float | None]
PlacedRow = tuple[str, list[Any]]  # where a row stands, in words, and its cells

_LOOK_AHEAD = 50


class Matrix(NamedTuple):
    """The numbers, and the columns of text that stood beside them."""

    values: pd.DataFrame
    text_columns: list[str]
    source: Source


def read_matrix(table: FilePath | pd.DataFrame, description: str, read_cell: CellReader = as_number) -> Matrix:
    """Read a file or DataFrame in which one column, or the index, names the rows."""
    if isinstance(table, pd.DataFrame):
        return _from_frame(table, Source(description), read_cell)
    if not isinstance(table, str | os.PathLike):
        raise InputError(f"{description} must be a file or a DataFrame of genes × samples.")
    opened = read_table(table)
    header = opened.first.cells
    named = max(column for column, name in enumerate(header, 1) if name)

    def rows() -> Iterator[PlacedRow]:
        for line, cells in opened.rest:
            if len(cells) < named:
                raise InputError(
                    f"{opened.source}, line {line}: has {len(cells)} cells where the header has {named}. "
                    "Fill in the row (NA for a missing value), or download the file again."
                )
            yield f"line {line}", cells + [""] * (len(header) - len(cells))

    return _assemble(header, rows(), opened.source, read_cell)


def _from_frame(frame: pd.DataFrame, source: Source, read_cell: CellReader) -> Matrix:
    header = [as_name(name) for name in frame.columns]
    numeric = all(pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes)
    if numeric and not isinstance(frame.index, pd.RangeIndex):
        values = frame.to_numpy(float, na_value=np.nan, copy=True)
        return Matrix(pd.DataFrame(values, [as_name(name) for name in frame.index], header), [], source)
    rows = ((f"row {number}", list(row)) for number, row in enumerate(frame.itertuples(name=None), 1))
    return _assemble(["", *header], rows, source, read_cell)


def _assemble(header: list[str], rows: Iterator[PlacedRow], source: Source, read_cell: CellReader) -> Matrix:
    top = list(islice(rows, _LOOK_AHEAD))
    if not top or len(header) < 2:
        raise InputError(
            f"{source}: holds no values. Give a header of sample names, then a row of numbers for each gene."
        )
    name_column, first_column = _layout([cells for _, cells in top], read_cell)
    columns = header[first_column:name_column] + header[name_column + 1 :]

    names: list[str] = []
    numbers: list[Floats] = []
    first_text: dict[int, tuple[str, Any]] = {}
    for place, row in chain(top, rows):
        names.append(as_name(row[name_column]))
        cells = row[first_column:name_column] + row[name_column + 1 :]
        try:
            numbers.append(np.array(cells, float))
        except (ValueError, TypeError):
            parsed = [read_cell(cell) for cell in cells]
            for column, number in enumerate(parsed):
                if number is None:
                    first_text.setdefault(column, (place, cells[column]))
            numbers.append(np.array(parsed, float))

    values = np.array(numbers)
    filled = (~np.isnan(values)).sum(axis=0)
    for column, (place, cell) in first_text.items():
        if filled[column] * 2 >= len(values):
            raise InputError(
                f"{source}, {place}, column {columns[column]!r}: {str(cell).strip()[:60]!r} is not a number. "
                "Correct it, or write NA for a missing value."
            )
    kept = [column for column, name in enumerate(columns) if column not in first_text and (name or filled[column])]
    frame = pd.DataFrame(values[:, kept], pd.Index(names, name=header[name_column]), [columns[c] for c in kept])
    return Matrix(frame, [columns[column] for column in first_text], source)


def _layout(top: list[list[Any]], read_cell: CellReader) -> tuple[int, int]:
    """The column of names, and the first column that counts.

    Names stand first, even if they are whole numbers such as Entrez identifiers. Where that column holds
    measurements or only numbers the rows, they stand in the first column of text.
    """
    first = [as_number(cells[0]) for cells in top]
    numbered = is_row_counter(cells[0] for cells in top)
    measured = None not in first and any(number and number % 1 > 0 for number in first)
    if numbered or measured:
        for column in range(1, len(top[0])):
            if 2 * sum(read_cell(cells[column]) is None for cells in top) > len(top):
                return column, int(numbered)
    return 0, 0
