"""Series prepared for testing: the constant ones left out, the others standardised, duplicates noted."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from netage.arrays import Floats, Ints
from netage.expression import centred_by_donor
from netage.jit import kernel
from netage.trends.shuffles import Shuffles

CONSTANT = 1e-9  # a range of at most this share of the largest value is rounding, not change


class Series(NamedTuple):
    """The series that vary, in their original order."""

    row: Ints  # in the input
    values: Floats  # series × groups, centred and of length 1
    r: Floats
    original: Ints  # the first series with the same values


def prepare(values: Floats, shuffles: Shuffles) -> Series:
    """As `standardise`, with the groups put in the shuffles' order, and centred within donor if there are any."""
    if shuffles.block[-1]:
        within = centred_by_donor(values[shuffles.group], shuffles.block)
        values = within * (np.ptp(within, axis=0) > CONSTANT * np.abs(values).max(axis=0))
    return standardise(values, shuffles.ages)


def standardise(values: Floats, ages: Floats) -> Series:
    """Standardise the columns of groups × series, and correlate them with the standardised ages."""
    row, unit, r, fingerprint = _standardise(np.ascontiguousarray(values, np.float64), ages)
    return Series(row, unit, r, _originals(unit, pd.factorize(fingerprint)[0]))


@kernel
def _standardise(values: Floats, ages: Floats) -> tuple[Ints, Floats, Floats, Ints]:
    groups, rows = values.shape
    low, high = values[0].copy(), values[0].copy()
    for group in range(1, groups):
        for row in range(rows):
            low[row], high[row] = min(low[row], values[group, row]), max(high[row], values[group, row])
    varying, count = np.empty(rows + 1, np.int64), 0
    for row in range(rows):
        varying[count] = row
        count += high[row] - low[row] > CONSTANT * max(high[row], -low[row])

    unit, r, fingerprint = np.empty((count, groups)), np.empty(count), np.empty(count, np.int64)
    bits = unit.view(np.int64)
    for index in range(count):
        row = varying[index]
        # Going by way of 0 to 1 avoids overflow, and makes equal the series that differ only in scale.
        total = squares = correlation = 0.0
        for group in range(groups):
            unit[index, group] = (values[group, row] - low[row]) / (high[row] - low[row])
            total += unit[index, group]
        for group in range(groups):
            unit[index, group] -= total / groups
            squares += unit[index, group] ** 2
        scale, hashed = 1 / np.sqrt(squares), 0
        for group in range(groups):
            unit[index, group] *= scale
            correlation += unit[index, group] * ages[group]
            hashed = (hashed ^ (hashed >> 29) ^ bits[index, group]) * 0x2545F4914F6CDD1D
        r[index], fingerprint[index] = max(-1.0, min(1.0, correlation)), hashed
    return varying[:count], unit, r, fingerprint


@kernel
def _originals(unit: Floats, kind: Ints) -> Ints:
    first = np.full(len(kind), -1)
    original = np.arange(len(kind))
    for index in range(len(kind)):
        earlier = first[kind[index]]
        if earlier < 0:
            first[kind[index]] = index
            continue
        same = True
        for group in range(unit.shape[1]):
            same &= unit[index, group] == unit[earlier, group]
        if same:
            original[index] = earlier
    return original
