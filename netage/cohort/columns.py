"""Finding a column of a cohort's table, and what its cells mean."""

import difflib
import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats, Ints
from netage.errors import InputError, examples
from netage.io.cells import MISSING_NUMBERS, Cells, as_name, as_number, column_key

SOURCE = "source"  # in a DataFrame's attrs
Names = str | Iterable[str]
_SAS_GAP = re.compile(r"\.[a-z_]?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_ROLES = {
    "age": re.compile(r"(baseline)?age(at)?(baseline|entry|exam|recruitment)?(in)?(y|yrs|years|months|weeks|days)?"),
    "nominal": re.compile("race|ethnicity|ethnicgroup|site|cent(er|re)|region|country|strain|batch"),
    "sex": re.compile(r"sex|gender|(is)?(fe)?male"),
    "strain": re.compile("strain"),
}


def problem(table: pd.DataFrame, words: str, kind: type[InputError] = InputError) -> InputError:
    """An error that names the table's file, if it has one."""
    return kind(f"{table.attrs.get(SOURCE, 'The table')}: {words}")


def refuse_rows(table: pd.DataFrame, wrong: Bools, name: str, values: Any, words: str) -> None:
    """Name the first of the wrong rows, if there are any."""
    if wrong.any():
        row, more = int(wrong.argmax()), int(wrong.sum()) - 1
        others = f" (and in {more:,} more)" * bool(more)
        raise problem(table, f"{name!r} is {as_name(values[row])!r} in row {row + 1:,}{others}{words}")


def warn_of_blanks(names: Iterable[str], missing: Bools) -> None:
    """A model may do without a value, but a column × rows with none at all is more likely a slip."""
    if missing.shape[1] > 1 and (blank := [name for name, row in zip(names, missing, strict=True) if row.all()]):
        logging.getLogger("netage").warning("Nobody has a value for %s, so the scores do without it.", examples(blank))


def find(table: pd.DataFrame, name: str) -> str:
    """The column's own name. Letter case and punctuation count only if they tell two apart."""
    names = [str(each) for each in table.columns]
    found = [each for each in names if each == str(name)] or [
        each for each in names if column_key(each) == column_key(name)
    ]
    if len(found) > 1:
        raise problem(table, f"has {len(found)} columns called {name!r}. Rename all but one.")
    if not found:
        near = difflib.get_close_matches(str(name), names, 3)
        hint = f"The nearest: {examples(near)}" if near else f"It has {examples(names, 12)}"
        raise problem(table, f"has no column {name!r}. {hint}.")
    return found[0]


def find_all(table: pd.DataFrame, names: Names) -> list[str]:
    """Those of several, without repeats."""
    return list(dict.fromkeys(find(table, name) for name in listed(names)))


def listed(names: Names) -> list[str]:
    """One name or several."""
    return [names] if isinstance(names, str) else list(names)


def with_role(names: Iterable[str], role: str) -> list[str]:
    """Those of the names that say ``age``, ``sex``, or something ``nominal`` whose numbers can only be codes."""
    return [name for name in names if _ROLES[role].fullmatch(column_key(name))]


def is_gap(cell: str) -> bool:
    """Whether text stands for a missing value, in R, Excel, SAS or Stata."""
    return cell.casefold() in MISSING_NUMBERS or bool(_SAS_GAP.fullmatch(cell.casefold()))


def decimal_mark(cells: Iterable[str]) -> str:
    """A point or a comma, where a number shows it. ``thousands?`` if all points could separate thousands."""
    marked = [cell for cell in cells if ("," in cell or "." in cell) and as_number(cell) is not None]
    if certain := [cell for cell in marked if not _GROUPED.fullmatch(cell)]:
        return "," if any("," in cell for cell in certain) else "."
    return "thousands?" if any("." in cell for cell in marked) else ""


