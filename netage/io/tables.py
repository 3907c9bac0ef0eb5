"""Delimited tables as people save them: any usual separator, titles, comments and empty rows."""

import csv
import math
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from netage.errors import InputError
from netage.io import bulk
from netage.io.cells import NAMES_SAMPLES, Cells, column_key, is_row_counter
from netage.io.files import File
from netage.source import Source

_LOOK_AHEAD = 200  # lines from which the layout is judged
_TELLING_ROWS = 50
_SEPARATORS = ("\t", ";", ",", "|", " ")  # a later one often stands inside the cells of an earlier one


class Row(NamedTuple):
    """A row's cells, not yet stripped, and its line in the file."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """A table's first row, which its reader may take for a header, the rows just below it, and the way to the rest."""

    file: File
    separator: str
    first: Row
    top: list[Row]
    margin: int  # empty columns to the left
    width: int  # of a whole row, margin included
    commented_header: bool
    titles: int  # rows skipped above the first

    @property
    def source(self) -> Source:
        """The file's name and checksum."""
        return self.file.source

    @property
    def keys(self) -> list[str]:
        """The first row's cells as `column_key` gives them."""
        return [column_key(cell) for cell in self.first.cells]

    def place(self, *keys: str) -> int | None:
        """The column that has the first of these keys that any has."""
        own = self.keys
        return next((own.index(key) for key in keys if key in own), None)

    def rest(self, *, quotes: bool = True) -> Iterator[Row]:
        """The rows below the first."""
        rows = _rows(
            islice(self.file.lines(), self.first.line - 1, None),
            self.separator,
            self.source,
            self.first.line - 1,
            quotes=quotes,
        )
        return _body(islice(rows, 1, None), self.margin, self.width, self.source)

    def frame(self, most: int | None = None) -> pd.DataFrame:
        """Every row, or the first `most`, as stripped text, the first included, indexed by line."""
        lines, cells = [], []
        for row in islice(chain([self.first], self.rest()), most):
            lines.append(row.line)
            cells.append(tuple(map(str.strip, row.cells)))
        return pd.DataFrame(cells, index=lines, dtype=object).fillna("")

    def blocks(self, types: Mapping[int, Any], *, quotes: bool = True) -> Iterator[pa.Table]:
        """These columns of the rows below the first, in this order, by `bulk.read_blocks`."""
        if not self.top:
            raise bulk.Irregular
        width, placed = (
            self.margin + len(self.top[0].cells),
            {self.margin + column: kind for column, kind in types.items()},
        )
        if max(placed) >= width or width < self.width:
            raise bulk.Irregular
        return bulk.read_blocks(self.file, self.top[0].line - 1, self.separator, width, placed, quotes=quotes)

    def columns(self, wanted: Sequence[int], *, header: bool = True, whole_rows: bool = False) -> list[Cells]:
        """These columns as stripped text, with the first row unless it is the `header`.

        A database's table has `whole_rows`: a short one is an error, and a quote is text unless cells are quoted.
        """
        with closing(self.file.lines()) as lines:
            quoted = next(islice(lines, self.first.line - 1, None)).lstrip().startswith('"')
        quotes = not whole_rows or self.separator != "\t" or quoted or self.file.kind != "text"
        read = list(dict.fromkeys([*wanted, 0]))  # the first shows comments
        try:
            joined = pa.concat_tables(self.blocks(dict.fromkeys(read, bulk.TEXT), quotes=quotes))
            found = list(map(bulk.as_categories, joined.columns))
        except bulk.Irregular:
            found = self._columns_by_row(read, quotes, whole_rows)
        self._check_ending(whole_rows)
        if not header:
            found = [_with_first(self.first.cells[column], cells) for column, cells in zip(read, found, strict=True)]
        empty = np.all(
            [np.asarray(cells == "") if "" in cells.categories else np.zeros(len(cells), bool) for cells in found],
            axis=0,
        )
        return [found[read.index(column)][~empty] if empty.any() else found[read.index(column)] for column in wanted]

    def _columns_by_row(self, wanted: Sequence[int], quotes: bool, whole_rows: bool) -> list[Cells]:
        least = min(len(row.cells) for row in (self.first, *self.top[:-1]))
        codes: list[dict[str, int]] = [{} for _ in wanted]
        numbers = [array("i") for _ in wanted]
        for line, cells in self.rest(quotes=quotes):
            if whole_rows and len(cells) < max(least, max(wanted) + 1):
                raise InputError(
                    f"{self.source}, line {line}: has {len(cells)} cells where others have {len(self.first.cells)}. "
                    "The file may be cut short; download it again."
                )
            for column, seen, column_codes in zip(wanted, codes, numbers, strict=True):
                column_codes.append(seen.setdefault(cells[column].strip() if column < len(cells) else "", len(seen)))
        return [
            pd.Categorical.from_codes(np.array(column_codes, np.int32), pd.Index(list(seen), dtype=object))
            for seen, column_codes in zip(codes, numbers, strict=True)
        ]

    def _check_ending(self, whole_rows: bool) -> None:
        """A file that is not compressed shows that it was cut only by a last line that stops too soon."""
        _, found, last = self.file.ending.decode(errors="replace").replace("\r", "\n").rpartition("\n")
        if not found or not last.strip() or _is_comment(last):
            return
        cells = next(_rows([last], self.separator, self.source, strict=False)).cells[self.margin :]
        above = [row.cells for row in (self.first, *self.top[:-1])]
        cell, others = cells[-1].strip(), {row[-1].strip() for row in above[len(above) > 1 :]}
        shortest = len(above) >= _TELLING_ROWS and len(cell) < min(map(len, others))
        begun = whole_rows and cell not in others and any(other.startswith(cell) for other in others)
        if len(cells) < min(map(len, above)) or shortest or begun:
            raise InputError(
                f"{self.source}: stops in the middle of a row ({last[-40:]!r}), so it seems cut short. Download it "
                "again or, if it is whole, end its last line."
            )


