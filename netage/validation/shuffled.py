"""The overlap test under shuffled ages, which allows for neighbours being called together."""

from collections.abc import Sequence

import numpy as np

from netage.arrays import Bools, Floats
from netage.trends.counting import TIE
from netage.trends.series import prepare
from netage.trends.shuffles import Shuffles, draw
from netage.validation.overlaps import MatchedLaw

SHUFFLES = 1000
_AT_A_TIME = 50


def shuffled_p(values: Floats, shuffles: Shuffles, predicted: int, laws: Sequence[MatchedLaw]) -> list[float]:
    """For each ground-truth set: how often the leading genes under shuffled ages overlap it as much.

    The leading genes are the `predicted` ones with the largest ``|r|`` in any centrality of `values` (groups ×
    centralities × genes). Their overlap is standardised by the matched law.
    """
    if not predicted or not laws:
        return [1.0] * len(laws)
    genes = values.shape[-1]
    by_centrality = [prepare(values[:, index], shuffles.ages) for index in range(values.shape[1])]

    def leading(orderings: Floats) -> Bools:
        strength = np.full((genes, len(orderings)), -1.0)
        for series in by_centrality:
            strength[series.row] = np.maximum(strength[series.row], np.abs(series.values @ orderings.T))
        strength = np.ascontiguousarray(strength.T)
        cut = np.partition(strength, -predicted, axis=1)[:, [-predicted]]
        return np.asarray(strength >= cut - TIE)  # ties are kept, so that no name decides

    def scores(orderings: Floats) -> Floats:
        return np.array([[law.z_score(chosen) for law in laws] for chosen in leading(orderings)])

    random = shuffles._replace(total=SHUFFLES, exact=False)
    shuffled = np.vstack([scores(draw(random, first, _AT_A_TIME)) for first in range(0, SHUFFLES, _AT_A_TIME)])
    as_high = (shuffled >= scores(shuffles.ages[None]) - 1e-9).sum(axis=0)
    return list(map(float, random.p_value(as_high, SHUFFLES)))
