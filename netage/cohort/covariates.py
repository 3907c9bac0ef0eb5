"""From columns to standardised terms, in a way that is learnt once and repeated for new people."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats, Ints
from netage.cohort import columns
from netage.cohort.columns import problem, refuse_rows
from netage.errors import examples
from netage.io.cells import GAP_CODES, Cells, as_name

MAX_LEVELS = 50
_COLLINEAR = 1e-6  # the share of a term's variance that the others leave
_GAP_CODES = (*GAP_CODES, 99999)
_FAR_RANGES, _FAR_IN_A_LONG_TAIL = 3, 10  # training ranges beyond that range
_LONG_TAIL = 4  # standard deviations
_SKEWED, _FEW = 1.0, 10
_FAR_FOR_MANY, _FAR_FOR_FEW, _MANY = 2, 10, 5  # standard deviations beyond the training range; rows


@dataclass(frozen=True)
class Covariate:
    """A column, and how it is standardised. Each level of a category but the first has a term."""

    name: str
    levels: tuple[str, ...]
    log: bool
    means: tuple[float, ...]
    sds: tuple[float, ...]
    low: float  # with high, the range seen in training, in the column's own units
    high: float
    is_binary: bool

    @property
    def terms(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels[1:]] or [self.name]

    def read(self, table: pd.DataFrame, *, may_be_skewed: bool = True) -> Any:
        """The column's numbers or categories in a new table, provided that they are like those of training."""
        if self.levels:
            cells = columns.as_levels(columns.cells_of(table, self.name))
            self.refuse_unknown(table, ~cells.isin(self.levels) & (cells.codes >= 0), cells, self.levels)
            return cells
        found = columns.numbers(table, self.name)
        if self.is_binary:
            third = (found != self.low) & (found != self.high) & ~np.isnan(found)
            self.refuse_unknown(table, third, found, map(as_name, (self.low, self.high)))
        encoded = self._standardised(_logged(table, self.name, found) if self.log else found[None])[0]
        self._check_units(table, found, encoded)
        self._check_strays(table, found, encoded, may_be_skewed)
        return found

    def remarks(self, table: pd.DataFrame) -> dict[str, Bools]:
        """The rows that lack a value, and those whose value the model has to extrapolate to."""
        found = self.read(table)
        beyond = np.zeros(len(table), bool) if self.levels else (found < self.low) | (found > self.high)
        return {f"lacks {self.name}": pd.isna(found), f"{self.name} is beyond the training range": beyond}

    def refuse_unknown(self, table: pd.DataFrame, unknown: Bools, found: Any, known: Iterable[str]) -> None:
        refuse_rows(table, unknown, self.name, found, f". The model knows only {examples(known, 8)}.")

    def terms_of(self, found: Any) -> Floats:
        """Terms × rows, with NaN for a missing value or an unknown category."""
        if self.levels:
            return self._standardised(_indicators(found.set_categories(self.levels)))
        return self._standardised((np.log(found) if self.log else found)[None])

    def encode(self, table: pd.DataFrame) -> Floats:
        """The terms of a new table."""
        return self.terms_of(self.read(table))

    def value_at(self, standardised: float) -> float:
        """In the column's own units, to three digits of its distance from the mean, and within the range."""
        centre, value = (self.means[0] + self.sds[0] * each for each in (0, standardised))
        centre, value = (math.exp(centre), math.exp(value)) if self.log else (centre, value)
        digits = 2 - math.floor(math.log10(min(abs(value - centre), value if self.log else math.inf)))
        return min(max(round(value, digits), self.low), self.high)

    def has_seen(self, standardised: float) -> bool:
        """Whether it lies within the range of the training data."""
        return bool(self._span[0] - 1e-9 <= standardised <= self._span[1] + 1e-9)

    @property
    def _span(self) -> Floats:
        ends = np.array([[self.low, self.high]])
        return np.asarray(self._standardised(np.log(ends) if self.log else ends)[0])

    def _standardised(self, raw: Floats) -> Floats:
        return np.asarray((raw - np.array(self.means)[:, None]) / np.array(self.sds)[:, None])

    def _check_units(self, table: pd.DataFrame, found: Floats, encoded: Floats) -> None:
        (low, high), count = self._span, int((~np.isnan(found)).sum())
        far = _FAR_FOR_MANY if count >= _MANY else _FAR_FOR_FEW
        if 2 * ((encoded < low - far) | (encoded > high + far)).sum() > count:
            raise problem(
                table,
                f"{self.name!r} is about {np.nanmedian(found):.4g}, but the model was fitted on {self.low:.4g} to "
                f"{self.high:.4g}. Check its units.",
            )

    def _check_strays(self, table: pd.DataFrame, found: Floats, encoded: Floats, may_be_skewed: bool) -> None:
        """Mixed units, or a code for a missing value, leave the median alone."""
        low, high = self._span
        beyond = np.maximum(low - encoded, encoded - high)
        ranges = _FAR_IN_A_LONG_TAIL if may_be_skewed and high > _LONG_TAIL else _FAR_RANGES
        stray = (beyond > ranges * (high - low)) | ((beyond > 1e-9) & np.isin(found, _GAP_CODES))
        seen = f", and was {self.low:.4g} to {self.high:.4g} in training. Check its units, or use --missing."
        refuse_rows(table, stray, self.name, found, seen)


