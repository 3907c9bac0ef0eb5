"""An undirected, simple graph of genes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from netage.arrays import Ints
from netage.errors import InputError
from netage.source import Source, joined

MAX_GENES = 1_000_000
MISSING_NAMES = ("", "-", "#N/A")


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """An interaction network, or one snapshot of it. `netage.read_network` makes one.

    Attributes:
        genes: The genes, ordered by name. A snapshot keeps all of its network's, with or without an edge.
        pairs: One row per edge: two positions in `genes`, the lower first, in sorted order.
        dropped: How many rows, edges and genes of the input were left out, by reason.
        notes: What else the reader has to say of it.
    """

    genes: "pd.Index[Any]"
    pairs: Ints
    dropped: Mapping[str, int] = field(default_factory=dict)
    source: Source = field(default_factory=lambda: Source("the network"))
    notes: tuple[str, ...] = ()

    @classmethod
    def from_ends(cls, first: Iterable[Any], second: Iterable[Any], source: Source, *,
                  nodes: Iterable[Any] = ()) -> "Network":  # fmt: skip
        """Build a network from the two ends of each edge, and any further nodes that have no edge."""
        first, second = list(first), list(second)
        codes, labels = pd.factorize(np.fromiter([*first, *second, *nodes], object))
        return cls.from_codes(codes[: len(first)], codes[len(first) : 2 * len(first)], labels, source)

    @classmethod
    def from_codes(
        cls,
        first: Ints,
        second: Ints,
        labels: Any,
        source: Source,
        *,
        dropped: Mapping[str, int] | None = None,
        notes: Iterable[str] = (),
    ) -> "Network":
        """Build a network from each edge's two positions in an array of distinct labels; -1 is a missing one."""
        if len(labels) > MAX_GENES:
            raise InputError(f"{source}: {len(labels):,} genes is over the limit of {MAX_GENES:,}.")
        named = [code for code, label in enumerate(labels) if label not in MISSING_NAMES]
        try:
            named.sort(key=labels.__getitem__)
        except TypeError:  # labels of several types
            named.sort(key=lambda code: str(labels[code]))
        position = np.full(len(labels) + 1, -1, np.int32)
        position[named] = np.arange(len(named))

        first, second = position[first], position[second]
        low, high = np.minimum(first, second), np.maximum(first, second)
        missing, loop = low < 0, (low == high) & (low >= 0)
        keys = np.sort((low.astype(np.int64) << 32 | high)[~missing & ~loop])
        distinct = keys[np.diff(keys, prepend=-1) > 0]
        counts = Counter(dropped or {})
        counts.update(
            {
                "rows with a missing name": int(missing.sum()),
                "self-loops": int(loop.sum()),
                "repeated edges": len(keys) - len(distinct),
            }
        )
        pairs = np.column_stack([(distinct >> 32).astype(np.uint32), distinct.astype(np.uint32)])
        genes = pd.Index(list(labels[named]), name="gene", tupleize_cols=False)
        return cls(genes, pairs, dict(counts), source, tuple(notes))

    def renamed(self, names: Sequence[str]) -> "Network":
        """The network with a new name for each gene. Genes that get the same one become one."""
        codes, labels = pd.factorize(np.array(names, object))
        first, second = codes[self.pairs.T]
        return Network.from_codes(first, second, labels, self.source, dropped=self.dropped, notes=self.notes)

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
        # The pairs are sorted, so they are the rows of a sparse matrix as they stand.
        genes = len(self.genes)
        starts = np.concatenate([[0], np.bincount(self.pairs[:, 0], minlength=genes).cumsum()]).astype(np.int32)
        upper = sparse.csr_array((np.ones(len(self.pairs)), self.pairs[:, 1].astype(np.int32), starts), (genes, genes))
        count, component = connected_components(upper, directed=False)
        if count == 1:
            return self
        kept = component == component[np.bincount(component)[component].argmax()]
        pairs = (np.cumsum(kept) - 1)[self.pairs[kept[self.pairs[:, 0]]]].astype(np.uint32)
        dropped = Counter(self.dropped)
        dropped["genes outside the largest component"] += int((~kept).sum())
        dropped["edges outside the largest component"] += len(self.pairs) - len(pairs)
        return Network(self.genes[kept], pairs, dict(dropped), self.source, self.notes)

    def __repr__(self) -> str:
        return f"<Network: {len(self.genes):,} genes, {len(self.pairs):,} edges>"


def merge(networks: Sequence[Network]) -> Network:
    """The union of the networks' genes and edges."""
    if len(networks) == 1:
        return networks[0]
    codes, labels = pd.factorize(np.concatenate([network.genes.to_numpy(object) for network in networks]))
    starts = np.cumsum([0, *(len(network.genes) for network in networks)])
    first, second = np.concatenate(
        [codes[start + network.pairs] for start, network in zip(starts, networks, strict=False)]
    ).T
    dropped: Counter[str] = Counter()
    for network in networks:
        dropped.update(network.dropped)
    notes = (note for network in networks for note in network.notes)
    return Network.from_codes(
        first, second, labels, joined([network.source for network in networks]), dropped=dropped, notes=notes
    )
