"""Repeated measurements: whose they are, at what age, and which follow each other."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats, Ints
from netage.cohort import columns
from netage.cohort.columns import labels, problem

Score = Any  # the name of a column, or a value for each row
_DEGREE = 3


@dataclass(frozen=True)
class Visits:
    """Some rows of a table, in the order of subject and age. Subjects are numbered from 0."""

    rows: Ints
    subject: Ints
    age: Floats

    @classmethod
    def of(cls, table: pd.DataFrame, subject: str | None, age: str, usable: Bools) -> "Visits":
        """A row that names no subject stands alone."""
        ages, who = columns.numbers(table, age), labels(table, subject) if subject else np.full(len(table), -1)
        who = np.where(who < 0, who.max(initial=0) + 1 + np.arange(len(table)), who)
        rows = np.flatnonzero(usable & ~np.isnan(ages))
        if not len(rows):
            raise problem(table, "no row has all the values that are needed.")
        rows = rows[np.lexsort((ages[rows], who[rows]))]
        return cls(rows, np.unique(who[rows], return_inverse=True)[1], ages[rows])

    @property
    def subjects(self) -> int:
        return int(self.subject[-1]) + 1

    def pairs(self, apart: int = 1) -> tuple[Ints, Ints]:
        """The places of each visit and of the same subject's next, or of one so many visits later."""
        first = np.flatnonzero((self.subject[:-apart] == self.subject[apart:]) & (self.age[:-apart] < self.age[apart:]))
        return first, first + apart

    def age_terms(self, groups: Ints) -> Floats:
        """Rows × terms of a cubic in age for each group, which has each age's own mean if there are up to four."""
        powers = np.vander((self.age - self.age.mean()) / (np.ptp(self.age) or 1), _DEGREE + 1)
        return np.hstack([powers * (groups == group)[:, None] for group in np.unique(groups)])

    def beyond_age(self, values: Floats, groups: Ints) -> Floats:
        """Less what is usual for that age in that group."""
        terms = self.age_terms(groups)
        return np.asarray(values - terms @ np.linalg.lstsq(terms, values, 1e-10)[0])


def groups_of(table: pd.DataFrame, name: str | None) -> Any:
    """A column's categories, such as sex. Without one, or for a gap, the category is empty."""
    if name is None:
        return pd.Categorical([""] * len(table))
    return columns.as_levels(columns.cells_of(table, name)).add_categories([""]).fillna("")


def usual_sex(table: pd.DataFrame, sex: str | None) -> str | None:
    """The named column, or else the one that is called so, if there is one."""
    return columns.find(table, sex) if sex else next(iter(columns.with_role(map(str, table.columns), "sex")), None)


def scores_in(table: pd.DataFrame, score: Score) -> Floats:
    if isinstance(score, str):
        return columns.numbers(table, score)
    if np.shape(score) != (len(table),) or (isinstance(score, pd.Series) and not score.index.equals(table.index)):
        raise problem(table, "the scores must be a column's name, or one for each of its rows, in their order.")
    values = np.asarray(score, float)
    columns.refuse_rows(table, np.isinf(values), "score", values, ", which is not finite.")
    return values
