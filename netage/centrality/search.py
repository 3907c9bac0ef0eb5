"""Breadth-first search of a connected graph from every vertex, 512 sources at a time.

Each vertex holds the set of sources that have reached it, as bits. One level of the search replaces
that set by its union with the neighbours' sets.
"""

import numpy as np

from netage.arrays import Ints
from netage.centrality.graph import order_by
from netage.jit import kernel
from netage.vectors import LANES, load, store, union, weigh, zero_rows

_BITS = 64 * LANES
_UNUSED = -1


@kernel
def search_all(start: Ints, head: Ints, weight: Ints, delay: Ints) -> tuple[Ints, Ints]:
    """Per vertex v, over all others s: the sum of ``weight[s]·d(s, v)``, the largest ``delay[s] + d(s, v)``.

    Source s sets out at level ``delay[s]``, so the last level at which v meets a new source is the second
    figure.
    """
    vertices = len(weight)
    sources, exponents = _assign_bits(weight, delay)
    total, farthest = np.zeros(vertices, np.int64), np.zeros(vertices, np.int64)
    reached, following = zero_rows(vertices), zero_rows(vertices)
    missing = np.empty(vertices, np.int64)  # the weight of the batch's sources yet to arrive
    unfinished = np.empty(vertices, np.uint32)
    delays = 0
    for batch in range(len(sources)):
        batch_weight, level, last_departure = 0, 1 << 62, 0
        for bit, s in enumerate(sources[batch]):
            if s != _UNUSED:
                batch_weight += 1 << exponents[batch, bit >> 6]
                level, last_departure = min(level, delay[s]), max(last_departure, delay[s])
        for v in range(vertices):
            missing[v], unfinished[v] = batch_weight, v
        reached[:] = 0
        count = vertices
        while count:
            if level <= last_departure:
                for bit, s in enumerate(sources[batch]):
                    if s != _UNUSED and delay[s] == level:
                        reached[s, bit >> 6] |= 1 << (bit & 63)
                        share = 1 << exponents[batch, bit >> 6]
                        missing[s] -= share
                        total[s] += share * level
                        delays += share * level

            level += 1
            exponent = load(exponents, batch)
            for index in range(count):
                v = unfinished[index]
                bits = load(reached, v)
                for arc in range(start[v], start[v + 1]):
                    bits = union(bits, load(reached, head[arc]))
                store(following, v, bits)
                absent = batch_weight - weigh(bits, exponent)
                arrived = missing[v] - absent
                missing[v] = absent
                total[v] += arrived * level
                farthest[v] = max(farthest[v], level * (arrived > 0))
            kept = 0
            for index in range(count):
                v = unfinished[index]
                if missing[v]:
                    unfinished[kept] = v
                    kept += 1
                else:
                    store(reached, v, load(following, v))
            reached, following, count = following, reached, kept
    for v in range(vertices):
        total[v] -= delays
    return total, farthest


@kernel
def _assign_bits(weight: Ints, delay: Ints) -> tuple[Ints, Ints]:
    """The source of each bit of each batch, and the exponent of each word.

    A source gets one bit for each power of two in its weight, and the bits of a word all stand for the same
    power, so that a set is weighed by counting bits. Sources that set out together are put together.
    """
    bits = heaviest = latest = 0
    for s in range(len(weight)):
        heaviest, latest = max(heaviest, weight[s]), max(latest, delay[s])
        bits += weight[s]
    capacity = bits // _BITS + 64 // LANES + 1
    sources = np.full(capacity * _BITS, _UNUSED, np.int64)
    exponents = np.zeros(capacity * LANES, np.int64)
    by_delay = order_by(delay, latest)
    bit = exponent = 0
    while heaviest >> exponent:
        for s in by_delay:
            if weight[s] >> exponent & 1:
                sources[bit], exponents[bit >> 6] = s, exponent
                bit += 1
        bit += -bit % 64
        exponent += 1
    batches = -(-bit // _BITS)
    return sources.reshape((capacity, _BITS))[:batches], exponents.reshape((capacity, LANES))[:batches]
