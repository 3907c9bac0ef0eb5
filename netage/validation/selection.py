"""The choice of one threshold for a ground-truth set (Newaz and Milenković, section 2.9)."""

import numpy as np

from netage.arrays import Bools, Floats, Ints
from netage.trends.correction import benjamini_hochberg
from netage.validation.tails import tail_table

OVERLAP_LEVEL = 0.01


class Picker:
    """A method's sweep (thresholds × genes `called`, and its `nodes`), and the set that chooses among them."""

    def __init__(self, called: Bools, nodes: Floats, truth: Bools) -> None:
        self.called, self.truth, self._nodes = called, truth, nodes
        self._by_gene, self._sizes = np.ascontiguousarray(called.T), called.sum(axis=1)
        self._tails: dict[int, tuple[Floats, Ints]] = {}

    def pick(self, known: Ints | None = None) -> int | None:
        """The threshold with the lowest plain overlap q, if it is significant; of equals, that of fewest nodes.

        The genes at the positions `known` stand in for the set, if they are given.
        """
        known = np.flatnonzero(self.truth) if known is None else known
        if len(known) not in self._tails:
            self._tails[len(known)] = tail_table(len(self.truth), self._sizes, len(known))
        tails, start = self._tails[len(known)]
        q = benjamini_hochberg(tails[start[:-1] + self._by_gene[known].sum(axis=0, dtype=np.int32)])
        best = np.lexsort((self._nodes, q))[0]
        return int(best) + 1 if q[best] <= OVERLAP_LEVEL else None
