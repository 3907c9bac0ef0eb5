"""Learning a Bayesian network's structure from a table."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from netage.arrays import Bools
from netage.cohort.columns import Names, find, find_all, problem, with_role
from netage.cohort.covariates import Columns
from netage.cohort.stored import Frame
from netage.cohort.structure.resampling import NamedArcs, Settings, knowledge_of, learn
from netage.cohort.tables import TableLike, as_table
from netage.errors import InputError
from netage.notebook import as_html
from netage.parallel import workers


@dataclass(frozen=True, eq=False, repr=False)
class Structure:
    """A learnt network.

    Attributes:
        arcs: A row for each edge ``from`` one node ``to`` another; it is not ``directed`` if the data cannot tell
            which way. ``strength`` is the share of resamples that have the edge, and ``direction`` the share of those
            that point it this way. ``effect`` is its slope, in standard deviations, beside the other parents.
        draws: The arcs of each resample's network, with its open directions settled at random, and their slopes.
        rows: How many were used. `dropped` had a missing value.
    """

    nodes: tuple[str, ...]
    arcs: Frame
    draws: Frame
    algorithm: str
    bootstraps: int
    rows: int
    dropped: int

    def _repr_html_(self) -> str:
        return as_html(repr(self), [], self.arcs)

    def __repr__(self) -> str:
        counts = f"{len(self.nodes):,} nodes, {len(self.arcs):,} edges ({self.arcs['directed'].sum():,} directed)"
        return f"<Structure: {counts}, from {self.rows:,} of {self.rows + self.dropped:,} rows>"


def learn_structure(
    table: TableLike,
    *,
    columns: Names | None = None,
    algorithm: str = "iamb",
    level: float = 0.05,
    roots: Names | None = None,
    required: NamedArcs = (),
    forbidden: NamedArcs = (),
    log: Names | bool = False,
    categorical: Names = (),
    bootstraps: int = 100,
    seed: int = 0,
    progress: bool = False,
) -> Structure:
    """Learn which columns depend directly on which. The order of the columns and of the rows does not matter.

    If all columns are categories, the network is discrete. Otherwise it is linear and Gaussian.

    Args:
        columns: By default all.
        algorithm: ``iamb``, ``gs`` (grow-shrink), ``mmpc``, ``pc``, ``ic``, or ``ges``, which uses BIC and no `level`.
        level: Two columns count as independent if p is above this.
        roots: Columns that nothing causes; by default those called age and sex.
        required: Arcs, as pairs of cause and effect, that the network must have. It has none of the `forbidden`.
        bootstraps: How many resamples of the rows give each arc's strength.

    The other arguments are as for `fit_gompertz`.

    >>> from netage import cohort
    >>> table = cohort.simulate_gompertz().table
    >>> found = learn_structure(table, columns=["age", "creatinine", "phosphate"], bootstraps=0)
    >>> found.arcs[["from", "to", "directed"]].values.tolist()
    [['age', 'creatinine', True], ['creatinine', 'phosphate', True]]
    """
    table, settings = as_table(table), Settings(algorithm, level, bootstraps, seed)
    names = sorted(find_all(table, map(str, table.columns) if columns is None else columns))
    roots = [*with_role(names, "age"), *with_role(names, "sex")] if roots is None else find_all(table, roots)
    required, forbidden = checked_arcs(table, required), checked_arcs(table, forbidden)
    if outside := sorted({name for arc in required for name in arc} - set(names)):
        raise problem(table, f"{outside[0]!r} is in a required arc, but not among the columns.")
    read, everyone = Columns(table, names, log, categorical), np.ones(len(table), bool)
    with workers(1):
        return structure_of(read, names, everyone, settings, roots, required, forbidden, progress)


def checked_arcs(table: pd.DataFrame, arcs: NamedArcs) -> list[tuple[str, str]]:
    """With the table's own names."""
    listed = list(arcs)
    if any(isinstance(arc, str) or len(arc) != 2 for arc in listed):
        raise InputError('Arcs are a list of pairs, as in [("cause", "effect")].')
    return sorted((find(table, start), find(table, end)) for start, end in listed)


def structure_of(
    read: Columns,
    names: list[str],
    rows: Bools,
    settings: Settings,
    roots: Iterable[str],
    required: NamedArcs,
    forbidden: NamedArcs,
    progress: bool,
    *,
    linear: bool = False,
) -> Structure:
    """That of these columns, on those of the rows that have them all. With `linear`, categories count as numbers."""
    used = read.complete(names, rows)
    if not used.any():
        raise problem(read.table, "no row has a value in every column. Choose fewer columns.")
    design = read.design(names, used)
    if linear or not all(each.levels for each in design.covariates.values()):
        design.check_independent(names)
        terms, values = {name: design.terms([name]) for name in names}, design.matrix(names)[1:]
    else:
        terms, values = {name: [name] for name in names}, np.array([read.codes(name, used) for name in names])
    nodes = tuple(term for each in terms.values() for term in each)
    arcs, draws = learn(values, nodes, knowledge_of(terms, roots, required, forbidden), settings, progress)
    return Structure(
        nodes, arcs, draws, settings.algorithm, settings.bootstraps, design.rows, int(rows.sum()) - design.rows
    )
