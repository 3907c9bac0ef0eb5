"""A discrete Bayesian network of some predictors and a disease."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats, Ints
from netage.cohort.columns import problem, warn_of_blanks
from netage.cohort.covariates import Columns
from netage.cohort.screening.inference import posterior
from netage.cohort.screening.variables import MISSING, Variable
from netage.cohort.stored import Array
from netage.cohort.structure import checked_arcs
from netage.cohort.structure.constraints import Learner
from netage.cohort.structure.evidence import Discrete
from netage.cohort.structure.pattern import Pattern
from netage.cohort.structure.resampling import ALGORITHMS, NamedArcs, knowledge_of
from netage.errors import InputError, chosen, whole_number
from netage.seeds import checked_seed, generator

_LEVEL = 0.05
_PRIOR_ROWS = 4  # in each row of a table, shared out as the child is in the whole sample
_MOST_CELLS = 10**6
_MOST_BINS = 20


@dataclass(frozen=True)
class Recipe:
    """How to learn one. `outcome` is the disease's name in the arcs."""

    outcome: str
    predictors: list[str]
    algorithm: str
    bins: int
    required: list[tuple[str, str]]
    forbidden: list[tuple[str, str]]
    seed: int

    @classmethod
    def checked(
        cls,
        table: pd.DataFrame,
        outcome: str,
        predictors: list[str],
        algorithm: str,
        bins: int,
        required: NamedArcs,
        forbidden: NamedArcs,
        seed: int,
    ) -> "Recipe":
        arcs = checked_arcs(table, required), checked_arcs(table, forbidden)
        if outcome in predictors:
            raise problem(table, f"{outcome!r} is the outcome, so it cannot also be a predictor.")
        if outside := sorted({name for arc in arcs[0] for name in arc} - {outcome, *predictors}):
            raise problem(table, f"{outside[0]!r} is in a required arc, but is not among the predictors.")
        knowledge_of({name: [name] for name in (*predictors, outcome)}, (), *arcs)
        algorithm, bins = chosen("algorithm", [algorithm], ALGORITHMS)[0], whole_number("bins", bins, 2, _MOST_BINS)
        return cls(outcome, sorted(predictors), algorithm, bins, *arcs, checked_seed(seed))

    def among(self, read: Columns, rows: Bools) -> "Recipe":
        """Without the predictors that are constant in these rows, as a rare one may be in a fold."""
        return replace(self, predictors=[name for name in self.predictors if not read.is_constant(name, rows)])


@dataclass(frozen=True, eq=False)
class BayesNet:
    """The disease is the last node. A table's axes are its family: the parents, then the child."""

    outcome: str
    variables: tuple[Variable, ...]
    families: tuple[tuple[int, ...], ...]
    tables: tuple[Array, ...]

    def chances(self, codes: Ints) -> Floats:
        """Rows × (healthy, diseased), for predictors × rows of states."""
        whole = np.vstack([codes, np.full(codes.shape[1], MISSING, np.int8)])
        return posterior(self.families, self.tables, whole, len(self.variables))

    def read(self, table: pd.DataFrame) -> Ints:
        codes = np.array([each.read(table) for each in self.variables], np.int8).reshape(
            len(self.variables), len(table)
        )
        warn_of_blanks(self.names[:-1], codes < 0)
        return codes

    def codes(self, read: Columns, rows: Bools) -> Ints:
        return _codes(self.variables, read, rows)

    @property
    def names(self) -> list[str]:
        return [*(each.covariate.name for each in self.variables), self.outcome]

    @property
    def blanket(self) -> list[str]:
        """The predictors that alone matter, if they are all known."""
        nodes = {node for family in self.families if len(self.variables) in family for node in family}
        return [self.names[node] for node in sorted(nodes)[:-1]]

    def arcs(self) -> pd.DataFrame:
        names = self.names
        pairs = [(names[parent], names[family[-1]]) for family in self.families for parent in family[:-1]]
        return pd.DataFrame(pairs, columns=["from", "to"], dtype=str)

    def probabilities(self) -> pd.DataFrame:
        names, states = self.names, [*(each.states for each in self.variables), ("no", "yes")]
        rows = [
            (
                names[family[-1]],
                cell[-1],
                "; ".join(f"{names[node]}: {state}" for node, state in zip(family[:-1], cell, strict=False)),
                chance,
            )
            for family, table in zip(self.families, self.tables, strict=True)
            for cell, chance in zip(product(*(states[node] for node in family)), table.ravel(), strict=True)
        ]
        return pd.DataFrame(rows, columns=["node", "state", "given", "probability"])


