"""The large entries of HotNet2's heat matrix, ``F = β(I − (1 − β)·A·D⁻¹)⁻¹``, a few columns at a time."""

import math
from typing import NamedTuple

import numpy as np

from netage.arrays import Floats, Ints
from netage.jit import kernel
from netage.network import Network
from netage.parallel import active_workers, run_tasks
from netage.propagation.cuts import TIE

_ERROR = 1e-13  # in any entry
_COLUMNS = 16  # solved together, so that each edge read serves whole vector registers
_COLUMNS_PER_TASK = 4 * _COLUMNS


class Heat(NamedTuple):
    """Off-diagonal entries ``F[receiver, sender]``."""

    receiver: Ints
    sender: Ints
    value: Floats


def large_heat(network: Network, restart: float, lowest: Floats, highest: Floats, wanted: int) -> Heat:
    """Every entry that can be among the `wanted` largest ``F_ij·w_j``, for any w from `lowest` to `highest`.

    The `wanted`-th largest ``F_ij·lowest_j`` among the columns solved so far is a floor under the cut for any
    such w. An entry whose ``F_ij·highest_j`` is below the floor is therefore below the cut, and is dropped.
    """
    genes = len(network.genes)
    # Runs of equal degree make the inner loop predictable; and leaves, which send most heat to single genes,
    # raise the floor early.
    order = np.argsort(network.degree, kind="stable")
    adjacency = network.adjacency[order][:, order]
    start, head = adjacency.indptr.astype(np.uint32), adjacency.indices.astype(np.uint32)
    lowest, highest = lowest[order], highest[order]
    steps = _steps(restart, int(network.degree.max()))

    kept = Heat(np.empty(0, np.uint32), np.empty(0, np.uint32), np.empty(0))
    floor, done = 0.0, 0
    while done < genes:
        last = min(genes, max(2 * done, done + _COLUMNS_PER_TASK * (active_workers() if done else 1)))
        tasks = (
            (
                start,
                head,
                restart,
                steps,
                first,
                floor / highest[first : min(first + _COLUMNS_PER_TASK, last)],
            )
            for first in range(done, last, _COLUMNS_PER_TASK)
        )
        kept = Heat(*map(np.concatenate, zip(kept, *run_tasks(_columns_above, tasks), strict=True)))
        if len(kept.value) > wanted:
            floor = np.partition(kept.value * lowest[kept.sender], -wanted)[-wanted] * (1 - 10 * TIE)
            possible = kept.value * highest[kept.sender] >= floor
            kept = Heat(kept.receiver[possible], kept.sender[possible], kept.value[possible])
        done = last
    return Heat(order[kept.receiver], order[kept.sender], kept.value)


def _steps(restart: float, largest_degree: int) -> int:
    """How many Chebyshev steps bring every entry within `_ERROR`.

    The iteration's matrix has its eigenvalues within ±(1 − β), and is symmetric once scaled by √degree.
    """
    return math.ceil(math.acosh(math.sqrt(largest_degree) / _ERROR) / math.acosh(1 / (1 - restart)))


def _columns_above(start: Ints, head: Ints, restart: float, steps: int, first: int, floors: Floats) -> Heat:
    """The entries of the columns from `first` on that reach their column's floor."""
    parts = []
    for offset in range(0, len(floors), _COLUMNS):
        floor = floors[offset : offset + _COLUMNS]
        heat = _solve(start, head, restart, steps, first + offset, len(floor))[:, : len(floor)]
        receiver, column = np.nonzero(heat >= np.maximum(floor, np.finfo(float).tiny))
        parts.append((receiver, column + first + offset, heat[receiver, column]))
    return Heat(*map(np.concatenate, zip(*parts, strict=True)))


@kernel
def _solve(start: Ints, head: Ints, restart: float, steps: int, first: int, columns: int) -> Floats:
    """Columns of F without their diagonal, by Chebyshev iteration on the heat per edge, ``x = D⁻¹·F``."""
    genes = len(start) - 1
    current, previous = np.zeros((genes, _COLUMNS)), np.zeros((genes, _COLUMNS))
    received = np.empty(_COLUMNS)
    spread, momentum = 1 - restart, 1.0
    for step in range(steps):
        for gene in range(genes):
            received[:] = 0
            for arc in range(start[gene], start[gene + 1]):
                for column in range(_COLUMNS):
                    received[column] += current[head[arc], column]
            if first <= gene < first + columns:
                received[gene - first] += restart / spread
            share = momentum * spread / (start[gene + 1] - start[gene])
            for column in range(_COLUMNS):
                previous[gene, column] = share * received[column] + (1 - momentum) * previous[gene, column]
        current, previous = previous, current
        momentum = 1 / (1 - spread * spread * (momentum / 4 if step else 0.5))
    for gene in range(genes):
        for column in range(_COLUMNS):
            current[gene, column] *= (start[gene + 1] - start[gene]) * (gene != first + column)
    return current
