"""Graphlet degree distributions, and their agreement (Pržulj 2007)."""

from typing import NamedTuple

import numpy as np

from netage.arrays import Floats, Ints
from netage.jit import kernel


class Distribution(NamedTuple):
    """For each orbit, from ``start[orbit]`` on: each count k that occurs, rising, and its weight.

    The weight is the number of vertices with that count over k, scaled to sum to 1 for the orbit.
    """

    start: Ints
    times: Ints
    weight: Floats


def degree_distribution(counts: Ints) -> Distribution:
    """The distribution of orbits × vertices. `counts` is sorted in place."""
    counts.sort(axis=1)
    return _tabulate(counts)


@kernel
def _tabulate(ascending: Ints) -> Distribution:
    start = np.zeros(len(ascending) + 1, np.int64)
    times, weight = np.empty(ascending.size, np.int64), np.empty(ascending.size)
    filled = 0
    for orbit in range(len(ascending)):
        last, total = 0, 0.0
        for count in ascending[orbit]:
            if count > last:
                times[filled], weight[filled], last = count, 0.0, count
                filled += 1
            if count:
                weight[filled - 1] += 1
        for index in range(start[orbit], filled):
            weight[index] /= times[index]
            total += weight[index]
        for index in range(start[orbit], filled):
            weight[index] /= total
        start[orbit + 1] = filled
    return Distribution(start, times[:filled].copy(), weight[:filled].copy())


@kernel
def agreement(first: Distribution, second: Distribution) -> float:
    """The mean over orbits of ``1 − ‖difference‖/√2``. An orbit that no vertex touches has all weights 0."""
    orbits, total = len(first.start) - 1, 0.0
    for orbit in range(orbits):
        i, i_end, j, j_end = first.start[orbit], first.start[orbit + 1], second.start[orbit], second.start[orbit + 1]
        squares = 0.0
        while i < i_end and j < j_end:
            in_first, in_second = first.times[i] <= second.times[j], second.times[j] <= first.times[i]
            squares += (in_first * first.weight[i] - in_second * second.weight[j]) ** 2
            i, j = i + in_first, j + in_second
        for rest in range(i, i_end):
            squares += first.weight[rest] ** 2
        for rest in range(j, j_end):
            squares += second.weight[rest] ** 2
        total += 1 - np.sqrt(squares / 2)
    return total / orbits
