"""A network from the data, and one from each resample of it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Floats, Ints
from netage.cohort.structure.constraints import Learner
from netage.cohort.structure.equivalence import ges
from netage.cohort.structure.evidence import Discrete, Gaussian
from netage.cohort.structure.pattern import Knowledge, Pattern
from netage.errors import InputError, chosen, examples, fraction, whole_number
from netage.progress import track
from netage.seeds import checked_seed, generator

ALGORITHMS: dict[str, Callable[[Learner], Pattern]] = {
    "iamb": Learner.iamb,
    "gs": Learner.grow_shrink,
    "mmpc": Learner.mmpc,
    "pc": Learner.pc,
    "ic": Learner.ic,
    "ges": lambda learner: ges(learner.evidence, learner.knowledge),
}
MAX_VARIABLES, MAX_BOOTSTRAPS = 300, 2000
NamedArcs = Iterable[tuple[str, str]]
_ARCS = {"from": str, "to": str, "directed": bool, "strength": float, "direction": float, "effect": float}
_DRAWS = {"draw": int, "from": str, "to": str, "effect": float}
_LEAST_DRAWS = 100


@dataclass(frozen=True)
class Settings:
    """The arguments of `learn_structure` that do not name columns."""

    algorithm: str
    level: float
    bootstraps: int
    seed: int

    def __post_init__(self) -> None:
        chosen("algorithm", [self.algorithm], ALGORITHMS)
        fraction("level", self.level)
        whole_number("bootstraps", self.bootstraps, 0, MAX_BOOTSTRAPS)
        checked_seed(self.seed)


def knowledge_of(
    terms: Mapping[str, Sequence[str]], roots: Iterable[str], required: NamedArcs, forbidden: NamedArcs
) -> Knowledge:
    """By number. `terms` has each column's nodes; a column of several is a root, since they change only together."""
    nodes = [term for each in terms.values() for term in each]
    if len(nodes) > MAX_VARIABLES:
        raise InputError(f"A network of {len(nodes):,} variables is over the limit of {MAX_VARIABLES}. Choose fewer.")
    uncaused = {*roots, *(name for name, each in terms.items() if len(each) > 1)}
    required, banned = set(required), {*forbidden, *((name, root) for name in terms for root in uncaused)}
    if both := sorted(required & banned):
        raise InputError(
            f"The required arc {' -> '.join(both[0])} is forbidden, or leads into a column that nothing causes."
        )
    try:
        TopologicalSorter({name: [a for a, b in required if b == name] for name in terms}).prepare()
    except CycleError as cycle:
        raise InputError(f"The required arcs make a cycle: {examples(cycle.args[1], 8)}. Leave one out.") from None
    numbers = {name: [nodes.index(term) for term in each] for name, each in terms.items()}
    must, never = (
        frozenset((a, b) for start, end in arcs for a in numbers.get(start, ()) for b in numbers.get(end, ()))
        for arcs in (required, banned)
    )
    return Knowledge(must, never | {(b, a) for a, b in must})


def learn(
    values: Floats | Ints, nodes: Sequence[str], knowledge: Knowledge, settings: Settings, progress: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables ``arcs`` and ``draws`` of a `Structure`, from variables × rows: codes, or standardised numbers."""
    # Distinct rows in a fixed order: quicker for categories, and the resamples do not depend on the table's order.
    distinct, counts = np.unique(values, axis=1, return_counts=True)
    kind: Any = Gaussian if values.dtype.kind == "f" else Discrete

    def network(weights: Ints) -> tuple[Pattern, Any]:
        evidence = kind(distinct, weights)
        return ALGORITHMS[settings.algorithm](Learner(evidence, knowledge, settings.level)), evidence

    whole, evidence = network(counts)
    joined, pointed, draws = np.zeros((len(nodes),) * 2), np.zeros((len(nodes),) * 2), []
    rounds = range(settings.bootstraps or _LEAST_DRAWS)
    for draw in track(rounds, len(rounds), "network: resamples", show=progress and settings.bootstraps > 0):
        random, graph, resample = generator(settings.seed, "resample", draw), whole, evidence
        if settings.bootstraps:
            graph, resample = network(random.multinomial(counts.sum(), counts / counts.sum()))
            for a, b in graph.arcs():
                pointed[a, b] += 1
            for node in range(len(nodes)):
                joined[node, list(graph.adjacent(node))] += 1
        for child, parents in enumerate(map(sorted, graph.extension(random).parents)):
            slopes = zip(parents, _slopes(resample, child, parents), strict=True)
            draws += [(draw, nodes[parent], nodes[child], slope) for parent, slope in slopes]

    with np.errstate(invalid="ignore"):
        strength, direction = joined / settings.bootstraps, pointed / joined
    # An arrow that most resamples do not bear out is not shown as one, unless it was given.
    for a, b in [(a, b) for a, b in whole.arcs() if direction[a, b] <= 0.5 and (b, a) not in knowledge.forbidden]:
        whole.join(a, b)
    edges = whole.arcs() + [
        (a, b) for a, b in whole.undirected() if (np.nan_to_num(direction[a, b] - direction[b, a]), b) > (0, a)
    ]
    arcs = [
        (
            nodes[a],
            nodes[b],
            a in whole.parents[b],
            strength[a, b],
            direction[a, b],
            _slopes(evidence, b, [a, *sorted(whole.parents[b] - {a})])[0],
        )
        for a, b in sorted(edges)
    ]
    return pd.DataFrame(arcs, columns=list(_ARCS)).astype(_ARCS), pd.DataFrame(draws, columns=list(_DRAWS)).astype(
        _DRAWS
    )


def _slopes(evidence: Any, child: int, parents: list[int]) -> Floats:
    return (
        evidence.slopes(child, parents) if parents and isinstance(evidence, Gaussian) else np.full(len(parents), np.nan)
    )
