"""The choice of one threshold for a ground-truth set (Newaz and Milenković, section 2.9)."""

import numpy as np

from netage.arrays import Bools, Floats
from netage.trends.correction import benjamini_hochberg
from netage.validation.overlaps import plain_p

OVERLAP_LEVEL = 0.01


def pick_threshold(called: Bools, nodes: Floats, truth: Bools) -> int | None:
    """The threshold whose genes (a row of `called`) have the lowest plain overlap q, if it is significant.

    Of equals, it is the one with the fewest nodes.
    """
    q = benjamini_hochberg(plain_p(called, truth))
    best = np.lexsort((nodes, q))[0]
    return int(best) + 1 if q[best] <= OVERLAP_LEVEL else None
