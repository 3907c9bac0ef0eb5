"""Rewiring that keeps every degree (Maslov and Sneppen 2002)."""

import numpy as np

from netage.arrays import Ints
from netage.jit import kernel

TRIALS_PER_EDGE = 10
_EMPTY = 0  # no edge has this key, as its higher end is at least 1


def swap_edges(pairs: Ints, random: np.random.Generator) -> Ints:
    """Try, ten times for each edge, to turn two edges a–b and c–d into a–d and c–b. The graph stays simple."""
    keys = np.ascontiguousarray(pairs.min(axis=1).astype(np.int64) << 32 | pairs.max(axis=1))
    table = np.zeros(1 << (8 * len(keys)).bit_length(), np.int64)  # a sparse one makes most look-ups a single probe
    _fill(table, keys)
    for _ in range(TRIALS_PER_EDGE):
        _swap(keys, table, random.integers(2 * len(keys), size=len(keys)))
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


@kernel
def _fill(table: Ints, keys: Ints) -> None:
    for key in keys:
        table[_slot(table, key)] = key


@kernel
def _swap(keys: Ints, table: Ints, partners: Ints) -> None:
    """Each edge in turn meets a partner, taken one way round or the other."""
    for first, partner in enumerate(partners):
        second = partner >> 1
        a, b, c, d = keys[first] >> 32, keys[first] & 0xFFFFFFFF, keys[second] >> 32, keys[second] & 0xFFFFFFFF
        c, d = (d, c) if partner & 1 else (c, d)
        one, other = min(a, d) << 32 | max(a, d), min(c, b) << 32 | max(c, b)
        if a == d or c == b or table[_slot(table, one)] != _EMPTY or table[_slot(table, other)] != _EMPTY:
            continue
        _remove(table, keys[first])
        _remove(table, keys[second])
        table[_slot(table, one)] = keys[first] = one
        table[_slot(table, other)] = keys[second] = other


@kernel
def _home(key: int, mask: int) -> int:
    return (key * 0x2545F4914F6CDD1D >> 32) & mask


@kernel
def _slot(table: Ints, key: int) -> int:
    """Where the key is, or else the empty slot where it would go."""
    mask = len(table) - 1
    slot = _home(key, mask)
    while table[slot] != key and table[slot] != _EMPTY:
        slot = (slot + 1) & mask
    return slot


@kernel
def _remove(table: Ints, key: int) -> None:
    """Later keys of the run move back into the gap where they may, so that none is cut off from its home."""
    mask = len(table) - 1
    gap = _slot(table, key)
    slot = (gap + 1) & mask
    while table[slot] != _EMPTY:
        if (slot - _home(table[slot], mask)) & mask >= (slot - gap) & mask:
            table[gap], gap = table[slot], slot
        slot = (slot + 1) & mask
    table[gap] = _EMPTY
