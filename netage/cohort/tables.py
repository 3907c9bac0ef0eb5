"""Reading a cohort's table: a row for each person or visit, under the user's own column names."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from netage.cohort.columns import SOURCE, Names, decimal_mark, find_all, interpret, is_gap, listed
from netage.errors import InputError
from netage.extras import require
from netage.io import bulk
from netage.io.cells import as_name, as_number, column_key, is_number
from netage.io.files import File, FilePath
from netage.io.layout import read_table
from netage.io.tables import Table

TableLike: TypeAlias = pd.DataFrame | FilePath
Codes: TypeAlias = str | float | Iterable[str | float] | Mapping[str, Any]
_MOST_HEADINGS = 5
_TOTALS = "total", "totals", "grandtotal", "sum"
_READERS = {".dta": "read_dta", ".sas7bdat": "read_sas7bdat", ".xpt": "read_xport", ".sav": "read_sav"}


def read_cohort(path: FilePath, *, missing: Codes = (), text: Names = ()) -> pd.DataFrame:
    """Read a table of people from text, Excel, Parquet, Stata, SAS or SPSS. Columns of numbers become floats.

    Args:
        path: Text may be compressed, and ``book.xlsx#Visits`` names a sheet.
        missing: Further codes for a missing value, such as -9 or ``refused``. ``income=99`` is for one column, and
            so is ``{"income": 99}``.
        text: Columns to leave as text, such as identifiers like ``007``.
    """
    keys = set(map(column_key, listed(text)))
    table, copies = read_with_copies(path, missing, (), keys.__contains__)
    for place, (_, column) in zip(np.flatnonzero(table.columns.isin(copies.columns)), copies.items(), strict=True):
        table.isetitem(int(place), column.to_numpy())
    return table


def read_with_copies(
    path: FilePath, missing: Codes, inherited: Iterable[str], is_copied: Callable[[str], bool]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table, and some of its columns again as they are written. `is_copied` is asked by `column_key`.

    `inherited` are the codes of a model's training table, which may be for columns that this one lacks.
    """
    file = File(path)
    if file.path.suffix.lower() in _READERS:
        frame, comma = _from_statistics_program(file), False
    else:
        frame, comma = _from_text(_below_headings(file), is_copied)
    if frame.empty:
        raise InputError(f"{file.source}: has no rows below its header. Check that it was saved whole.")
    codes = [*_as_codes(missing), *inherited]
    table = pd.concat([_without(codes, column, comma) for _, column in frame.items()], axis=1)
    filled = table.notna().any(axis=1).to_numpy(copy=True)
    if codes and not filled.all():  # a row of nothing but codes is still somebody's
        filled[~filled] = np.any([_without([], cells[~filled], comma).notna() for _, cells in frame.items()], axis=0)
    table = table[filled].reset_index(drop=True)
    for name, column in table.select_dtypes(exclude="number").items() if len(table) else ():
        if column_key(last := column.iloc[-1]) in _TOTALS and (column == last).sum() == 1:
            raise InputError(f"{file.source}: its last row has {last!r} under {name!r}, so it is nobody's. Delete it.")
    table.attrs = {SOURCE: file.source.name, "sha256": file.source.sha256, "missing": codes}
    find_all(table, filter(None, (code.rpartition("=")[0] for code in _as_codes(missing))))
    copies = frame.loc[filled, [is_copied(column_key(name)) for name in frame.columns]].reset_index(drop=True)
    copies = copies.astype(object).map(as_name)
    return table, copies.mask(copies == "")


def as_table(table: "TableLike | pd.Series[Any] | Mapping[str, Any]", inherited: Iterable[str] = ()) -> pd.DataFrame:
    """The DataFrame itself, or that of a file, or of one person's values. `inherited` is as above."""
    if isinstance(table, pd.Series | Mapping):
        return pd.DataFrame({name: np.atleast_1d(values) for name, values in table.items()})
    if not isinstance(table, pd.DataFrame | str | os.PathLike):
        raise InputError(f"A table must be a file, a DataFrame or one person's dict, not a {type(table).__name__}.")
    return table if isinstance(table, pd.DataFrame) else read_with_copies(table, (), inherited, lambda _: False)[0]


