"""Reading the body of a delimited table whose layout is known."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from netage.errors import InputError
from netage.io import bulk
from netage.io.cells import Cells, column_key
from netage.io.files import File
from netage.io.rows import Row, body_rows, is_comment, split_rows
from netage.source import Source

_TELLING_ROWS = 50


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
        rows = split_rows(
            islice(self.file.lines(), self.first.line - 1, None),
            self.separator,
            self.source,
            self.first.line - 1,
            quotes=quotes,
        )
        return body_rows(islice(rows, 1, None), self.margin, self.width, self.source)

    def frame(self, most: int | None = None) -> pd.DataFrame:
        """Every row, or the first `most`, as stripped text, the first included, indexed by line."""
        lines, cells = [], []
        for row in islice(chain([self.first], self.rest()), most):
            lines.append(row.line)
            cells.append(tuple(map(str.strip, row.cells)))
        width = max(map(len, cells))
        return pd.DataFrame([row + ("",) * (width - len(row)) for row in cells], index=lines, dtype=object)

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
        self.check_ending(whole_rows)
        if not header:
            first = [*self.first.cells, *[""] * max(read)]
            found = [_with_first(first[column], cells) for column, cells in zip(read, found, strict=True)]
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

    def check_ending(self, whole_rows: bool) -> None:
        """A file that is not compressed shows that it was cut only by a last line that stops too soon."""
        _, found, last = self.file.ending.decode(errors="replace").replace("\r", "\n").rpartition("\n")
        if not found or not last.strip() or is_comment(last):
            return
        rows = split_rows([last], self.separator, self.source, strict=False)
        if not (cells := [cell for row in rows for cell in row.cells[self.margin :]]):
            return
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
