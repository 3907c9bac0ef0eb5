"""The choice of one threshold for a ground-truth set (Newaz and Milenković, section 2.9), and a fair test of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from netage.arrays import Bools, Floats
from netage.seeds import generator
from netage.trends.correction import benjamini_hochberg
from netage.validation.overlaps import MatchedLaw, plain_p
from netage.validation.tails import upper_tail

OVERLAP_LEVEL = 0.01
FOLDS = 5


class Picker(NamedTuple):
    """A method's sweep, and the ground-truth set that chooses among its thresholds."""

    called: Bools  # thresholds × genes
    nodes: Floats
    truth: Bools

    def pick(self) -> int | None:
        """The threshold whose genes have the lowest plain overlap q, if it is significant.

        Of equals, it is the one with the fewest nodes.
        """
        q = benjamini_hochberg(plain_p(self.called, self.truth))
        best = np.lexsort((self.nodes, q))[0]
        return int(best) + 1 if q[best] <= OVERLAP_LEVEL else None


class HeldOut(NamedTuple):
    """The overlap summed over the folds, and its matched test."""

    observed: float
    expected: float
    p: float


def held_out(pickers: Sequence[Picker], law: MatchedLaw, seed: int) -> HeldOut:
    """Score the genes of the pickers' thresholds on the law's set, with no gene both picking and scoring.

    The set is split into five folds. Each is hidden from the pickers in turn, and scores what they then pick.
    """
    members = generator(seed, "folds").permutation(np.flatnonzero(law.truth))
    observed, known, drawn = 0, [], []
    for fold in range(FOLDS):
        hidden, predicted = np.zeros((2, len(law.truth)), bool)
        hidden[members[fold::FOLDS]] = True
        for picker in pickers:
            if pick := picker._replace(truth=picker.truth & ~hidden).pick():
                predicted |= picker.called[pick - 1]
        observed += int((predicted & hidden).sum())
        known.append(law.drawn(hidden))
        drawn.append(law.drawn(predicted))
    strata = np.tile(law.sizes, FOLDS), np.concatenate(known), np.concatenate(drawn)
    return HeldOut(observed, float(np.sum(strata[1] * strata[2] / strata[0])), float(upper_tail(*strata, observed)))
