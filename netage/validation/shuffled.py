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


def shuffled_p(parts: Sequence[tuple[Floats, int]], shuffles: Shuffles, laws: Sequence[MatchedLaw]) -> list[float]:
    """For each ground-truth set: how often the leading genes under shuffled ages overlap it as much.

    A part is a subnetwork's groups × centralities × genes, and its number of predictions. Its leading genes are
    that many, by their largest ``|r|``. The overlap of all parts' leading genes is standardised by the matched law.
    """
    parts = [(values, predicted) for values, predicted in parts if predicted]
    if not parts or not laws:
        return [1.0] * len(laws)
    random = shuffles._replace(total=SHUFFLES, exact=False)
    orderings = np.vstack([shuffles.ages, draw(random, 0, SHUFFLES)])
    leading = np.zeros((len(orderings), len(laws[0].truth)), bool)
    for values, predicted in parts:
        _mark_leading(leading, values, predicted, orderings)
    scores = np.array([[law.z_score(chosen) for law in laws] for chosen in leading])
    return list(map(float, random.p_value((scores[1:] >= scores[0] - 1e-9).sum(axis=0), SHUFFLES)))


def _mark_leading(leading: Bools, values: Floats, predicted: int, orderings: Floats) -> None:
    by_centrality = [prepare(values[:, index], orderings[0]) for index in range(values.shape[1])]
    for first in range(0, len(orderings), _AT_A_TIME):
        block = orderings[first : first + _AT_A_TIME]
        strength = np.full((values.shape[-1], len(block)), -1.0)
        for series in by_centrality:
            strength[series.row] = np.maximum(strength[series.row], np.abs(series.values @ block.T))
        strength = np.ascontiguousarray(strength.T)
        cut = np.partition(strength, -predicted, axis=1)[:, [-predicted]]
        leading[first : first + _AT_A_TIME] |= strength >= cut - TIE  # ties are kept, so that no name decides