def interpret(
    column: "pd.Series[Any]", *, missing: Sequence[str] = (), decimal_comma: bool = False
) -> "Floats | Cells":
    """Floats if every cell is a number or missing, and otherwise text."""
    numbers = [as_number(code) for code in missing]
    if column.dtype.kind in "biuf":
        floats = column.to_numpy(float, na_value=np.nan)
        return np.where(np.isin(floats, np.array(numbers, float)), np.nan, floats) if missing else floats
    codes, distinct = pd.factorize(column)
    gaps = {code.casefold() for code in missing}
    cells = ["" if is_gap(cell) or cell.casefold() in gaps else cell for cell in map(as_name, distinct)]
    parsed = list(takewhile(lambda number: number is not None, map(as_number, cells)))
    commas = [cell for cell in cells if "," in cell]
    unclear = commas and (any("." in cell for cell in cells) or not (decimal_comma or decimal_mark(commas)))
    if len(parsed) == len(cells) and not unclear:
        return interpret(pd.Series(np.array([*parsed, np.nan])[codes]), missing=missing)
    merged, kept = pd.factorize(np.array([cell or None for cell in cells], object))
    return pd.Categorical.from_codes(np.append(merged, -1)[codes], pd.Index(kept, dtype=object))


def values(table: pd.DataFrame, name: str) -> "Floats | Cells":
    """A column's numbers or its categories. One of numbers with some text among them is an error."""
    found = cells_of(table, name)
    if isinstance(found, np.ndarray):
        refuse_rows(table, np.isinf(found), name, found, ". Make it a missing value.")
    elif 2 * sum(cell[:1].isdigit() and as_number(cell) is not None for cell in found.categories) > len(
        found.categories
    ):
        _refuse_text(table, name, found)
    return found


def cells_of(table: pd.DataFrame, name: str) -> "Floats | Cells":
    """A column as `interpret` takes it."""
    found = interpret(table[table.columns[[str(each) for each in table.columns].index(find(table, name))]])
    if isinstance(found, np.ndarray) or not re.fullmatch(r"(?i)rs\d+", name):
        return found
    genotypes = ["".join(sorted(re.sub(r"\W", "", cell.upper()))) or None for cell in found.categories]  # GT is T/G
    return interpret(pd.Series(np.array([*genotypes, None], object)[found.codes]))


def numbers(table: pd.DataFrame, name: str) -> Floats:
    """A column that must hold numbers."""
    found = values(table, name)
    if not isinstance(found, np.ndarray):
        _refuse_text(table, name, found)
    return np.asarray(found, float)


def _refuse_text(table: pd.DataFrame, name: str, cells: Cells) -> None:
    words = np.asarray(cells.isin([cell for cell in cells.categories if as_number(cell) is None]))
    refuse_rows(table, words, name, cells, ", which is no number. Replace it, or name it as missing (--missing).")
    commas = np.asarray(cells.isin([cell for cell in cells.categories if "," in cell]))
    refuse_rows(table, commas, name, cells, ". That comma could mark decimals or thousands; save it with points only.")


def labels(table: pd.DataFrame, name: str) -> Ints:
    """The column's distinct values by number, in their own order; −1 if missing. Letter case tells subjects apart."""
    found = cells_of(table, name)
    return np.asarray(pd.factorize(np.asarray(found), sort=True)[0])


def as_levels(found: "Floats | Cells") -> Cells:
    """As categories in a fixed order, without letter case. Numbers come in their own order."""
    codes, distinct = pd.factorize(found, sort=isinstance(found, np.ndarray))
    names = list(map(as_level, distinct))
    levels = names if isinstance(found, np.ndarray) else sorted(set(names))
    places = pd.Index(levels, dtype=object)
    return pd.Categorical.from_codes(np.append(places.get_indexer(pd.Index(names, dtype=object)), -1)[codes], places)


def as_level(cell: Any) -> str:
    return " ".join(unicodedata.normalize("NFKC", as_name(cell)).casefold().rstrip(".").split())
