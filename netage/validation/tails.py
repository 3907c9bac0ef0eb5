"""Upper tails of hypergeometric laws and of their sums, exact far out in the tail."""

import numpy as np
from numpy.typing import ArrayLike

from netage.arrays import Floats, Ints
from netage.jit import kernel

# Low values add less to an upper tail than the mode does, so chances this far under the mode's can be dropped.
# High ones can too, unless the tail is itself small.
_NEGLIGIBLE, _SMALL_TAIL, _LEAST = 1e-20, 1e-8, 1e-300


def upper_tail(sizes: ArrayLike, known: ArrayLike, drawn: ArrayLike, observed: ArrayLike) -> Floats:
    """The chance of meeting `observed` or more of the `known` genes, when `drawn` are taken from each stratum.

    The last axis of the first three is the strata. Any axis before it is broadcast with `observed`.

    >>> upper_tail([4, 2], known=[2, 1], drawn=[2, 1], observed=[0, 3]).round(4).tolist()
    [1.0, 0.0833]
    """
    arrays = np.broadcast_arrays(sizes, known, drawn, np.asarray(observed)[..., None])
    shape = arrays[0].shape
    rows = [np.array(array, np.int64, order="C").reshape(-1, shape[-1]) for array in arrays[:3]]
    return _upper_tails(rows[0], rows[1], rows[2], arrays[3][..., 0].astype(np.int64).ravel()).reshape(shape[:-1])


@kernel
def tail_table(size: int, known: Ints, drawn: int) -> tuple[Floats, Ints]:
    """Every upper tail of one stratum for each count of known genes: that of k is at ``start[i] + k``."""
    start = np.zeros(len(known) + 1, np.int64)
    for index in range(len(known)):
        start[index + 1] = start[index] + min(known[index], drawn) + 1
    table, chance = np.zeros(start[-1]), np.empty(drawn + 2)
    for index in range(len(known)):
        least, most = _hypergeometric(size, known[index], drawn, _LEAST, chance)
        beyond = 0.0
        for count in range(most, -1, -1):
            beyond = min(beyond + chance[count], 1.0) if count > least else 1.0
            table[start[index] + count] = beyond
    return table, start


@kernel
def _hypergeometric(size: int, known: int, drawn: int, floor: float, chance: Floats) -> tuple[int, int]:
    """Fill in the law outwards from its mode, and give the least and the most counts that matter."""
    others = size - known - drawn
    least = most = (known + 1) * (drawn + 1) // (size + 2)
    chance[most] = total = 1.0
    while most < min(known, drawn) and chance[most] > floor:
        chance[most + 1] = chance[most] * ((known - most) * (drawn - most) / ((most + 1) * (others + most + 1)))
        most += 1
        total += chance[most]
    while least > max(0, -others) and chance[least] > _NEGLIGIBLE:
        chance[least - 1] = chance[least] * (least * (others + least) / ((known - least + 1) * (drawn - least + 1)))
        least -= 1
        total += chance[least]
    for count in range(least, most + 1):
        chance[count] /= total
    return least, most


@kernel
def _upper_tails(sizes: Ints, known: Ints, drawn: Ints, observed: Ints) -> Floats:
    tails, room = np.ones(len(observed)), 2
    for row, goal in enumerate(observed):
        room = max(room, goal + 2)
        for taken in drawn[row]:
            room = max(room, taken + 2)
    law, widened, chance = np.empty(room), np.empty(room), np.empty(room)
    for row, goal in enumerate(observed):
        for floor in (_NEGLIGIBLE, _LEAST):  # only a small tail needs the far ends of the laws
            if goal > 0 and (floor == _NEGLIGIBLE or tails[row] < _SMALL_TAIL):
                tails[row] = _convolve(sizes[row], known[row], drawn[row], goal, floor, law, widened, chance)
    return tails


@kernel
def _convolve(
    sizes: Ints, known: Ints, drawn: Ints, goal: int, floor: float, law: Floats, widened: Floats, chance: Floats
) -> float:
    """Strata are added one by one. Only the law below `goal` is kept; what passes it joins the tail."""
    law[0], low, high, tail = 1.0, 0, 1, 0.0  # the law's counts run from low to before high
    for stratum in range(len(sizes)):
        if not known[stratum] or not drawn[stratum]:
            continue
        least, most = _hypergeometric(sizes[stratum], known[stratum], drawn[stratum], floor, chance)
        top = min(goal, high + most)
        for count in range(low, top):
            widened[count] = 0.0
        passing = 0.0  # the chance of the counts so far from which `added` more reach the goal
        for count in range(max(low, goal - least + 1), high):
            passing += law[count]
        for added in range(least, most + 1):
            if low <= goal - added < high:
                passing += law[goal - added]
            share = chance[added]
            tail += passing * share
            for count in range(np.uint64(low), np.uint64(max(low, min(high, goal - added)))):
                widened[count + np.uint64(added)] += law[count] * share
        law, widened, low, high = widened, law, low + least, top
        while low < high and law[low] < _NEGLIGIBLE:
            low += 1
        while low < high and law[high - 1] < floor:
            high -= 1
        if low >= high:
            return 1.0
    return min(tail, 1.0)
