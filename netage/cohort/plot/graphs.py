"""A learnt network, on a circle."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from netage.arrays import Floats
from netage.cohort.gompertz.network import GompertzNetwork
from netage.cohort.structure import Structure
from netage.plot.style import BLUE, GREY, VERMILION, WIDE, Style, key, nothing, prepared, text

_HUBS = {"alpha": ("α", "baseline risk", (-0.22, 0.0)), "beta": ("β", "rate of aging", (0.22, 0.0))}
_LEGEND: dict[str, Style] = {
    "raises": {"color": VERMILION},
    "lowers": {"color": BLUE},
    "direction unknown": {"linestyle": "--"},
    "faint: in few resamples": {"alpha": 0.3},
}


def network(model: GompertzNetwork | Structure, *, ax: Axes | None = None) -> Axes:
    """Markers on a circle, related ones together, and α and β inside it. Wider lines are stronger effects."""
    structure = model if isinstance(model, Structure) else model.structure
    ax = prepared(ax, "", "", size=WIDE)
    if not structure.nodes:
        return nothing(ax, "No marker passed the screen.")
    nodes = _in_a_ring(structure)
    angles = np.pi / 2 - 2 * np.pi * (np.arange(len(nodes)) + 0.5) / len(nodes)
    places = dict(zip(nodes, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
    for arc in structure.arcs.fillna({"strength": 1}).to_dict("records"):
        start, end = places[arc["from"]], places[arc["to"]]
        inwards = 0.22 * np.sign(start[0] * end[1] - start[1] * end[0])
        _arrow(
            ax,
            start,
            end,
            arc["effect"],
            arc["directed"],
            alpha=0.1 + 0.65 * arc["strength"],
            connectionstyle=f"arc3,rad={-inwards}",
        )
    if not isinstance(model, Structure):
        _survival_layer(ax, model, places)
    for node, angle in zip(nodes, angles, strict=True):
        left, crowded = np.cos(angle) < -1e-9, len(nodes) > 16
        ax.plot(*places[node], "o", color="white", markeredgecolor="black", markersize=8, zorder=3)
        ax.text(
            1.05 * np.cos(angle),
            1.05 * np.sin(angle),
            text(node, 20),
            rotation=(np.degrees(angle) + 180 * left) * crowded,
            rotation_mode="anchor",
            ha="right" if left else "left",
            va="center",
            fontsize=min(10.5, 600 / len(nodes)),
        )
    ax.set(xlim=(-1.45, 1.45), ylim=(-1.3, 1.3), aspect="equal")
    ax.set_axis_off()
    key(ax, _LEGEND, 4, gap=0.5)
    return ax


def _survival_layer(ax: Axes, model: GompertzNetwork, places: dict[str, Floats]) -> None:
    for side, (letter, meaning, centre) in _HUBS.items():
        reach = model.fit.mean_event_time if side == "beta" else 1  # both are then on the scale of the log hazard
        for term, estimate in model.fit.coefficients.items():
            if str(term).startswith(f"{side}:"):
                _arrow(
                    ax,
                    places[str(term).partition(":")[2]],
                    np.array(centre),
                    estimate * reach,
                    True,
                    shrinkB=30,
                    zorder=2,
                )
        ax.plot(*centre, "o", color="#f5f7f9", markeredgecolor="black", markersize=56, zorder=3)
        ax.annotate(letter, centre, (0, 7), textcoords="offset points", ha="center", va="center", fontsize=17)
        ax.annotate(meaning, centre, (0, -9), textcoords="offset points", ha="center", va="center", fontsize=7)


def _arrow(ax: Axes, start: Floats, end: Floats, effect: float, directed: bool, **style: Any) -> None:
    look: Style = {
        "arrowstyle": "-|>" if directed else "-",
        "linestyle": "-" if directed else "--",
        "color": GREY if np.isnan(effect) else VERMILION if effect > 0 else BLUE,
        "linewidth": 1.2 if np.isnan(effect) else 0.5 + 4 * min(abs(effect), 0.8),
        **{"mutation_scale": 13, "shrinkA": 5, "shrinkB": 6},
    }
    ax.add_patch(FancyArrowPatch(tuple(start), tuple(end), **look | style))


def _in_a_ring(structure: Structure) -> list[str]:
    nodes, arcs = pd.Index(structure.nodes), structure.arcs
    if len(nodes) < 3:
        return list(nodes)
    ties = np.eye(len(nodes)) / 2
    ties[nodes.get_indexer(pd.Index(arcs["from"])), nodes.get_indexer(pd.Index(arcs["to"]))] = (
        arcs["effect"].abs().fillna(0.5) ** 0.5
    )
    tree = hierarchy.linkage(pdist(ties + ties.T, "cosine").clip(0), "average", optimal_ordering=True)
    return list(nodes[hierarchy.leaves_list(tree)])
