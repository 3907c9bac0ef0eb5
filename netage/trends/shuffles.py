"""The orderings of the ages that a trend is compared with. Number i depends only on the seed and i."""

import math
from typing import NamedTuple

import numpy as np

from netage.arrays import Floats, Ints
from netage.errors import InputError, whole_number
from netage.expression import centred_by_donor
from netage.jit import kernel
from netage.seeds import checked_seed

MIN_GROUPS = 4
MAX_PERMUTATIONS = 1_000_000_000

_STEP = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Shuffles(NamedTuple):
    """A sequence of `total` orderings: every distinct one if `exact`, else random ones.

    Ages move only within a block, which is one donor's visits or else all groups. They stand block by block.
    """

    ages: Floats  # centred, and of length 1, so that a dot product is a correlation
    total: int
    exact: bool
    seed: int
    group: Ints  # that each age belongs to
    block: Ints  # of each age, rising

    def p_value(self, extreme: Floats, tried: Floats | int) -> Floats:
        """``b/N`` over all orderings, which include the observed one; ``(b + 1)/(N + 1)`` over random ones."""
        observed = int(not self.exact)
        return (extreme + observed) / (tried + observed)


def plan_shuffles(
    ages: Floats, permutations: int, seed: int, source: object = "ages", donors: Ints | None = None
) -> Shuffles:
    """Enumerate the orderings if there are no more than `permutations`, or else draw that many."""
    permutations = whole_number("permutations", permutations, 1, MAX_PERMUTATIONS)
    seed = checked_seed(seed)
    if len(ages) < MIN_GROUPS or np.ptp(ages) == 0:
        raise InputError(
            f"{source}: a trend needs at least {MIN_GROUPS} snapshots and more than one age, and there are "
            f"{len(ages)} at {len(set(ages))} distinct age(s). Add samples of other ages."
        )
    block = np.zeros(len(ages), np.int64) if donors is None else donors.astype(np.int64)
    group, centred = np.argsort(block, kind="stable"), centred_by_donor(ages, donors)
    orderings = math.prod(count_orderings(ages[block == number]) for number in range(block.max() + 1))
    if orderings == 1:
        raise InputError(
            f"{source}: no donor has more than one age. Leave out the donors, or average each one's columns."
        )
    unit = centred[group] / np.linalg.norm(centred)
    return Shuffles(unit, min(orderings, permutations), orderings <= permutations, seed, group, block[group])


def count_orderings(ages: Floats) -> int:
    """How many distinct orderings these ages have.

    >>> count_orderings(np.array([20, 20, 70, 70]))
    6
    """
    repeats = np.unique(ages, return_counts=True)[1]
    return math.factorial(len(ages)) // math.prod(math.factorial(count) for count in repeats)


@kernel
def draw(shuffles: Shuffles, first: int, count: int) -> Floats:
    """Orderings `first` to ``first + count``, one a row."""
    ages = shuffles.ages
    key = _mix(np.uint64(shuffles.seed) + _STEP)
    orderings = np.empty((count, len(ages)))
    start = np.zeros(len(ages), np.int64)  # of each age's block
    for place in range(1, len(ages)):
        start[place] = start[place - 1] if shuffles.block[place] == shuffles.block[place - 1] else place
    if shuffles.exact:
        ascending, ways = _sorted_blocks(ages, start)
        for row in range(count):
            rank, end = _scatter(first + row, shuffles.total, key), len(ages)
            while end:  # a rank has one digit for each block
                begin = start[end - 1]
                _unrank(ascending[begin:end], rank % ways[end - 1], ways[end - 1], orderings[row, begin:end])
                rank, end = rank // ways[end - 1], begin
        return orderings
    words = np.empty(len(ages) // 2 + 1, np.uint64)
    halves = words.view(np.uint32)
    for row in range(count):
        state = _mix(key + np.uint64(first + row) * _STEP)
        for word in range(len(words)):
            words[word] = _mix(state + np.uint64(word + 1) * _STEP)
        for place in range(len(ages)):  # Fisher and Yates, inside out
            other = np.uint64(start[place]) + (
                (np.uint64(halves[place]) * np.uint64(place + 1 - start[place])) >> _HALF
            )
            orderings[row, place] = orderings[row, other]
            orderings[row, other] = ages[place]
    return orderings


@kernel
def _sorted_blocks(ages: Floats, start: Ints) -> tuple[Floats, Ints]:
    """The ages sorted within each block, and at each place the distinct orderings of its block so far."""
    ascending, ways = ages.copy(), np.ones(len(ages), np.int64)
    for end in range(len(ages)):
        begin, equal = start[end], 1
        for place in range(end, begin, -1):
            low, high = ascending[place - 1], ascending[place]
            ascending[place - 1], ascending[place] = min(low, high), max(low, high)
            equal += ages[place - 1] == ages[end]
        if end > begin:
            ways[end] = ways[end - 1] * (end - begin + 1) // equal
    return ascending, ways


@kernel
def _mix(state: np.uint64) -> np.uint64:
    """The output function of SplitMix64 (Steele, Lea and Flood 2014)."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def _scatter(index: int, total: int, key: np.uint64) -> int:
    """A pseudo-random bijection of ``range(total)``, so that the first orderings are a fair sample of all.

    It is a Feistel network over enough bits, applied again until the result is in range.
    """
    bits = 1
    while 1 << 2 * bits < total:
        bits += 1
    mask = (1 << bits) - 1
    while True:
        left, right = index >> bits, index & mask
        for turn in range(8):
            noise = _mix(key + np.uint64(8 * right + turn) * _STEP) >> _HALF
            left, right = right, left ^ (np.int64(noise) & mask)  # type: ignore[assignment]
        index = left << bits | right
        if index < total:
            return index


@kernel
def _unrank(ascending: Floats, rank: int, total: int, ordering: Floats) -> None:
    """Write the distinct ordering that has this rank in dictionary order."""
    size = len(ascending)
    for place in range(size):
        ordering[place] = ascending[place]
    for place in range(size):
        # The ages not yet placed stay sorted; each leads an equal share of the remaining orderings.
        left = size - place
        first = last = place + rank * left // total
        age = ordering[first]
        while first > place and ordering[first - 1] == age:
            first -= 1
        while last + 1 < size and ordering[last + 1] == age:
            last += 1
        rank -= total * (first - place) // left
        total = total * (last - first + 1) // left
        for moved in range(first, place, -1):
            ordering[moved] = ordering[moved - 1]
        ordering[place] = age
