"""Columns as discrete variables. Bins and categories are learnt on the training rows alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools, Ints
from netage.cohort.covariates import Columns, Covariate
from netage.io.cells import as_name

MISSING = -1
_FEW = 5  # a column of numbers with no more distinct values keeps them all apart


@dataclass(frozen=True)
class Variable:
    """A number above ``cuts[k − 1]`` and up to ``cuts[k]`` is in state k. Categories have no cuts."""

    covariate: Covariate
    cuts: tuple[float, ...]
    states: tuple[str, ...]

    @classmethod
    def learn(cls, read: Columns, name: str, rows: Bools, bins: int) -> "Variable":
        rows = rows & read.present(name)
        covariate, found = read.learn(name, rows)[0], read.values[name]
        if covariate.levels:
            return cls(covariate, (), covariate.levels)
        distinct = np.unique(found[rows])
        if len(distinct) <= _FEW:
            return cls(covariate, tuple((distinct[1:] + distinct[:-1]) / 2), tuple(map(as_name, distinct)))
        cuts = np.quantile(found[rows], np.arange(1, bins) / bins, method="lower")
        cuts = np.unique(np.minimum(cuts, distinct[-2]))
        return cls(covariate, tuple(cuts), (*(f"up to {cut:.6g}" for cut in cuts), f"above {cuts[-1]:.6g}"))

    @property
    def is_binned(self) -> bool:
        return bool(self.cuts) and self.states[0].startswith("up to")

    def codes(self, found: Any) -> Ints:
        """The states of a column's values. An unknown category counts as missing."""
        if not self.cuts:
            return np.asarray(found.set_categories(self.states).codes, np.int8)
        return np.where(np.isnan(found), MISSING, np.searchsorted(self.cuts, found)).astype(np.int8)

    def read(self, table: pd.DataFrame) -> Ints:
        """Those of new people, among whom an unknown category is an error."""
        found = self.covariate.read(table)
        if self.cuts and not self.is_binned:
            strange = ~np.isin(found, np.array(self.states, float)) & ~np.isnan(found)
            self.covariate.refuse_unknown(table, strange, found, self.states)
        return self.codes(found)
