"""An undirected, simple graph of genes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from netage.arrays import Ints
from netage.errors import InputError
from netage.source import Source

MAX_GENES = 1_000_000
MISSING_NAMES = ("", "-", "#N/A")


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """An interaction network, or one snapshot of it. `netage.read_network` makes one.

    Attributes:
        genes: The genes, ordered by name. A snapshot keeps all of its network's, with or without an edge.
        pairs: One row per edge: two positions in `genes`, the lower first, in sorted order.
        dropped: How many rows, edges and genes of the input were left out, by reason.
    """

    genes: "pd.Index[Any]"
    pairs: Ints
    dropped: Mapping[str, int] = field(default_factory=dict)
    source: Source = field(default_factory=lambda: Source("the network"))

    @classmethod
    def from_ends(cls, first: Iterable[Any], second: Iterable[Any], source: Source, *,
                  nodes: Iterable[Any] = ()) -> "Network":  # fmt: skip
        """Build a network from the two ends of each edge, and any further nodes that have no edge."""
        first, second = list(first), list(second)
        codes, labels = pd.factorize(np.fromiter([*first, *second, *nodes], object))
        if len(labels) > MAX_GENES:
            raise InputError(f"{source}: {len(labels):,} genes is over the limit of {MAX_GENES:,}.")
        named = [code for code, label in enumerate(labels) if label not in MISSING_NAMES]
        try:
            named.sort(key=labels.__getitem__)
        except TypeError:  # labels of several types
            named.sort(key=lambda code: str(labels[code]))
        position = np.full(len(labels) + 1, -1)  # factorize gives -1 for None and NaN
        position[named] = np.arange(len(named))

        ends = position[codes[: 2 * len(first)]].reshape(2, -1)
        low, high = ends.min(axis=0), ends.max(axis=0)
        missing, loop = low < 0, (low == high) & (low >= 0)
        keys = (low * len(labels) + high)[~missing & ~loop]
        distinct = np.sort(pd.unique(keys))
        dropped = {
            "rows with a missing name": int(missing.sum()),
            "self-loops": int(loop.sum()),
            "repeated edges": len(keys) - len(distinct),
        }
        pairs = np.column_stack(np.divmod(distinct, len(labels))).astype(np.uint32)
        return cls(pd.Index(list(labels[named]), name="gene", tupleize_cols=False), pairs, dropped, source)

    @property
    def edges(self) -> pd.DataFrame:
        """The edges by name, in columns ``gene_a`` and ``gene_b``."""
        return pd.DataFrame({"gene_a": self.genes[self.pairs[:, 0]], "gene_b": self.genes[self.pairs[:, 1]]})

    @cached_property
    def degree(self) -> Ints:
        """Each gene's number of neighbours."""
        return np.bincount(self.pairs.ravel(), minlength=len(self.genes))

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """The symmetric matrix with 1 for each edge."""
        tails, heads = np.concatenate([self.pairs, self.pairs[:, ::-1]]).astype(np.int32).T
        return sparse.csr_array((np.ones(len(tails)), (tails, heads)), shape=(len(self.genes),) * 2)

    def largest_component(self) -> "Network":
        """The largest connected part; of equals, the one with the first name."""
        if not len(self.pairs):
            raise InputError(f"{self.source}: no row joins two different genes. Give one interaction a row.")
        count, component = connected_components(self.adjacency, directed=False)
        if count == 1:
            return self
        kept = component == component[np.bincount(component)[component].argmax()]
        pairs = (np.cumsum(kept) - 1)[self.pairs[kept[self.pairs[:, 0]]]].astype(np.uint32)
        dropped = {
            **self.dropped,
            "genes outside the largest component": int((~kept).sum()),
            "edges outside the largest component": len(self.pairs) - len(pairs),
        }
        return Network(self.genes[kept], pairs, dropped, self.source)

    def __repr__(self) -> str:
        return f"<Network: {len(self.genes):,} genes, {len(self.pairs):,} edges>"
