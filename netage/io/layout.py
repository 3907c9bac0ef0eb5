"""Finding a table as people save it: under any usual separator, titles, comments and empty rows."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice

from netage.errors import InputError
from netage.io.cells import NAMES_SAMPLES, column_key, is_row_counter
from netage.io.files import File
from netage.io.rows import Row, body_rows, is_comment, split_rows
from netage.io.tables import Table
from netage.source import Source

_LOOK_AHEAD = 200  # lines from which the layout is judged
_SEPARATORS = ("\t", ";", ",", "|", " ")  # a later one often stands inside the cells of an earlier one


def read_table(file: File, *, rows_have_names: bool = True, skip: int = 0) -> Table:
    """Find the separator and the first row of the table that stands below the first `skip` lines."""
    source, head = file.source, _head(file, skip)
    separator = _separator([line for line in head if line.strip() and not is_comment(line)], source)
    with closing(file.lines()) as lines:
        top = list(islice(split_rows(islice(lines, skip, None), separator, source, skip), _LOOK_AHEAD))
    body = [row for row in top if not is_comment(row.cells[0])]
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
    commented = is_comment(above.cells[0]) and len(above.cells) >= width >= _filled(above) >= max(filled, width - 1, 2)
    commented &= separator == "\t" or (separator != " " and not above.cells[0].startswith("# "))  # not a sentence
    if commented:
        first = Row(above.line, [above.cells[0].lstrip("# "), *above.cells[1:]])

    later = [row for row in body if row.line > first.line]
    if later and len(first.cells) == width - 1 and all(len(row.cells) == width for row in later):
        has_row_names = _has_row_names(first, later, rows_have_names)
        first = Row(first.line, ["", *first.cells] if has_row_names else [*first.cells, ""])
    margin = min(_leading_blanks(row) for row in [first, *later])
    width, header = max(width, len(first.cells)), Row(first.line, [cell.strip() for cell in first.cells[margin:]])
    below, titles = list(body_rows(later, margin, width, source)), sum(row.line < first.line for row in body)
    return Table(file, separator, header, below, margin, width, commented, titles)


def read_ragged(file: File) -> Iterator[Row]:
    """The rows that are not empty, of a file in which they may be of any length."""
    head = [line for line in _head(file, 0) if not is_comment(line)]
    spread = {separator: sum(separator in line for line in head) for separator in _SEPARATORS[:3]}
    separator = next((separator for separator, count in spread.items() if 2 * count > max(spread.values())), " ")
    return split_rows(file.lines(), separator, file.source)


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
        widths = [len(row.cells) for row in split_rows(lines, separator, source, strict=False)]
        usual = _usual(widths)
        if usual < 2:
            return 0
        if separator == "\t":
            return math.inf
        return sum(width in (usual, usual - 1) and width > 1 for width in widths) / len(widths)

    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(_SEPARATORS[:-1], key=scores.__getitem__)
    return next((separator for separator in (best, " ") if scores[separator] > 0.5), "\t")


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _leading_blanks(row: Row) -> int:
    return next((index for index, cell in enumerate(row.cells) if cell.strip()), 0)


def _usual(counts: Iterable[int]) -> int:
    """The most frequent count; of equally frequent ones, the largest."""
    frequency = Counter(counts)
    return max(frequency, key=lambda count: (frequency[count], count), default=0)