def learn_network(
    read: Columns, recipe: Recipe, rows: Bools, cases: Floats, controls: Floats, like: BayesNet | None = None
) -> BayesNet:
    """Each of the rows has a weight as a case, and one as a control. With a network to be `like`, its arcs are kept."""
    variables = (
        like.variables if like else tuple(Variable.learn(read, name, rows, recipe.bins) for name in recipe.predictors)
    )
    predictors, weights = _codes(variables, read, rows), np.concatenate([controls, cases])

    def with_disease(codes: Ints) -> Ints:
        return np.vstack([np.tile(codes, 2), np.repeat(np.array([0, 1], np.int8), len(cases))])[:, weights > 0]

    families = (
        like.families
        if like
        else _families(with_disease(_filled(predictors, recipe.seed)), weights[weights > 0], recipe)
    )
    codes, sizes = with_disease(predictors), np.array([*(len(each.states) for each in variables), 2])
    tables = tuple(
        _table(codes[list(family)], weights[weights > 0], sizes[list(family)].tolist()) for family in families
    )
    return BayesNet(recipe.outcome, variables, families, tables)


def _filled(codes: Ints, seed: int) -> Ints:
    """For the structure alone, a gap takes the value of a random other row. That weakens arcs, and makes none."""
    filled, random = codes.copy(), generator(seed, "gaps")
    for row in filled:
        row[row < 0] = random.choice(row[row >= 0], np.count_nonzero(row < 0))
    return filled


def _families(codes: Ints, weights: Floats, recipe: Recipe) -> tuple[tuple[int, ...], ...]:
    """The search starts with an arc to each predictor that goes with the disease, where the known arcs allow.

    Left to itself, it joins the predictors to each other first, and then cannot afford the arcs that matter.
    """
    nodes, disease = {name: [name] for name in (*recipe.predictors, recipe.outcome)}, len(recipe.predictors)
    evidence, known = (
        Discrete(codes, weights, for_prediction=True),
        knowledge_of(nodes, (), recipe.required, recipe.forbidden),
    )
    given = Pattern(disease + 1).orient(known, (), lambda *_: False)
    telling = [
        (recipe.outcome, name)
        for node, name in enumerate(recipe.predictors)
        if evidence.score(node, [disease]) > evidence.score(node, [])
        and (disease, node) not in known.forbidden
        and not given.leads(node, disease)
    ]
    known = knowledge_of(nodes, (), [*recipe.required, *telling], recipe.forbidden)
    graph = ALGORITHMS[recipe.algorithm](Learner(evidence, known, _LEVEL)).extension()
    return tuple((*sorted(parents), child) for child, parents in enumerate(graph.parents))


def _codes(variables: Sequence[Variable], read: Columns, rows: Bools) -> Ints:
    found = [each.codes(read.values[each.covariate.name][rows]) for each in variables]
    return np.array(found, np.int8).reshape(len(variables), rows.sum())


def _table(codes: Ints, weights: Floats, sizes: list[int]) -> Floats:
    """From the rows that have the whole family."""
    if np.prod(sizes, dtype=float) > _MOST_CELLS:
        raise InputError(
            f"A node with {len(sizes) - 1} parents needs too large a table. Require fewer arcs, or use fewer bins."
        )
    whole, own = (codes >= 0).all(axis=0), codes[-1] >= 0
    cells = np.ravel_multi_index(tuple(codes[:, whole]), sizes)
    alone = np.bincount(codes[-1, own], weights[own], sizes[-1]) + 0.5
    counts = np.bincount(cells, weights[whole], int(np.prod(sizes))).reshape(sizes) + _PRIOR_ROWS * alone / alone.sum()
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))
