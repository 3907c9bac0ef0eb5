"""The overlap test under shuffled ages, which allows for neighbours being called together."""

from collections.abc import Iterator, Sequence

import numpy as np

from netage.arrays import Bools, Floats
from netage.trends.counting import TIE
from netage.trends.series import Series, prepare
from netage.trends.shuffles import Shuffles, draw
from netage.validation.overlaps import MatchedLaw

SHUFFLES = 1000
_AT_A_TIME = 50

# What a list of predictions is made of: each subnetwork's groups × centralities × genes, and its number of genes.
Parts = Sequence[tuple[Floats, int]]


def shuffled_p(parts: Parts, shuffles: Shuffles, laws: Sequence[MatchedLaw]) -> list[float]:
    """For each ground-truth set: how often the `leading_genes` under shuffled ages overlap it as much.

    The overlap is standardised by the matched law.
    """
    if not laws:
        return []
    scores = np.array([[law.z_score(genes) for law in laws] for genes in leading_genes(parts, shuffles)])
    return list(map(float, ((scores[1:] >= scores[0] - 1e-9).sum(axis=0) + 1) / (SHUFFLES + 1)))


def leading_genes(parts: Parts, shuffles: Shuffles) -> Iterator[Bools]:
    """As many genes of each part as it predicts, by their largest ``|r|``: at the true ages, then at each shuffle."""
    orderings = np.vstack([shuffles.ages, draw(shuffles._replace(total=SHUFFLES, exact=False), 0, SHUFFLES)])
    genes = parts[0][0].shape[-1]
    prepared = [
        ([prepare(centrality, shuffles) for centrality in values.swapaxes(0, 1)], predicted)
        for values, predicted in parts
        if predicted
    ]
    for first in range(0, len(orderings), _AT_A_TIME):
        block = orderings[first : first + _AT_A_TIME]
        leading = np.zeros((len(block), genes), bool)
        for by_centrality, predicted in prepared:
            leading |= _strongest(by_centrality, genes, predicted, block)
        yield from leading


def _strongest(by_centrality: Sequence[Series], genes: int, count: int, orderings: Floats) -> Bools:
    strength = np.full((genes, len(orderings)), -1.0)
    for series in by_centrality:
        strength[series.row] = np.maximum(strength[series.row], np.abs(series.values @ orderings.T))
    strength = np.ascontiguousarray(strength.T)
    cut = np.partition(strength, -count, axis=1)[:, [-count]]
    return np.asarray(strength >= cut - TIE)  # ties are kept, so that no name decides
