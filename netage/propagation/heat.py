"""The large entries of HotNet2's heat matrix, ``F = β(I − (1 − β)·A·D⁻¹)⁻¹``, a few columns at a time."""

import math
from typing import NamedTuple

import numpy as np

from netage.arrays import Floats, Ints
from netage.jit import kernel
from netage.network import Network
from netage.parallel import active_workers, run_tasks
from netage.propagation.cuts import TIE
from netage.vectors import LANES, add, load, scale, store, zero_rows

_ERROR = 1e-13  # in any entry
_COLUMNS_PER_TASK = 8 * LANES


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
            (restart, steps, first, floor / highest[first : min(first + _COLUMNS_PER_TASK, last)])
            for first in range(done, last, _COLUMNS_PER_TASK)
        )
        kept = Heat(*map(np.concatenate, zip(kept, *run_tasks(_columns_above, tasks, (start, head)), strict=True)))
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
    for offset in range(0, len(floors), LANES):
        floor = floors[offset : offset + LANES]
        heat = _solve(start, head, restart, steps, first + offset)[:, : len(floor)]
        receiver, column = np.divmod(np.flatnonzero(heat > floor), len(floor))
        parts.append((receiver, column + first + offset, heat[receiver, column]))
    return Heat(*map(np.concatenate, zip(*parts, strict=True)))


@kernel
def _solve(start: Ints, head: Ints, restart: float, steps: int, first: int) -> Floats:
    """`LANES` columns of F without their diagonal, by Chebyshev iteration on the heat per edge, ``D⁻¹·F``."""
    genes = len(start) - 1
    senders = range(first, min(first + LANES, genes))
    current, previous = zero_rows(genes).view(np.float64), zero_rows(genes).view(np.float64)
    for sender in senders:
        current[sender, sender - first] = restart / (start[sender + 1] - start[sender])
    spread, momentum = 1 - restart, 2.0
    for _ in range(steps - 1):
        momentum = 1 / (1 - spread * spread * momentum / 4)
        for gene in range(genes):
            received = load(current, head[start[gene]])
            for arc in range(start[gene] + 1, start[gene + 1]):
                received = add(received, load(current, head[arc]))
            received = scale(received, momentum * spread / (start[gene + 1] - start[gene]))
            store(previous, gene, add(received, scale(load(previous, gene), 1 - momentum)))
        for sender in senders:
            previous[sender, sender - first] += momentum * restart / (start[sender + 1] - start[sender])
        current, previous = previous, current
    for gene in range(genes):
        store(current, gene, scale(load(current, gene), start[gene + 1] - start[gene]))
    for sender in senders:
        current[sender, sender - first] = 0
    return current
