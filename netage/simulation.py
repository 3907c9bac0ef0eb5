"""Simulated studies with a known answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Ints
from netage.errors import InputError, chosen, whole_number
from netage.expression import Expression
from netage.io import GeneSet, read_expression, read_genes, read_network
from netage.network import MAX_GENES, Network
from netage.seeds import checked_seed
from netage.source import Source
from netage.study import Study

REGIMES = ("own", "neighbours")
_TRIAD_CHANCE = 0.5
_MEAN_LEVEL, _LEVEL_SPREAD = 8.0, 1.0
_KNOWN_SHARE = 0.6  # of the planted genes


@dataclass(frozen=True, eq=False)
class Simulation:
    """Simulated inputs, and the answer.

    Attributes:
        planted: The genes to be found.
        changing: The genes whose expression rises or falls with age: the planted ones, or their neighbours.
        truth: A list as incomplete as a real one: most of the planted genes, and as many others, drawn in
            proportion to their degree, as well-studied genes are.
    """

    network: Network
    expression: Expression
    planted: GeneSet
    truth: GeneSet
    changing: GeneSet

    def study(self, **options: Any) -> Study:
        """The study of these inputs, with any options of `netage.Study`."""
        return Study(self.network, self.expression, **options)


def simulate(
    *,
    genes: int = 400,
    ages: Sequence[float] | None = None,
    replicates: int | Sequence[int] = 1,
    planted: int | None = None,
    regime: str = "own",
    effect: float = 2.5,
    noise: float = 0.35,
    measured: float = 0.9,
    attachments: int = 3,
    seed: int = 0,
) -> Simulation:
    """Simulate a heavy-tailed, clustered network, and expression in which some genes change with age.

    Args:
        genes: The size of the network, which grows as in Holme and Kim (2002).
        ages: The ages sampled; by default 24, from 20 to 89.
        replicates: The number of samples at every age, or at each.
        planted: How many measured genes change with age; by default one gene in twenty.
        regime: Whether their ``"own"`` expression changes, or only that of their ``"neighbours"``.
        effect: Their rise or fall from the youngest age to the oldest, in log units. 0 plants nothing.
        noise: The standard deviation of a measurement around its gene's level.
        measured: The share of genes that have expression values.
        attachments: The mean number of edges that each new gene brings.
        seed: The same seed gives the same simulation.

    >>> simulate(genes=100, ages=[20, 40, 60, 80], replicates=3).expression
    <Expression: 90 genes, 12 samples, ages 20 to 80>
    """
    genes = whole_number("genes", genes, 20, MAX_GENES)
    if not (0 < measured <= 1 and noise >= 0):
        raise InputError("measured must be above 0 and at most 1, and noise must not be negative.")
    measured_count = round(measured * genes)
    planted = whole_number("planted", genes // 20 if planted is None else planted, 0, measured_count // 2)
    try:
        sample_ages = np.repeat(np.arange(20.0, 90, 3) if ages is None else np.array(ages, float), replicates)
        span = np.ptp(sample_ages) or 1
    except (TypeError, ValueError):
        raise InputError("ages must be numbers, and replicates one whole number or one for each age.") from None
    random = np.random.default_rng(checked_seed(seed))

    edges = _grow_network(genes, whole_number("attachments", attachments, 1, genes // 2), random)
    names = np.array([f"SIM{number:0{len(str(genes))}}" for number in random.permutation(genes) + 1])
    with_values = random.permutation(genes)[:measured_count]
    aging = with_values[:planted]
    slope = np.zeros(measured_count)
    slope[:planted] = effect * random.choice([-1, 1], planted)
    if chosen("regime", [regime], REGIMES) == ("neighbours",):
        own, passed_on = np.zeros((2, genes))
        own[with_values] = slope
        np.add.at(passed_on, edges, own[edges[:, ::-1]])
        slope = (abs(effect) * np.sign(passed_on) * (own == 0))[with_values]
    level = random.normal(_MEAN_LEVEL, _LEVEL_SPREAD, measured_count)
    progress = (sample_ages - sample_ages.min()) / span - 0.5
    values = level[:, None] + np.outer(slope, progress) + random.normal(0, noise, (measured_count, len(progress)))
    samples = [f"S{number:0{len(str(len(progress)))}}" for number in range(1, len(progress) + 1)]
    table = pd.DataFrame(values, names[with_values], samples).sort_index()

    known = aging[: round(_KNOWN_SHARE * planted)]
    fame = np.bincount(edges.ravel()).astype(float)
    fame[aging] = 0
    famous = random.choice(genes, max(len(known), 5), replace=False, p=fame / fame.sum())
    expression = read_expression(table, dict(zip(samples, sample_ages, strict=True)))
    return Simulation(
        replace(read_network(names[edges].tolist()), source=Source("simulated network")),
        replace(expression, source=Source("simulated expression"), samples_source=Source("simulated ages")),
        read_genes(names[aging].tolist() if effect else []),
        read_genes(names[np.concatenate([known, famous])].tolist()),
        read_genes(names[with_values[slope != 0]].tolist()),
    )


def _grow_network(genes: int, attachments: int, random: np.random.Generator) -> Ints:
    """Each new gene joins others in proportion to their degree, or joins a neighbour of its last partner."""
    neighbours = [[1], [0]]
    ends = [0, 1]  # the edges, flat: a gene stands here once for each of its edges
    for gene in range(2, genes):
        partners: list[int] = []
        for _ in range(min(gene, int(random.integers(1, 2 * attachments)))):
            pool = neighbours[partners[-1]] if partners and random.random() < _TRIAD_CHANCE else ends
            while (partner := pool[random.integers(len(pool))]) in partners:
                pool = ends
            partners.append(partner)
        neighbours.append(partners)
        for partner in partners:
            neighbours[partner].append(gene)
            ends += [partner, gene]
    return np.array(ends).reshape(-1, 2)
