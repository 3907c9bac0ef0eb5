"""HotNet2 (Leiserson et al. 2015): the genes that exchange heat in strongly connected groups."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from netage.arrays import Floats, Ints
from netage.errors import fraction
from netage.parallel import run_tasks
from netage.propagation.cuts import ENTRY_TYPE, entry_thresholds
from netage.propagation.heat import Heat, large_heat
from netage.study import Study

HOTNET2_RESTART = 0.4
_ONE_ARC_IN = 1000
_ARCS_PER_GENE = 8


def hotnet2(study: Study, *, thresholds: int, star: bool = False, restart: float = HOTNET2_RESTART) -> Ints:
    """Keep the edges among genes that lie on a cycle of the strongest exchanges of heat.

    Of the top 0.1% of all arcs ``E_ij = F_ij·w_j`` (at least 8 a gene), threshold k keeps the top
    ``k/thresholds`` share.
    """
    scores = np.ascontiguousarray(study.scores(star=star).T)
    scores = scores / scores.mean(axis=1, keepdims=True)  # a common factor changes no rank, and narrows the bounds
    considered = arcs_considered(len(study.genes))
    heat = large_heat(study.network, fraction("restart", restart), scores.min(axis=0), scores.max(axis=0), considered)
    tasks = ((at_age, considered, thresholds) for at_age in scores)
    return np.array(list(run_tasks(_edge_entry, tasks, (heat, study.network.pairs))))


def arcs_considered(genes: int) -> int:
    """How many arcs the widest threshold keeps."""
    arcs = genes * (genes - 1)
    return min(arcs, max(-(-arcs // _ONE_ARC_IN), _ARCS_PER_GENE * genes))


def _edge_entry(heat: Heat, pairs: Ints, scores: Floats, considered: int, thresholds: int) -> Ints:
    arc_entry = entry_thresholds(np.log(heat.value * scores[heat.sender]), considered, thresholds)
    kept = arc_entry > 0
    sender, never = heat.sender[kept], thresholds + 1
    gene_entry = np.full(len(scores), never)
    np.minimum.at(gene_entry, sender, _first_on_a_cycle(sender, heat.receiver[kept], arc_entry[kept], never))
    entry = np.maximum(gene_entry[pairs[:, 0]], gene_entry[pairs[:, 1]])
    return np.where(entry < never, entry, 0).astype(ENTRY_TYPE)


def _first_on_a_cycle(tail: Ints, head: Ints, entry: Ints, never: int) -> Ints:
    """The first threshold at which each arc lies on a cycle; `never` or more if there is none.

    All arcs are bisected at once. Arcs with the same range of possible answers form a graph of their own: those
    on no cycle by the middle of the range go on with the components found there merged into single vertices,
    and the others go on without them. So log2(thresholds) searches stand in for one at each threshold.
    """
    earliest = np.ones(len(entry), np.int64)
    ends = np.array([tail, head], np.int64)
    for bit in reversed(range((never - 1).bit_length())):
        used = np.bincount(ends.ravel()) > 0
        ends = (np.cumsum(used) - 1)[ends]
        vertices = int(used.sum())
        present = entry < earliest + (1 << bit)
        graph = sparse.csr_array((np.ones(present.sum()), tuple(ends[:, present])), shape=(vertices, vertices))
        component = connected_components(graph, connection="strong")[1][ends]
        later = ~present | (component[0] != component[1])
        earliest += later * (1 << bit)
        ends = np.where(later, vertices + component, ends)
    return earliest
