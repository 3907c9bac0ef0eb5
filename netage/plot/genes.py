"""One gene against age."""

import numpy as np
from matplotlib.axes import Axes

from netage.centrality import spoken
from netage.errors import InputError, chosen, examples
from netage.plot.style import BLUE, GREY, VERMILION, dots, key, prepared, text
from netage.result import Result
from netage.result.tables import POOLED
from netage.supplements.lists import checked_result, chosen_methods

MOST_NEIGHBOURS = 24
_NEIGHBOURS = {
    "expression rises": dots("^", VERMILION, 7),
    "falls": dots("v", BLUE, 7),
    "no trend": dots("o", GREY),
    "not measured": dots("o", GREY, markerfacecolor="white"),
}


def gene(
    result: Result,
    gene: str,
    measure: str = "degree",
    *,
    method: str | None = None,
    subnetwork: str = POOLED,
    ax: Axes | None = None,
) -> Axes:
    """One of a gene's centralities, or its ``"expression"``, against age.

    `method` is by default ``netwalk-star``, or else the result's first that propagates.
    """
    place, method = _place(result, gene), chosen_methods(result, method)[0]
    chosen("measure", [measure], (*result.parameters.centralities, "expression"))
    table = result.study.means if measure == "expression" else result.centrality(measure, method, subnetwork)
    if table.iloc[place].isna().all():
        raise InputError(f"{examples([gene])} was not measured. Plot one of its centralities.")
    ax = prepared(ax, text(table.index[place]), "age", spoken(measure))
    ax.plot(result.study.ages, table.iloc[place], "o", color=BLUE, markersize=4)
    return ax


def neighbourhood(
    result: Result,
    gene: str,
    age: float,
    *,
    method: str | None = None,
    subnetwork: str = POOLED,
    ax: Axes | None = None,
) -> Axes:
    """A gene's edges in the snapshot nearest to `age`. The layout is the same at every age.

    Of a hub's neighbours, it shows the 24 whose edges vary most. `subnetwork` may be any ``threshold-K``.
    """
    place, study = _place(result, gene), result.study
    network = result.network(chosen_methods(result, method)[0], subnetwork)
    edges = np.flatnonzero((study.network.pairs == place).any(axis=1))
    entry = network.sweep.entry[:, edges].astype(float)
    variation = np.where(entry > 0, entry, len(network.sweep) + 1).var(axis=0)
    edges = np.sort(edges[np.argsort(-variation, kind="stable")[:MOST_NEIGHBOURS]])
    group, own = network.group_at(age), result.expression_trends
    trends = np.select([~own["expression_trend"], own["expression_r"] < 0], ["no trend", "falls"], "expression rises")
    kinds = dict(zip(own["gene"], trends, strict=True))
    ax = prepared(ax, f"{text(study.genes[place], 20)} at age {study.ages[group]:g}, threshold {network.threshold}", "")
    for step, (edge, present) in enumerate(zip(edges, network.keeps(group)[edges], strict=True)):
        other = study.genes[int(study.network.pairs[edge].sum()) - place]
        angle = 2 * np.pi * step / len(edges)
        x, y = np.sin(angle), np.cos(angle)
        ax.plot(
            [0, x], [0, y], color="black" if present else "#cccccc", linestyle="-" if present else ":", linewidth=1.5
        )
        ax.plot(x, y, **_NEIGHBOURS[kinds.get(other, "not measured")])
        turn = 90 - np.degrees(angle) + 180 * (x < -1e-9)
        ax.text(
            1.12 * x,
            1.12 * y,
            text(other, 12),
            rotation=turn,
            rotation_mode="anchor",
            ha="right" if x < -1e-9 else "left",
            va="center",
            fontsize="x-small",
        )
    ax.plot(0, 0, "o", color="black", markersize=10)
    ax.set(xlim=(-1.9, 1.9), ylim=(-1.9, 1.9), aspect="equal")
    ax.set_axis_off()
    key(ax, _NEIGHBOURS, 2, gap=0)
    return ax


def _place(result: Result, gene: str) -> int:
    found = np.flatnonzero(checked_result(result).study.members([gene]))
    if not len(found):
        raise InputError(f"{examples([gene])} is not in the network.")
    return int(found[0])
