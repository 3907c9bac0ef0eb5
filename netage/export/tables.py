"""Predictions for GSEA and other tools, and every table as one workbook."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import pandas as pd

from netage.errors import InputError, examples
from netage.io.files import FilePath, as_path
from netage.result import Result
from netage.result.tables import COLUMNS, POOLED, supplement_files
from netage.result.writing import replacing
from netage.supplements.lists import checked_result, label
from netage.supplements.ranked import signed_trends

_SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767  # Excel's limits, less the header


def write_gmt(result: Result, path: FilePath, *, overwrite: bool = False) -> Path:
    """A row for each reported subnetwork that predicts any gene, strongest first."""
    lists = {key: checked_result(result).genes(*key) for key in checked_result(result).reported}
    rows = (
        [label(key), "genes whose network position changes with age", *genes] for key, genes in lists.items() if genes
    )
    return _write_rows(rows, path, overwrite)


def write_rnk(
    result: Result, path: FilePath, *, method: str, subnetwork: str = POOLED, overwrite: bool = False
) -> Path:
    """`netage.signed_trends` as two columns with no header, as GSEA's preranked mode takes them."""
    ranking = signed_trends(result, method, subnetwork)
    return _write_rows(
        ([str(gene), repr(r)] for gene, r in zip(ranking.index, ranking.tolist(), strict=True)), path, overwrite
    )


def _write_rows(rows: Iterable[list[str]], path: FilePath, overwrite: bool) -> Path:
    with replacing(path, overwrite=overwrite) as aside, aside.open("w", encoding="utf-8", newline="\n") as stream:
        for cells in rows:
            if unfit := [cell for cell in cells if set(cell) & set("\t\r\n")]:
                raise InputError(
                    f"The gene {examples(unfit)} has a tab or a line break, which GMT and RNK cannot hold."
                )
            stream.write("\t".join(cells) + "\n")
    return as_path(path)


def write_workbook(result: Result, path: FilePath, *, overwrite: bool = False) -> Path:
    """The summary and every table, supplements included, as sheets of an Excel workbook.

    Names are cells of text, so none becomes a formula, a link or a date. A table too long for a sheet goes on in the
    next, and a list of genes too long for a cell ends in ``…``.
    """
    import xlsxwriter

    with replacing(path, overwrite=overwrite) as aside, aside.open("wb") as stream:
        book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": str(aside.parent), "use_zip64": True})
        book.set_properties({"created": datetime(1980, 1, 1)})  # so that the same result gives the same bytes
        as_text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True, "num_format": "@"})
        for name, table in _sheets(checked_result(result)):
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
            for column, heading in enumerate(table.columns):
                sheet.set_column(column, column, 150 if name == "summary" else max(14, len(heading) + 4))
                sheet.write_string(0, column, heading, bold)
            for row, cells in enumerate(zip(*(cells.tolist() for _, cells in table.items()), strict=True), 1):
                for column, cell in enumerate(cells):
                    if isinstance(cell, str):
                        fitting = cell if len(cell) <= _CELL_CHARACTERS else cell[: _CELL_CHARACTERS - 1] + "…"
                        sheet.write_string(row, column, fitting, as_text)
                    elif isinstance(cell, bool):
                        sheet.write_boolean(row, column, cell)
                    elif cell == cell:  # NaN stays empty
                        sheet.write_number(row, column, cell)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    return as_path(path)


def _sheets(result: Result) -> Iterator[tuple[str, pd.DataFrame]]:
    tables = {"summary": pd.DataFrame({"summary": result.summary().splitlines()})}
    tables |= {name: getattr(result, name) for name in COLUMNS} | {"samples": result.study.samples.reset_index()}
    for name, supplement in result.supplements.items():
        tables |= {
            file.removesuffix(".tsv"): supplement.tables[table] for table, file in supplement_files(name).items()
        }
    for name, table in tables.items():
        for part, first in enumerate(range(0, max(len(table), 1), _SHEET_ROWS), 1):
            yield name if part == 1 else f"{name} {part}", table.iloc[first : first + _SHEET_ROWS]