class Columns:
    """Some columns of a table, read once, from which covariates are learnt on any of its rows.

    Args:
        log: The columns to take the logarithm of, or True for every one that is positive and skewed.
        categorical: Columns of numbers that are codes.
    """

    def __init__(
        self, table: pd.DataFrame, names: Iterable[str], log: columns.Names | bool, categorical: columns.Names
    ) -> None:
        self.table, coded = table, columns.find_all(table, categorical)
        self.values = {name: self._read(name, name in coded) for name in names}
        numeric = {name: found for name, found in self.values.items() if isinstance(found, np.ndarray)}
        if isinstance(log, bool):
            # The logarithm of age would bend the very line that Gompertz found straight.
            free = [name for name in numeric if log and not columns.with_role([name], "age")]
            self.logged = [name for name in free if _wants_log(numeric[name][self.present(name)])]
        else:
            self.logged = [name for name in columns.find_all(table, log) if name in self.values]
        if text := [name for name in self.logged if name not in numeric]:
            raise problem(table, f"{examples(text)} holds categories, which have no logarithm.")

    def _read(self, name: str, coded: bool) -> Any:
        found = (columns.cells_of if coded else columns.values)(self.table, name)
        if isinstance(found, np.ndarray) and not (
            coded or (columns.with_role([name], "nominal") and _are_few_integers(found))
        ):
            _refuse_gap_codes(self.table, name, found)
            return found
        cells = columns.as_levels(found)
        if len(cells.categories) > MAX_LEVELS:
            raise problem(
                self.table,
                f"{name!r} has {len(cells.categories):,} categories ({examples(cells.categories)}), and the limit is "
                f"{MAX_LEVELS}. Leave it out, or merge them.",
            )
        return cells

    def could_be_codes(self) -> list[str]:
        """The columns of a few whole numbers, which are taken as quantities."""
        return [
            name for name, found in self.values.items() if isinstance(found, np.ndarray) and _are_few_integers(found)
        ]

    def present(self, name: str) -> Bools:
        """Whether each row has a value."""
        return np.asarray(~pd.isna(self.values[name]))

    def complete(self, names: Iterable[str], rows: Bools) -> Bools:
        """Those of the rows that have a value in all these columns."""
        return np.asarray(np.logical_and.reduce([rows, *map(self.present, names)]))

    def familiar(self, covariates: Iterable[Covariate], rows: Bools) -> Bools:
        """Those of the rows that are in no category unknown to these covariates."""
        known = (self.values[each.name].isin(each.levels) for each in covariates if each.levels)
        return np.asarray(np.logical_and.reduce([rows, *known]))

    def is_constant(self, name: str, rows: Bools) -> bool:
        """Whether it has fewer than two values in these rows."""
        found = self.values[name]
        kept = (found if isinstance(found, np.ndarray) else found.codes)[rows & self.present(name)]
        return bool((kept == kept[:1]).all())

    def codes(self, name: str, rows: Bools) -> Ints:
        """The numbers of the categories in these rows."""
        return np.asarray(self.values[name][rows].remove_unused_categories().codes, np.int8)

    def learn(self, name: str, rows: Bools) -> tuple[Covariate, Floats]:
        """The covariate, and its terms × these rows, which all have a value."""
        found = self.values[name]
        if self.is_constant(name, rows):
            raise problem(self.table, f"{name!r} is constant in the {rows.sum():,} rows that are used. Leave it out.")
        if isinstance(found, np.ndarray):
            kept, levels = found[rows], ()
            raw = _logged(self.table, name, np.where(rows, found, 1))[:, rows] if name in self.logged else kept[None]
        else:
            cells = found[rows].remove_unused_categories()
            raw, levels, kept = _indicators(cells), tuple(cells.categories), np.arange(2)
        means = raw.mean(axis=1, keepdims=True)
        centred = raw - means
        sds = np.sqrt(np.einsum("ij,ij->i", centred, centred) / (raw.shape[1] - 1))
        summaries = tuple(means[:, 0].tolist()), tuple(sds.tolist()), float(kept.min()), float(kept.max())
        binary = len(raw) == 1 and bool(((kept == summaries[2]) | (kept == summaries[3])).all())
        return Covariate(name, levels, name in self.logged, *summaries, binary), centred / sds[:, None]

    def design(self, names: Iterable[str], rows: Bools) -> "Design":
        """The covariates of these columns on these rows."""
        learnt = {name: self.learn(name, rows) for name in names}
        covariates, terms = ({name: each[part] for name, each in learnt.items()} for part in (0, 1))
        return Design(self.table, covariates, terms, int(rows.sum()))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Design:
    """Covariates, with their values in the rows that they were learnt on."""

    table: pd.DataFrame
    covariates: dict[str, Covariate]
    values: dict[str, Floats]
    rows: int

    def terms(self, names: Iterable[str]) -> list[str]:
        return [term for name in names for term in self.covariates[name].terms]

    def matrix(self, names: Iterable[str]) -> Floats:
        """A row of ones, and then the terms of these columns."""
        return np.vstack([np.ones(self.rows), *(self.values[name] for name in names)])

    def check_independent(self, names: Collection[str]) -> None:
        """Refuse columns of which one follows from the others."""
        terms, matrix = self.terms(names), self.matrix(names)[1:]
        if self.rows <= len(terms) + 2:
            raise problem(self.table, f"{self.rows:,} complete rows are too few for {len(terms):,} terms. Use fewer.")
        if together := dependent_terms(terms, matrix @ matrix.T / self.rows):
            raise problem(
                self.table, f"{examples(together, 8)} are collinear: one follows from the rest. Leave it out."
            )


