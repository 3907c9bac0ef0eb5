"""A fair test of a picked threshold: no gene both picks it and scores it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from netage.arrays import Ints
from netage.seeds import generator
from netage.validation.overlaps import MatchedLaw
from netage.validation.sampling import ENOUGH_REACHED, matched_sets
from netage.validation.selection import Picker
from netage.validation.tails import upper_tail

FOLDS = 5
_RANDOM_SETS = 1000


class HeldOut(NamedTuple):
    """The overlap summed over the folds, the tail of their convolved matched laws, and that tail calibrated."""

    observed: float = np.nan
    expected: float = np.nan
    law_p: float = np.nan
    p: float = np.nan


def held_out(pickers: Sequence[Picker], law: MatchedLaw, seed: int) -> HeldOut:
    """Split the law's set into five folds. Each is hidden from the pickers in turn, and scores what they then pick.

    A fold helps to pick for the other four, so the five are not independent, and the tail of their convolved laws
    is too small. The p is therefore raised to the share of matched random sets that do as well, if any does.
    """
    random, genes = generator(seed, "folds"), len(law.truth)
    members = random.permutation(np.flatnonzero(law.truth))
    folds = [members[fold::FOLDS] for fold in range(FOLDS)]
    choosing = [[np.setdiff1d(np.flatnonzero(picker.truth), fold) for picker in pickers] for fold in folds]
    sizes, known = np.tile(law.sizes, FOLDS), np.concatenate([law.drawn(fold) for fold in folds])

    def score(stand_in: Ints) -> tuple[int, float, float]:
        observed, drawn = 0, []
        for fold, sets in zip(folds, choosing, strict=True):
            predicted = np.zeros(genes, bool)
            for picker, visible in zip(pickers, sets, strict=True):
                if pick := picker.pick(stand_in[visible]):
                    predicted |= picker.called[pick - 1]
            observed += int(predicted[stand_in[fold]].sum())
            drawn.append(law.drawn(predicted))
        taken = np.concatenate(drawn)
        return observed, float(np.sum(known * taken / sizes)), float(upper_tail(sizes, known, taken, observed))

    stand_in = np.arange(genes)
    observed, expected, law_p = score(stand_in)
    involved = np.flatnonzero(np.any([law.truth, *(picker.truth for picker in pickers)], axis=0))
    random_sets, tried, reached = matched_sets(law.stratum, np.arange(genes), involved, random), 0, 0
    while tried < _RANDOM_SETS and reached < ENOUGH_REACHED:
        stand_in[involved] = next(random_sets)
        tried, reached = tried + 1, reached + (score(stand_in)[2] <= law_p * (1 + 1e-9))
    return HeldOut(observed, expected, law_p, max(law_p, (reached + 1) / (tried + 1)) if reached else law_p)
