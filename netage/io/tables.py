"""Delimited tables as people save them: any usual separator, titles, comments and empty rows."""

import csv
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import pandas as pd

from netage.errors import InputError
from netage.io.cells import NAMES_SAMPLES, column_key, is_row_counter
from netage.io.files import FilePath, describe, read_lines
from netage.source import Source

_LOOK_AHEAD = 200  # lines from which the layout is judged
_SEPARATORS = ("\t", ";", ",", "|", " ")  # a later one often stands inside the cells of an earlier one


class Row(NamedTuple):
    """A row's cells, not yet stripped, and its line in the file."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """A table's first row, which its reader may take for a header, and the rest, to be read once."""

    source: Source
    first: Row
    rest: Iterator[Row]
    commented_header: bool
    titles: int  # rows skipped above the first

    def frame(self) -> pd.DataFrame:
        """Every row as stripped text, the first included, indexed by line."""
        lines, cells = [], []
        for row in chain([self.first], self.rest):
            lines.append(row.line)
            cells.append(tuple(map(str.strip, row.cells)))
        return pd.DataFrame(cells, index=lines, dtype=object).fillna("")


def read_table(path: FilePath, *, rows_have_names: bool = True) -> Table:
    """Open a table, and find its separator and its first row."""
    source, head, lines = _open(path)
    separator = _separator([line for line in head if line.strip() and not _is_comment(line)], source)
    rows = _rows(lines, separator, source)
    top = list(islice(rows, _LOOK_AHEAD))
    body = [row for row in top if not _is_comment(row.cells[0])]
    if not body:
        raise InputError(f"{source}: is empty. Check that it was saved or downloaded whole.")

    width, filled = _usual(len(row.cells) for row in body), _usual(_filled(row) for row in body)

    def is_row(row: Row) -> bool:
        """A title fills fewer cells than a row, from the first one on; between spaces it may also fill more."""
        if separator == " " and not width - 1 <= len(row.cells) <= width:
            return False
        if len(row.cells) == width and (row.cells[-1].strip() or _filled(row) >= 2):
            return True
        return _filled(row) >= max(min(filled, 2), filled // 2)

    first = next(filter(is_row, body), body[0])
    # Some databases start their header with '#'.
    above = top[top.index(first) - 1] if first is not top[0] else first
    commented = _is_comment(above.cells[0]) and width > 1 and _filled(above) == width
    commented &= separator == "\t" or (separator != " " and not above.cells[0].startswith("# "))  # not a sentence
    if commented:
        first = Row(above.line, [above.cells[0].lstrip("# "), *above.cells[1:]])

    later = [row for row in body if row.line > first.line]
    if later and len(first.cells) == width - 1 and all(len(row.cells) == width for row in later):
        has_row_names = _has_row_names(first, later, rows_have_names)
        first = Row(first.line, ["", *first.cells] if has_row_names else [*first.cells, ""])
    margin = min(_leading_blanks(row) for row in [first, *later])
    rest = _body(chain(later, rows), margin, max(width, len(first.cells)), source)
    header = Row(first.line, [cell.strip() for cell in first.cells[margin:]])
    return Table(source, header, rest, commented, titles=sum(row.line < first.line for row in body))


def read_ragged(path: FilePath) -> tuple[Source, Iterator[Row]]:
    """Open a file whose rows may be of any length, and give those that are not empty."""
    source, head, lines = _open(path)
    spread = {separator: sum(separator in line for line in head) for separator in _SEPARATORS[:3]}
    separator = next((separator for separator, count in spread.items() if 2 * count > max(spread.values())), " ")
    return source, _rows(lines, separator, source)


def _open(path: FilePath) -> tuple[Source, list[str], Iterator[str]]:
    """The file, its first lines, and all of its lines."""
    source = describe(path)
    lines = read_lines(path)
    head = list(islice(lines, _LOOK_AHEAD))
    if any("\0" in line for line in head):
        raise InputError(f"{source}: is not UTF-8 text. Save it as 'CSV UTF-8'.")
    return source, head, chain(head, lines)


def _has_row_names(header: Row, rows: list[Row], rows_have_names: bool) -> bool:
    """Whether a header that is one cell short lacks its first, as R writes it, and not its last."""
    if not any(row.cells[-1].strip() for row in rows):
        return False
    names, second = ([row.cells[column].strip() for row in rows] for column in (0, 1))
    numbered = all(map(str.isdecimal, names)) and len(set(names)) == len(names)
    if is_row_counter(names) or names == second or (numbered and not all(map(str.isdecimal, second))):
        return True
    first_name = column_key(header.cells[0])
    return rows_have_names and not (NAMES_SAMPLES.fullmatch(first_name) or first_name in ("gene", "symbol"))


def _separator(lines: list[str], source: Source) -> str:
    """The separator that splits most lines into equally many cells."""

    def agreement(separator: str) -> float:
        widths = [len(row.cells) for row in _rows(lines, separator, source, strict=False)]
        usual = _usual(widths)
        if usual < 2:
            return 0
        if separator == "\t":
            return math.inf
        return sum(width in (usual, usual - 1) and width > 1 for width in widths) / len(widths)

    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(_SEPARATORS[:-1], key=scores.__getitem__)
    return next((separator for separator in (best, " ") if scores[separator] > 0.5), "\t")


def _rows(lines: Iterable[str], separator: str, source: Source, *, strict: bool = True) -> Iterator[Row]:
    if separator == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 0
    try:
        for cells in reader:
            if strict and reader.line_num > line + 1 and _swallows_rows(cells, separator):
                raise csv.Error("a quotation mark is not closed")
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield Row(line + 1, cells)
            line = reader.line_num
    except csv.Error as error:
        if strict:
            raise InputError(f"{source}, line {line + 1}: {error}. Check the quotes on that line.") from None


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines is a run of rows after a stray quote, and not a long note."""
    lines = [line for cell in cells for line in cell.splitlines()[1:]]
    return all(line.count(separator) >= len(cells) - 1 for line in lines[:-1] or lines)


def _body(rows: Iterable[Row], margin: int, width: int, source: Source) -> Iterator[Row]:
    for row in rows:
        if _is_comment(row.cells[0]):
            continue
        if len(row.cells) > width and "".join(row.cells[width:]).strip():
            raise InputError(
                f"{source}, line {row.line}: has {len(row.cells)} cells where other rows have {width}. "
                "Remove the extra cells, or quote the cell that holds a separator."
            )
        yield Row(row.line, row.cells[margin:width]) if margin or len(row.cells) > width else row


def _is_comment(text: str) -> bool:
    return text.startswith("#") and not text.startswith("#N/A")


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _leading_blanks(row: Row) -> int:
    return next((index for index, cell in enumerate(row.cells) if cell.strip()), 0)


def _usual(counts: Iterable[int]) -> int:
    """The most frequent count; of equally frequent ones, the largest."""
    frequency = Counter(counts)
    return max(frequency, key=lambda count: (frequency[count], count), default=0)
