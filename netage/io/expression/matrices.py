"""Reading a table of numbers with named rows and columns."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from netage.arrays import Floats
from netage.errors import InputError
from netage.io import bulk
from netage.io.cells import NAMES_SAMPLES, as_name, as_number, column_key, is_row_counter
from netage.io.expression.platforms import GENE_HEADINGS
from netage.io.tables import Table
from netage.source import Source

MAX_ROWS, MAX_COLUMNS, MAX_VALUES = 2_000_000, 100_000, 2_000_000_000
DETECTION = re.compile(r".*(detection.*|abscall|pval(ue)?\d*)|call\d*")

PlacedRow = tuple[str, Sequence[Any]]  # where a row stands, in words, and its cells
_CALLS_AS_P = {"P": 0.0, "M": 1.0, "A": 1.0, "PRESENT": 0.0, "MARGINAL": 1.0, "ABSENT": 1.0, "NC": np.nan}
_ABOUT_GENES = re.compile(
    r"start|end|.*length|width|chr(om(osome)?)?|strand|gi|(entrez|ncbi|ensembl)?(gene)?(id)?|description"
)
_LOOK_AHEAD = 50
_DIGITS_OF_A_ROW = 5


class Matrix(NamedTuple):
    """The numbers, and the columns of text that stood beside them. Both are indexed by the rows' names."""

    values: pd.DataFrame
    text: pd.DataFrame
    source: Source


class _Layout(NamedTuple):
    """The positions of the column of names, and of those of text and of numbers."""

    names: int
    text: list[int]
    numbers: list[int]


def check_shape(rows: int, columns: int, source: Source) -> None:
    """Refuse a matrix beyond any real one."""
    if max(rows, columns) > MAX_ROWS or min(rows, columns) > MAX_COLUMNS or rows * columns > MAX_VALUES:
        raise InputError(
            f"{source}: is over the limit of {MAX_ROWS:,} genes or probes, {MAX_COLUMNS:,} samples, or "
            f"{MAX_VALUES:,} values. Give a part of it; single cells must first be summed by donor."
        )


def as_detection_p(cell: Any) -> float | None:
    """A detection p-value, or a call as the p-value that it amounts to."""
    return _CALLS_AS_P.get(as_name(cell).upper(), as_number(cell))


def from_table(table: Table, *, calls: bool = False, unwanted: Collection[str] = (), text: int = 0) -> Matrix:
    """A file in which one column names the rows.

    Args:
        calls: Whether any cell may be a call such as ``P``. Those of a column headed like ``Detection`` always may.
        unwanted: Columns that are not read at all.
        text: How many columns after the first are text, whatever they hold.
    """
    header, source = table.first.cells, table.source
    named = max(column for column, name in enumerate(header, 1) if name)

    def placed(rows: Iterable[tuple[int, list[str]]]) -> Iterator[PlacedRow]:
        for line, cells in rows:
            if len(cells) < named:
                raise InputError(
                    f"{source}, line {line}: has {len(cells)} cells where the header has {named}. "
                    "Fill in the row (NA for a missing value), or download the file again."
                )
            yield f"line {line}", cells + [""] * (len(header) - len(cells))

    layout = _layout(header, list(placed(table.top[:_LOOK_AHEAD])), source, calls, unwanted, text)
    try:
        labels, values = _in_bulk(table, layout)
    except bulk.Irregular:
        labels, values = _by_row(header, placed(table.rest()), layout, source, calls)
    return _matrix(header, layout, labels, values, source)


def from_frame(frame: pd.DataFrame, source: Source, *, calls: bool = False) -> Matrix:
    """A DataFrame in which the index, or one column, names the rows."""
    header, numeric = ["", *map(as_name, frame.columns)], frame.dtypes.map(pd.api.types.is_numeric_dtype).to_numpy()
    check_shape(*frame.shape, source)
    rows = ((f"row {number}", row) for number, row in enumerate(frame.itertuples(name=None), 1))
    top = list(islice(rows, _LOOK_AHEAD))
    layout = _layout(header, top, source, calls, (), 0)
    if not all(column and numeric[column - 1] for column in layout.numbers):
        return _matrix(header, layout, *_by_row(header, chain(top, rows), layout, source, calls), source)
    labels = [frame.iloc[:, column - 1] if column else frame.index for column in (layout.names, *layout.text)]
    values = frame.iloc[:, [column - 1 for column in layout.numbers]].to_numpy(float, na_value=np.nan, copy=True)
    return _matrix(header, layout, [list(map(as_name, cells)) for cells in labels], values, source)


