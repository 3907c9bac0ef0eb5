"""Simulated cross-sectional studies, in which predictors of three states form a known network."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import expit

from netage.errors import chosen, whole_number
from netage.seeds import generator

DESIGNS = ("independent", "unrelated", "chain", "wheel", "regular", "logistic")
_PREDICTORS = DISEASE = 8
_CHAIN = [0, 1, 2, 3, DISEASE, 4, 5, 6, 7]
_RING = [0, 1, 2, 3, 4, DISEASE, 5, 6, 7]
_ARCS = {
    "independent": [],
    "unrelated": list(pairwise(range(_PREDICTORS))),
    "chain": list(pairwise(_CHAIN)),
    "wheel": [(DISEASE, node) for node in range(_PREDICTORS)],
    "regular": [(a, b) for step in (1, 2) for a, b in zip(_RING, _RING[step:], strict=False)],
    "logistic": [],
}
_CONCENTRATION, _SLOPE = 2.0, 0.55


def simulate_screening(design: str = "regular", *, people: int = 1000, seed: int = 0) -> pd.DataFrame:
    """The predictors ``x0`` to ``x7``, each 0, 1 or 2, and ``disease``. Tables are drawn anew for each seed.

    Args:
        design: Under the two nulls, the predictors are ``independent``, or in a chain that is ``unrelated`` to the
            disease. In ``chain``, the disease is the middle link. In ``wheel``, it is the hub. In ``regular``, each
            node has two parents, whose effects interact. In ``logistic``, independent predictors add up.
    """
    (design,), people = chosen("design", [design], DESIGNS), whole_number("people", people, 10, 10**7)
    random, sizes = generator(seed, "screening", design), [3] * _PREDICTORS + [2]
    codes = np.zeros((len(sizes), people), int)
    for node in {"chain": _CHAIN, "regular": _RING}.get(design, [DISEASE, *range(_PREDICTORS)]):
        parents = [a for a, b in _ARCS[design] if b == node]
        spread = _CONCENTRATION * (1 if parents else 10) * (3 if design == "wheel" else 1)
        table = random.dirichlet([spread] * sizes[node], [sizes[each] for each in parents])
        codes[node] = (table[tuple(codes[parents])].cumsum(axis=-1) < random.random((people, 1))).sum(axis=1)
    if design == "logistic":
        codes[DISEASE] = random.random(people) < expit(_SLOPE * (codes[:DISEASE] - 1).sum(axis=0))
    return pd.DataFrame(codes.T, columns=[*(f"x{node}" for node in range(_PREDICTORS)), "disease"])