def _as_codes(missing: Codes) -> list[str]:
    if isinstance(missing, Mapping):
        return [f"{name}={code}" for name, codes in missing.items() for code in _as_codes(codes)]
    return [as_name(code) for code in ([missing] if isinstance(missing, str | int | float) else missing)]


def _without(codes: list[str], column: "pd.Series[Any]", comma: bool) -> "pd.Series[Any]":
    parts = (code.rpartition("=") for code in codes)
    own = [code for name, _, code in parts if column_key(name) in ("", column_key(column.name))]
    values = interpret(column, missing=own, decimal_comma=comma)
    return pd.Series(np.asarray(values), name=column.name)


def _from_statistics_program(file: File) -> pd.DataFrame:
    require(f"Reading {file.source}", "pyreadstat")
    import pyreadstat

    try:
        frame, about = getattr(pyreadstat, _READERS[file.path.suffix.lower()])(str(file.path))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeDecodeError) as error:
        raise InputError(
            f"{file.source}: is damaged, or not what its extension says ({error}). Save it again."
        ) from None
    return pd.DataFrame(pyreadstat.set_value_labels(frame, about, formats_as_category=False))


def _below_headings(file: File) -> Table:
    """A title with a comma, or a row that heads groups of columns, fills fewer cells than the names below it."""
    table = read_table(file, rows_have_names=False)
    for _ in range(_MOST_HEADINGS):
        first, second = (list(filter(str.strip, row.cells)) for row in [table.first, *table.top, table.first][:2])
        row_names = len(second) == len(first) + 1 and not table.first.cells[0]
        if len(second) <= len(first) or row_names or any(map(is_number, second)):
            break
        table = read_table(file, rows_have_names=False, skip=table.top[0].line - 1)
    return table


def _from_text(table: Table, is_copied: Callable[[str], bool]) -> tuple[pd.DataFrame, bool]:
    """Its named columns, and whether its numbers have decimal commas."""
    names = table.first.cells
    if 2 * sum(map(is_number, names)) > len(names):
        raise InputError(f"{table.source}, line {table.first.line}: has numbers. Add a row that names the columns.")
    named = [place for place, name in enumerate(names) if name]
    top = {place: {row.cells[place].strip() for row in table.top if place < len(row.cells)} for place in named}
    marks = {place: decimal_mark(cells) for place, cells in top.items()}
    comma = "," in marks.values() or (table.separator == ";" and "." not in marks.values())
    if "," in marks.values() and (dotted := [names[place] for place in named if marks[place] == "thousands?"]):
        raise InputError(
            f"{table.source}: has decimal commas, but points in {dotted[0]!r}. Save it without thousands separators."
        )
    numeric = {
        place: not is_copied(column_key(names[place]))
        and all(as_number(cell) is not None or is_gap(cell) for cell in cells)
        for place, cells in top.items()
    }
    columns = _in_bulk(table, numeric) or table.columns(named)
    return pd.DataFrame(dict(enumerate(columns))).set_axis([names[place] for place in named], axis=1), comma


def _in_bulk(table: Table, numeric: dict[int, bool]) -> list[Any]:
    """Arrow converts the columns that begin as numbers. If one does not go on so, there are none."""
    try:
        whole = pa.concat_tables(
            table.blocks({place: bulk.NUMBER if plain else bulk.TEXT for place, plain in numeric.items()})
        )
        columns = [each.to_numpy() if each.type == bulk.NUMBER else bulk.as_categories(each) for each in whole.columns]
    except bulk.Irregular:
        return []
    table.check_ending(whole_rows=False)
    return columns