def _layout(
    header: list[str], top: Sequence[PlacedRow], source: Source, calls: bool, unwanted: Collection[str], text: int
) -> _Layout:
    """Names stand first, even if they are whole numbers such as Entrez identifiers.

    Where that column holds measurements or only numbers the rows, they stand in the first column of text.
    """
    if not top or len(header) < 2:
        raise InputError(
            f"{source}: holds no values. Give a header of sample names, then a row of numbers for each gene."
        )
    check_shape(0, len(header), source)
    columns = list(zip(*(cells for _, cells in top), strict=False))

    def is_text(column: int) -> bool:
        key = column_key(header[column])
        if 0 < column <= text or (key and _ABOUT_GENES.fullmatch(key)):
            return True
        try:
            np.array(columns[column], float)
        except (ValueError, TypeError):
            read = [_reader(header[column], calls)(cell) for cell in columns[column]]
            return read.count(None) > sum(not math.isnan(number) for number in read if number is not None)
        return False

    texts = [column for column in range(1, len(header)) if header[column] not in unwanted and is_text(column)]
    first = [as_number(cell) for cell in columns[0]]
    numbered = is_row_counter(columns[0]) and not text and column_key(header[0]) != "idref"
    measured = None not in first and any(number and number % 1 > 0 for number in first)
    names = texts[0] if texts and (numbered or measured) else 0
    others = [column for column in range(int(numbered or not names), len(header)) if column != names]
    numbers = [column for column in sorted(set(others) - set(texts)) if header[column] not in unwanted]
    return _Layout(names, [column for column in texts if column != names], numbers)


def _reader(heading: str, calls: bool) -> Any:
    return as_detection_p if calls or DETECTION.fullmatch(column_key(heading)) else as_number


def _in_bulk(table: Table, layout: _Layout) -> tuple[list[Any], Floats]:
    texts = [layout.names, *layout.text]
    if not layout.numbers:
        raise bulk.Irregular
    types = dict.fromkeys(texts, bulk.TEXT) | dict.fromkeys(layout.numbers, bulk.NUMBER)
    labels, parts, rows = [], [], 0
    for block in table.blocks(types):
        check_shape(rows := rows + block.num_rows, len(layout.numbers), table.source)
        labels.append(block.select(range(len(texts))))
        numbers = block.select(range(len(texts), len(types))).to_batches()
        parts += [batch.to_tensor(null_to_nan=True).to_numpy() for batch in numbers if batch.num_rows]
    cells = [np.asarray(bulk.as_categories(column)) for column in pa.concat_tables(labels).columns]
    values = np.concatenate(parts)
    filled = np.any([column != "" for column in cells], axis=0)
    filled[~filled] = ~np.isnan(values[~filled]).all(axis=1)
    return (cells, values) if filled.all() else ([column[filled] for column in cells], values[filled])


def _by_row(
    header: list[str], rows: Iterable[PlacedRow], layout: _Layout, source: Source, calls: bool
) -> tuple[list[Any], Floats]:
    texts, readers = [layout.names, *layout.text], [_reader(header[column], calls) for column in layout.numbers]
    labels: list[list[str]] = []
    numbers: list[Floats] = []
    for place, row in rows:
        check_shape(len(numbers) + 1, len(readers), source)
        labels.append([as_name(row[column]) for column in texts])
        cells = [row[column] for column in layout.numbers]
        try:
            numbers.append(np.array(cells, float))
        except (ValueError, TypeError):
            parsed = [read(cell) for read, cell in zip(readers, cells, strict=True)]
            if None in parsed:
                column = layout.numbers[parsed.index(None)]
                raise InputError(
                    f"{source}, {place}, column {header[column]!r}: {str(row[column]).strip()[:60]!r} is not a number. "
                    "Correct it, or write NA for a missing value."
                ) from None
            numbers.append(np.array(parsed, float))
    return list(zip(*labels, strict=True)), np.array(numbers)


def _names_rows(heading: str) -> bool:
    return column_key(heading) in GENE_HEADINGS or bool(NAMES_SAMPLES.fullmatch(column_key(heading)))


def _are_row_numbers(names: Iterable[str]) -> bool:
    """R and pandas keep them when rows are dropped or sorted. They would pass for Entrez numbers, which go higher."""
    return all(name.isdecimal() and len(name) <= _DIGITS_OF_A_ROW for name in names)


def _matrix(header: list[str], layout: _Layout, labels: list[Any], values: Floats, source: Source) -> Matrix:
    naming = [place for place, column in enumerate(layout.text) if _names_rows(header[column])]
    if naming and not header[layout.names] and _are_row_numbers(labels[0]):
        names, others = naming[0], [place for place in range(len(layout.text)) if place != naming[0]]
        labels = [labels[1 + place] for place in (names, *others)]
        layout = layout._replace(names=layout.text[names], text=[layout.text[place] for place in others])
    index = pd.Index(list(labels[0]), name=header[layout.names])
    kept = [
        place for place, column in enumerate(layout.numbers) if header[column] or not np.isnan(values[:, place]).all()
    ]
    values = values if len(kept) == len(layout.numbers) else values[:, kept]
    text = pd.DataFrame(
        np.array(labels[1:], object).reshape(-1, len(index)).T,
        index,
        [header[column] for column in layout.text],
        object,
    )
    return Matrix(
        pd.DataFrame(values, index, [header[layout.numbers[place]] for place in kept], copy=False), text, source
    )