def dependent_terms(terms: Sequence[str], correlation: Floats) -> list[str]:
    """One set of terms of which one follows from the rest, if there is any."""
    spreads, directions = np.linalg.eigh(correlation)
    if not (spreads < _COLLINEAR).any():
        return []
    null_space = directions[:, spreads < _COLLINEAR]
    projection = np.abs(null_space @ null_space.T)
    row = projection[(projection.diagonal() > 1e-3).argmax()]
    return [term for term, weight in zip(terms, row, strict=True) if weight > 1e-3 * row.max()]


def _refuse_gap_codes(table: pd.DataFrame, name: str, found: Floats) -> None:
    """A measurement's lowest or highest value is no measurement if it is such a code, and stands far from the rest."""
    for code in {np.fmin.reduce(found, initial=np.nan), np.fmax.reduce(found, initial=np.nan)}.intersection(_GAP_CODES):
        rest = np.unique(found[~np.isin(found, _GAP_CODES) & ~np.isnan(found)])
        if len(rest) > _FEW and (code < 0 <= rest[0] or np.abs(rest - code).min() > np.ptp(rest)):
            remedy = (
                f", and otherwise {rest[0]:.4g} to {rest[-1]:.4g}. Give --missing '{name}={code:g}', or correct it."
            )
            refuse_rows(table, found == code, name, found, remedy)


def _indicators(cells: Cells) -> Floats:
    return np.where(cells.codes < 0, np.nan, cells.codes == np.arange(1, len(cells.categories))[:, None])


def _logged(table: pd.DataFrame, name: str, found: Floats) -> Floats:
    refuse_rows(table, found <= 0, name, found, ", but its logarithm is taken. Give a positive value, or none.")
    return np.log(found)[None]


def _are_few_integers(found: Floats) -> bool:
    whole = np.nan_to_num(found[:100]) % 1 == 0  # spares the sorting for most columns
    return bool(
        whole.all() and 2 < len(distinct := np.unique(found[~np.isnan(found)])) <= _FEW and not (distinct % 1).any()
    )


def _wants_log(found: Floats) -> bool:
    if len(np.unique(found)) < 3 or found.min() <= 0:
        return False
    plain, logged = (np.mean((each - each.mean()) ** 3) / each.std() ** 3 for each in (found, np.log(found)))
    return bool(plain > max(_SKEWED, abs(logged)))
