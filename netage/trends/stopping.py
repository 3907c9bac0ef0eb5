"""Running the shuffles, and stopping each series once more of them could not change its call.

At a checkpoint, a series' count so far bounds its count at the end. Benjamini–Hochberg on the lower bounds
then gives every series that could still be significant, and on the upper bounds every one that must be.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from netage.arrays import Bools, Floats, Ints
from netage.trends.correction import benjamini_hochberg
from netage.trends.counting import count_extreme
from netage.trends.series import Series
from netage.trends.shuffles import Shuffles

RISK = 1e-15  # that one bound is wrong
_FIRST_CHECKPOINT = 96
# A p-value that is shown rests on at least this many extreme shuffles, which puts its error under a tenth;
# and a family of few series gets this many products whatever its counts, since they cost next to nothing.
_LEAST_EXTREME = 100
_LEAST_PRODUCTS = 10_000_000


class Outcome(NamedTuple):
    """Per series."""

    significant: Bools
    p: Floats


def run_shuffles(
    series: Series, family: Ints, shuffles: Shuffles, level: float, *, need_p: bool, wanted: Bools | None = None
) -> Outcome:
    """Test each family of series at a false discovery rate of `level`. `family` numbers them, in rising order.

    With `need_p`, significant series get all the shuffles, and so does every series of an exact test.
    With `wanted`, only the calls of those series count, and a family stops once they are settled.
    """
    count = len(series.r)
    extreme, tried = np.zeros(count, np.int64), np.zeros(count, np.int64)
    lowest, highest = np.zeros(count), np.ones(count)  # bounds on the final p
    tests = np.bincount(family)[family]
    significant = np.zeros(count, bool)
    running: Ints = np.arange(count)
    candidates = running
    done = 0
    for checkpoint in [shuffles.total] if need_p and shuffles.exact else _checkpoints(shuffles.total):
        extreme[running] += count_extreme(series, running, shuffles, done, checkpoint)
        tried[running] = done = checkpoint
        counts, which = np.unique(extreme[running], return_inverse=True)
        least, most = (shuffles.p_value(b, shuffles.total) for b in final_count_range(counts, done, shuffles.total))
        lowest[running] = np.maximum(lowest[running], least[which])
        highest[running] = np.minimum(highest[running], most[which])

        candidates = _passing(candidates, lowest, family, tests, level)
        significant[_passing(candidates, highest, family, tests, level)] = True
        going_on = np.zeros(count, bool)
        going_on[candidates] = True
        if need_p:
            going_on |= (extreme < _LEAST_EXTREME) | (done * tests < _LEAST_PRODUCTS)
        else:
            going_on &= ~significant
        if wanted is not None:
            going_on[running] &= np.isin(family[running], family[going_on & wanted])
        running = running[going_on[running]]
        if not len(running):
            break
    return Outcome(significant, shuffles.p_value(extreme.astype(float), tried.astype(float)))


def _passing(rows: Ints, p: Floats, family: Ints, tests: Ints, level: float) -> Ints:
    rows = rows[p[rows] < level]
    return rows[benjamini_hochberg(p[rows], family=family[rows], tests=tests[rows]) < level]


def _checkpoints(total: int) -> Iterator[int]:
    checkpoint = _FIRST_CHECKPOINT
    while checkpoint < total:
        yield checkpoint
        checkpoint += checkpoint if 32 * checkpoint < total else min(checkpoint // 3, total // 12)
    yield total


def final_count_range(counts: Ints, done: int, total: int) -> tuple[Floats, Floats]:
    """The least and the most extreme shuffles in all `total`, given `counts` among the first `done`.

    Shuffles are exchangeable, so B extreme ones fall among the first like B draws without replacement. The
    chance that b or more do (or b or fewer, on the other side) is at most ``exp(−B·KL(b/B ‖ done/total))``
    (Hoeffding 1963). The range holds every B for which that is above `RISK`.
    """
    early, b = done / total, counts.astype(float)
    inside = np.tile(np.clip(np.round(b / early), b, b + total - done), (2, 1))
    outside = np.array([b - 1, b + total - done + 1])
    while (np.abs(outside - inside) > 1).any():
        middle = inside + np.trunc((outside - inside) / 2)
        surprise = rel_entr(b, middle * early) + rel_entr(middle - b, middle * (1 - early))
        plausible = surprise < -np.log(RISK)
        inside, outside = np.where(plausible, middle, inside), np.where(plausible, outside, middle)
    return inside[0], inside[1]
