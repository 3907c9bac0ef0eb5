"""Splitting lines into cells."""

import csv
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from netage.errors import InputError
from netage.source import Source

SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")


class Row(NamedTuple):
    """A row's cells, not yet stripped, and its line in the file."""

    line: int
    cells: list[str]


def split_rows(
    lines: Iterable[str], separator: str, source: Source, above: int = 0, *, strict: bool = True, quotes: bool = True
) -> Iterator[Row]:
    if separator == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(
        lines, delimiter=separator, skipinitialspace=True, quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    )
    line = 0
    try:
        for cells in reader:
            if strict and reader.line_num > line + 1 and _swallows_rows(cells, separator):
                raise csv.Error("a quotation mark is not closed")
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield Row(above + line + 1, cells)
            line = reader.line_num
    except csv.Error as error:
        if strict:
            raise InputError(f"{source}, line {above + line + 1}: {error}. Check the quotes on that line.") from None


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines is a run of rows after a stray quote, and not a long note."""
    lines = [line for cell in cells for line in cell.splitlines()[1:]]
    return all(line.count(separator) >= len(cells) - 1 for line in lines[:-1] or lines)


def body_rows(rows: Iterable[Row], margin: int, width: int, source: Source) -> Iterator[Row]:
    for row in rows:
        if is_comment(row.cells[0]):
            continue
        if len(row.cells) > width and "".join(row.cells[width:]).strip():
            raise InputError(
                f"{source}, line {row.line}: has {len(row.cells)} cells where other rows have {width}. "
                "Remove the extra cells, or quote the cell that holds a separator."
            )
        yield Row(row.line, row.cells[margin:width]) if margin or len(row.cells) > width else row


def is_comment(text: str) -> bool:
    return text.startswith(("#", "!", "```")) and not text.startswith(SPREADSHEET_ERRORS)
