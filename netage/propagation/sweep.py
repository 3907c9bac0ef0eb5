"""A sweep of dynamic networks, stored as the threshold at which each edge enters at each age."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats, Ints
from netage.errors import InputError, whole_number
from netage.network import Network
from netage.notebook import as_html
from netage.study import Study


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """One dynamic network for each threshold from 1 to `thresholds`: ``sweep[25].snapshot(50)``.

    Attributes:
        entry: Groups × edges: the first threshold that keeps the edge, 0 if none does.
    """

    study: Study
    method: str
    thresholds: int
    entry: Ints

    def __len__(self) -> int:
        return self.thresholds

    def __getitem__(self, threshold: int) -> "DynamicNetwork":
        return DynamicNetwork(self, whole_number(f"The threshold of {self.method}", threshold, 1, self.thresholds))

    def __iter__(self) -> Iterator["DynamicNetwork"]:
        return (self[threshold] for threshold in range(1, self.thresholds + 1))

    def sizes(self) -> pd.DataFrame:
        """Per threshold: the mean over ages of the genes that have an edge (``nodes``), and of ``edges``."""
        never = self.thresholds + 1
        nodes, edges = np.zeros((2, never + 1), np.int64)
        for at_age in self.entry:
            edge_entry = np.where(at_age > 0, at_age, never).astype(np.int64)
            gene_entry = np.full(len(self.study.genes), never)
            for end in self.study.network.pairs.T:
                np.minimum.at(gene_entry, end, edge_entry)
            nodes += np.bincount(gene_entry, minlength=never + 1)
            edges += np.bincount(edge_entry, minlength=never + 1)
        totals = pd.DataFrame({"nodes": nodes.cumsum(), "edges": edges.cumsum()}).iloc[1:never]
        return totals.rename_axis("threshold") / len(self.entry)

    def _repr_html_(self) -> str:
        sizes = self.sizes().reset_index()
        return as_html(repr(self), ["The mean size of a snapshot:"], sizes.iloc[:: -max(1, len(sizes) // 10)][::-1])

    def __repr__(self) -> str:
        return f"<Sweep: {self.method}, {self.thresholds} thresholds × {len(self.entry)} snapshots>"


@dataclass(frozen=True, eq=False, repr=False)
class DynamicNetwork:
    """One snapshot for each group of samples, at one threshold. Iterating gives them, youngest first."""

    sweep: Sweep
    threshold: int

    @property
    def ages(self) -> Floats:
        """Each snapshot's age."""
        return self.sweep.study.ages

    def snapshot(self, age: float | None = None, *, group: int | None = None) -> Network:
        """The snapshot of the group nearest to `age` (the first of equals), or of group number `group`."""
        if age is not None and group is None:
            group = self.group_at(age)
        elif age is not None or group is None:
            raise InputError("Give either an age or a group number.")
        whole = self.sweep.study.network
        return Network(whole.genes, whole.pairs[self.keeps(group)])

    def group_at(self, age: float) -> int:
        """The number of the group nearest to this age; the first of equals."""
        if not math.isfinite(age):
            raise InputError(f"Give either an age or a group number, not {age!r}.")
        return int(np.abs(self.ages - age).argmin())

    def keeps(self, group: int) -> Bools:
        """Whether each edge of the whole network is in this group's snapshot."""
        entry = self.sweep.entry[whole_number("group", group, 0, len(self) - 1)]
        return np.asarray((entry > 0) & (entry <= self.threshold))

    def __len__(self) -> int:
        return len(self.ages)

    def __iter__(self) -> Iterator[Network]:
        return (self.snapshot(group=group) for group in range(len(self)))

    def __repr__(self) -> str:
        return f"<DynamicNetwork: {self.sweep.method} at threshold {self.threshold}, {len(self)} snapshots>"
