"""Conditions on the samples, such as ``tissue=cortex``, ``note!=degraded`` or ``rin>=7``."""

import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from netage.arrays import Bools
from netage.errors import InputError, examples
from netage.io.cells import as_name, as_number, column_key, is_number
from netage.io.expression.sheets import Sheet, column_of, folded
from netage.source import Source

SubsetLike: TypeAlias = str | Iterable[str] | Mapping[str, Any]
_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==|=|<|>)(.*)", re.DOTALL)
_BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_WORDS = {"=": "is", "!=": "is not"}


class Condition(NamedTuple):
    """Several `values` are alternatives, or for ``!=`` all left out."""

    column: str
    relation: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.column} {_WORDS.get(self.relation, self.relation)} {' or '.join(self.values)}"

    def holds(self, rows: pd.DataFrame, source: Source) -> Bools:
        """For each row. One with no number meets no bound."""
        cells = column_of(rows, self.column, source)
        if self.relation in _BOUNDS:
            if words := [cell for cell in (*self.values, *cells.unique()) if as_number(cell) is None]:
                raise InputError(f"{source}: {self} needs numbers, and {words[0]!r} is none. Write NA for a gap.")
            numbers, bounds = (np.array(list(map(as_number, each))) for each in (cells, self.values))
            return np.asarray(_BOUNDS[self.relation](numbers[:, None], bounds).all(axis=1))
        own, wanted = folded(cells), folded(pd.Series(self.values, name=cells.name, dtype=object))
        for value in np.array(self.values)[~wanted.isin(own)].tolist():
            raise InputError(
                f"{source}: no sample has {self.column} = {value!r}. It has {examples(cells.unique(), 12)}."
            )
        return np.asarray(own.isin(wanted) == (self.relation == "="))


def conditions(subset: SubsetLike | None) -> list[Condition]:
    """One for each column and relation."""
    if isinstance(subset, Mapping):
        parts = [
            (str(name), "=", as_name(value)) for name, given in subset.items() for value in [*_listed(given)] or [None]
        ]
    else:
        parts = [_parsed(text) for text in _listed(() if subset is None else subset)]
    merged: dict[tuple[str, str], Condition] = {}
    for name, relation, value in parts:
        if name.endswith(("!", "<", ">")) or value.startswith(("<", ">")) * (relation != "="):
            raise _unreadable(f"{name}{relation}{value}")
        known = merged.get((column_key(name), relation), Condition(name, relation, ()))
        merged[column_key(name), relation] = known._replace(values=tuple(sorted({*known.values, value})))
    return list(merged.values())


def _listed(given: Any) -> Iterable[Any]:
    return given if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _parsed(text: Any) -> tuple[str, str, str]:
    if not (found := _CONDITION.fullmatch(str(text))):
        raise _unreadable(text)
    return found[1].strip(), found[2].replace("==", "="), found[3].strip()


def _unreadable(text: Any) -> InputError:
    return InputError(f"--subset takes conditions like 'tissue=cortex', 'note!=degraded' or 'rin>=7', not {text!r}.")


def in_subset(rows: pd.DataFrame, subset: Sequence[Condition], source: Source) -> Bools:
    """Whether each row meets every condition."""
    inside = np.logical_and.reduce([np.ones(len(rows), bool), *(each.holds(rows, source) for each in subset)])
    if subset and not inside.any():
        raise InputError(f"{source}: no sample meets every part of the subset. Widen it.")
    return np.asarray(inside)


def subset_note(rows: pd.DataFrame, subset: Sequence[Condition], source: Source) -> list[str]:
    """It names the values that were left out, among which a user may find another spelling of one that was kept."""
    others = [
        f"{value or 'blank'} ({count:,})"
        for each in subset
        if each.relation == "="
        for value, count in column_of(rows, each.column, source)[~each.holds(rows, source)].value_counts()[:6].items()
    ]
    note = f"Only samples whose {' and '.join(map(str, subset))} were used."
    return [note + f" Others have {', '.join(others)}." * bool(others)] * bool(subset)


def outside_subset(sheets: Sequence[Sheet], subset: Sequence[Condition]) -> set[str]:
    """Names that stand only in rows which the subset leaves out. A large matrix need not be read for them."""
    names: set[str] = set()
    for cells, source in sheets:
        own = [each for each in subset if column_key(each.column) in map(column_key, cells.columns)]
        inside = in_subset(cells, own, source)
        naming = cells.loc[:, cells.nunique().to_numpy() == len(cells)]
        names |= set(naming[~inside].to_numpy().ravel()) - set(naming[inside].to_numpy().ravel())
    return {name for name in names if not is_number(name)}  # a number could be a gene's, in a table of samples × genes
