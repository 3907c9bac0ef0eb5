"""Correction for multiple tests."""

import numpy as np

from netage.arrays import Floats, Ints
from netage.jit import kernel


def benjamini_hochberg(p: Floats, *, family: Ints | None = None, tests: Ints | None = None) -> Floats:
    """The q-values of Benjamini and Hochberg (1995).

    Args:
        p: The p-values.
        family: A number for each, if they form several families that are corrected apart.
        tests: The size of each one's family, if its largest p-values are left out of `p`.

    >>> benjamini_hochberg(np.array([0.01, 0.04, 0.03, 0.5])).round(4).tolist()
    [0.04, 0.0533, 0.0533, 0.5]
    """
    family = np.zeros(len(p), np.int64) if family is None else family
    tests = np.bincount(family)[family] if tests is None else tests
    return _step_up(np.array(p, float), np.argsort(p), family, tests)


@kernel
def _step_up(p: Floats, ascending: Ints, family: Ints, tests: Ints) -> Floats:
    families = 0
    for number in family:
        families = max(families, number + 1)
    rank, least = np.zeros(families, np.int64), np.ones(families)
    for number in family:
        rank[number] += 1
    q = np.empty(len(p))
    for index in ascending[::-1]:
        number = family[index]
        q[index] = least[number] = min(least[number], p[index] * (tests[index] / rank[number]))
        rank[number] -= 1
    return q