def _with_first(cell: str, cells: Cells) -> Cells:
    names = cells.categories if cell in cells.categories else cells.categories.append(pd.Index([cell], dtype=object))
    return pd.Categorical.from_codes(np.insert(cells.codes.astype(np.int32), 0, list(names).index(cell)), names)


def read_table(file: File, *, rows_have_names: bool = True, skip: int = 0) -> Table:
    """Find the separator and the first row of the table that stands below the first `skip` lines."""
    source, head = file.source, _head(file, skip)
    separator = _separator([line for line in head if line.strip() and not _is_comment(line)], source)
    with closing(file.lines()) as lines:
        top = list(islice(_rows(islice(lines, skip, None), separator, source, skip), _LOOK_AHEAD))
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
    commented = _is_comment(above.cells[0]) and len(above.cells) >= width >= _filled(above) >= max(filled, width - 1, 2)
    commented &= separator == "\t" or (separator != " " and not above.cells[0].startswith("# "))  # not a sentence
    if commented:
        first = Row(above.line, [above.cells[0].lstrip("# "), *above.cells[1:]])

    later = [row for row in body if row.line > first.line]
    if later and len(first.cells) == width - 1 and all(len(row.cells) == width for row in later):
        has_row_names = _has_row_names(first, later, rows_have_names)
        first = Row(first.line, ["", *first.cells] if has_row_names else [*first.cells, ""])
    margin = min(_leading_blanks(row) for row in [first, *later])
    width, header = max(width, len(first.cells)), Row(first.line, [cell.strip() for cell in first.cells[margin:]])
    below, titles = list(_body(later, margin, width, source)), sum(row.line < first.line for row in body)
    return Table(file, separator, header, below, margin, width, commented, titles)


def read_ragged(file: File) -> Iterator[Row]:
    """The rows that are not empty, of a file in which they may be of any length."""
    head = [line for line in _head(file, 0) if not _is_comment(line)]
    spread = {separator: sum(separator in line for line in head) for separator in _SEPARATORS[:3]}
    separator = next((separator for separator, count in spread.items() if 2 * count > max(spread.values())), " ")
    return _rows(file.lines(), separator, file.source)


def _head(file: File, skip: int) -> list[str]:
    with closing(file.lines()) as lines:
        head = list(islice(lines, skip, skip + _LOOK_AHEAD))
    if any("\0" in line for line in head):
        raise InputError(f"{file.source}: is not UTF-8 text. Save it as 'CSV UTF-8'.")
    if "".join(head[:20]).lstrip().lower().startswith(("<!doctype html", "<html")):
        raise InputError(f"{file.source}: is a web page, not a table. The download failed; fetch the file again.")
    return head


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


def _rows(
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
    return text.startswith(("#", "!")) and not text.startswith("#N/A")


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _leading_blanks(row: Row) -> int:
    return next((index for index, cell in enumerate(row.cells) if cell.strip()), 0)


def _usual(counts: Iterable[int]) -> int:
    """The most frequent count; of equally frequent ones, the largest."""
    frequency = Counter(counts)
    return max(frequency, key=lambda count: (frequency[count], count), default=0)
