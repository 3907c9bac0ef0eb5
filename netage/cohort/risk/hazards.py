"""Baseline hazards of the disease and of competing events, and the absolute risk that follows from them."""

import math
from dataclasses import dataclass

import numpy as np

from netage.arrays import Floats
from netage.cohort import columns
from netage.cohort.columns import problem, refuse_rows
from netage.cohort.cox import RiskSets
from netage.cohort.risk.causes import COMPETING, DISEASE
from netage.cohort.stored import Array
from netage.cohort.survival import FollowUp
from netage.cohort.tables import TableLike, as_table
from netage.jit import kernel

_BLOCKS, _ENOUGH = 2000, 10
_HIGHEST_RATE = 2  # in a year; more is a rate for each thousand, say


@dataclass(frozen=True, eq=False)
class Baseline:
    """Pieces of time in order, each with both hazards summed over it. In a cohort, a piece is a moment.

    `first` and `last` are the ages or times that the data covers.
    """

    starts: Array
    stops: Array
    disease: Array
    competing: Array
    first: float
    last: float

    def risk(self, relative: Floats, competing: Floats, ages: Floats, until: Floats) -> Floats:
        """The chance of the disease after each age and up to `until`, given both relative risks."""
        people, copy_of = np.unique(
            np.array([relative, competing, np.where(ages > 0, ages, -1), until]), axis=1, return_inverse=True
        )
        size = -(-max(len(self.starts), 1) // _BLOCKS)
        hazards = np.array([self.disease, self.competing])
        return np.asarray(
            _risks(self.starts, self.stops, hazards, _merged(hazards, size), size, *np.ascontiguousarray(people))[
                copy_of.ravel()
            ]
        )


def _merged(hazards: Floats, size: int) -> Floats:
    """Runs of pieces as one, with the hazard so divided that a relative risk of 1 gets just the same chance."""
    disease, competing = np.pad(hazards, ((0, 0), (0, -hazards.shape[1] % size))).reshape(2, -1, size)
    each = disease + competing
    chance = np.exp(each - each.cumsum(axis=1)) * -np.expm1(-each) * disease / np.maximum(each, 1e-300)
    total = each.sum(axis=1)
    share = chance.sum(axis=1) / np.maximum(-np.expm1(-total), 1e-300)
    return np.array([total * share, total * np.maximum(1 - share, 0)])


@kernel
def _risks(
    starts: Floats,
    stops: Floats,
    hazards: Floats,
    merged: Floats,
    size: int,
    first: Floats,
    second: Floats,
    ages: Floats,
    until: Floats,
) -> Floats:
    risks = np.zeros(len(ages))
    for person in range(len(ages)):
        age, end, free = ages[person], until[person], 1.0
        piece = np.searchsorted(stops, age, side="right")
        while piece < len(starts) and starts[piece] <= end:
            if (
                piece % size == 0
                and starts[piece] >= age
                and piece + size <= len(stops)
                and stops[piece + size - 1] <= end
            ):
                disease, competing = merged[0, piece // size], merged[1, piece // size]
                piece += size
            else:
                length = stops[piece] - starts[piece]
                part = (min(stops[piece], end) - max(starts[piece], age)) / length if length else 1.0
                disease, competing = part * hazards[0, piece], part * hazards[1, piece]
                piece += 1
            disease, competing = disease * first[person], competing * second[person]
            if disease + competing > 0:
                leaving = -free * math.expm1(-disease - competing)
                risks[person] += leaving * disease / (disease + competing)
                free -= leaving
    return risks


def from_cohort(follow_up: FollowUp, disease: Floats, competing: Floats) -> Baseline:
    """Given each person's relative risks. Dividing by their mean among those at risk is the factor 1 − AR."""
    sets, everyone = RiskSets(follow_up), np.ones(len(disease))
    share = np.minimum(sets.jumps(DISEASE, everyone) + sets.jumps(COMPETING, everyone), 1 - 1e-15)
    stretch = -np.log1p(-share) / share  # a share that leaves at one moment, as a hazard
    hazards = stretch * sets.jumps(DISEASE, disease), stretch * sets.jumps(COMPETING, competing)
    return Baseline(sets.times, sets.times, *hazards, *_covered(follow_up))


def _covered(follow_up: FollowUp) -> tuple[float, float]:
    """With delayed entry, the ages at which enough are at risk: one person alone could make a risk of 100%."""
    entry, time = np.sort(follow_up.entry), np.sort(follow_up.time)
    if not entry.any():
        return 0, float(time[-1])
    edges = np.unique(np.append(entry, time))
    at_risk = np.searchsorted(entry, edges, side="right") - np.searchsorted(time, edges, side="right")
    thin, fullest = np.flatnonzero(at_risk < np.clip(at_risk.max() // _ENOUGH, 1, _ENOUGH)), at_risk.argmax()
    return float(edges[thin[thin < fullest].max(initial=-1) + 1]), float(edges[thin[thin > fullest].min()])


def from_rates(rates: TableLike) -> Baseline:
    """A population's own, from a table of ``start``, ``end``, ``incidence`` and ``competing``."""
    table = as_table(rates)
    starts, stops, *both = parts = [columns.numbers(table, name) for name in ("start", "end", "incidence", "competing")]
    for name, part in zip(("start", "end", "incidence", "competing"), parts, strict=True):
        refuse_rows(table, ~(part >= 0), name, part, ". It must be a number, and not negative.")
    for name, part in zip(("incidence", "competing"), both, strict=True):
        refuse_rows(table, part > _HIGHEST_RATE, name, part, ". Give rates for one person, not for 1,000 or 100,000.")
    order = np.argsort(starts)
    starts, stops = starts[order], stops[order]
    if not len(starts) or (stops <= starts).any() or (starts[1:] != stops[:-1]).any():
        raise problem(table, "each band must end where the next starts: 40 to 45 and 45 to 50, not 40 to 44.")
    disease, competing = (part[order] * (stops - starts) for part in both)
    return Baseline(starts, stops, disease, competing, float(starts[0]), float(stops[-1]))
