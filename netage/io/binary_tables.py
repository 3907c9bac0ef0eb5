"""Workbooks and Parquet files, as the text that they would be saved as."""

import csv
import io
from pathlib import Path

import pandas as pd

from netage.errors import InputError, examples
from netage.io.cells import as_name
from netage.source import Source


def workbook_text(path: Path, sheet: str, source: Source) -> bytes:
    """The named sheet of an Excel or OpenDocument workbook, or its only one that is not empty."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            names = [name for name in book.sheet_names if not sheet or name.casefold() == sheet.casefold()]
            filled = {
                name: cells
                for name in names
                if (cells := book.get_sheet_by_name(name, load_merged_cells=False)).start is not None
            }
            if len(filled) != 1:
                raise InputError(
                    f"{source}: has the sheets {examples(book.sheet_names, 10)}. "
                    f"Choose one that holds the table, as in {path.name}#SHEET."
                )
            rows = next(iter(filled.values())).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(f"{source}: is a damaged or locked workbook ({error}). Save it again.") from None
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(as_name, row) for row in rows)
    return text.getvalue().encode()


def read_parquet(path: Path, source: Source) -> pd.DataFrame:
    """A Parquet file, with any index that pandas saved in it."""
    try:
        return pd.read_parquet(path)
    except (OSError, ValueError, NotImplementedError) as error:
        raise InputError(f"{source}: is cut short or damaged ({error}). Download or save it again.") from None


def parquet_text(path: Path, _part: str, source: Source) -> bytes:
    """Its columns, after its index if that is more than the row numbers."""
    frame = read_parquet(path, source)
    return frame.to_csv(sep="\t", index=not isinstance(frame.index, pd.RangeIndex), lineterminator="\n").encode()
