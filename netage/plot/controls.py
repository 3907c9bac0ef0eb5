"""Each control's null distribution, with what was observed."""

import numpy as np
from matplotlib.axes import Axes

from netage.plot.style import (
    BLUE,
    GREY,
    VERMILION,
    count_scale,
    dots,
    key,
    label_rows,
    nothing,
    prepared,
    supplement_of,
)
from netage.result import Result
from netage.result.supplement import Supplement
from netage.result.tables import POOLED
from netage.supplements.lists import short_label

_OBSERVED = dots("D", VERMILION, 8, markerfacecolor="none", markeredgewidth=2)  # hollow, to hide no draw
_DRAWN = dots("o", GREY, 4, alpha=0.55, markeredgewidth=0)


def shuffling(source: Result | Supplement, *, ax: Axes | None = None) -> Axes:
    """Each list's size, among those under shuffled ages.

    `source` is from `netage.shuffling_control`, or a result that has it.
    """
    return _against_draws(
        supplement_of(source, "shuffling"), ["method", "subnetwork"], "Shuffled ages", "one shuffle", ax
    )


def rewiring(source: Result | Supplement, *, ax: Axes | None = None) -> Axes:
    """The number of predictions, among those of rewired networks.

    `source` is from `netage.rewiring_control`, or a result that has it.
    """
    found = supplement_of(source, "rewiring")
    title = "Rewired {method}, threshold {threshold}".format_map(found.record["parameters"])
    return _against_draws(found, ["rewiring"], title, "one rewiring", ax)


def _against_draws(found: Supplement, by: list[str], title: str, one: str, ax: Axes | None) -> Axes:
    observed = found.overview[found.overview["count"] == "predicted"]
    ax, names = prepared(ax, title, "genes predicted", rows=len(observed)), []
    for place, (name, draws) in enumerate(found.draws.groupby(by, sort=False)):
        names.append(short_label((str(name[0]), str(name[1]))) if len(by) > 1 else str(name[0]))
        ax.plot(draws["predicted"], place + np.linspace(-0.3, 0.3, len(draws)), **_DRAWN)
    ax.plot(observed["observed"], np.arange(len(observed)), **_OBSERVED)
    count_scale(ax, "x", observed[["observed", "most"]].to_numpy().max())
    label_rows(ax, names)
    key(ax, {"observed": _OBSERVED, one: _DRAWN | {"markersize": 5}})
    return ax


def stability(source: Result | Supplement, *, ax: Axes | None = None) -> Axes:
    """How many of the first method's pooled predictions come back in each share of the half-samples.

    `source` is from `netage.stability_control`, or a result that has it.
    """
    found = supplement_of(source, "stability")
    method, halves = found.halves["method"].iloc[0], found.record["parameters"]["halves"]
    rows = found.genes[(found.genes["method"] == method) & (found.genes["subnetwork"] == POOLED)]
    ax = prepared(ax, f"Stability of {method}", "share of half-samples that call the gene", "predicted genes")
    if rows.empty:
        return nothing(ax, "No gene is predicted")
    counts = np.bincount((rows["stability"] * halves).round().astype(int), minlength=halves + 1)
    ax.bar(np.linspace(0, 1, halves + 1), counts, width=0.8 / halves, color=BLUE)
    count_scale(ax, "y", counts.max())
    ax.set_ylim(bottom=0)
    return ax
