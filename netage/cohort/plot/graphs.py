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
from netage.cohort.risk.model import AbsoluteRisk
from netage.cohort.screening.model import ScreeningModel
from netage.cohort.structure import Structure
from netage.plot.style import BLUE, GREY, VERMILION, WIDE, Style, key, nothing, prepared, text

_HUBS = {"alpha": ("α", "baseline risk", (-0.22, 0.0)), "beta": ("β", "rate of aging", (0.22, 0.0))}
_LEGEND: dict[str, Style] = {
    "raises": {"color": VERMILION},
    "lowers": {"color": BLUE},
    "direction unknown": {"linestyle": "--"},
    "faint: in few resamples": {"alpha": 0.3},
}


def network(model: Structure | GompertzNetwork | ScreeningModel | AbsoluteRisk, *, ax: Axes | None = None) -> Axes:
    """Markers on a circle, related ones together, and α and β inside it. Wider lines are stronger effects."""
    names, arcs = _graph(model)
    ax = prepared(ax, "", "", size=WIDE)
    if not names:
        return nothing(ax, "There is no network.")
    nodes = _in_a_ring(pd.Index(names), arcs)
    angles = np.pi / 2 - 2 * np.pi * (np.arange(len(nodes)) + 0.5) / len(nodes)
    places = dict(zip(nodes, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
    for arc in arcs.fillna({"strength": 1}).to_dict("records"):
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
    if isinstance(model, GompertzNetwork):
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
    if arcs["effect"].notna().any():
        key(ax, _LEGEND, 4, gap=0.5)
    return ax


def _graph(model: Structure | GompertzNetwork | ScreeningModel | AbsoluteRisk) -> tuple[list[str], pd.DataFrame]:
    if isinstance(model, Structure | GompertzNetwork):
        structure = model if isinstance(model, Structure) else model.structure
        return list(structure.nodes), structure.arcs
    found = model.network if isinstance(model, ScreeningModel) else model.hazards.disease.network
    return found.names if found else [], model.tables["arcs"].assign(directed=True, strength=1.0, effect=np.nan)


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


def _in_a_ring(nodes: "pd.Index[str]", arcs: pd.DataFrame) -> list[str]:
    if len(nodes) < 3:
        return list(nodes)
    ties = np.eye(len(nodes)) / 2
    ties[nodes.get_indexer(pd.Index(arcs["from"])), nodes.get_indexer(pd.Index(arcs["to"]))] = (
        arcs["effect"].abs().fillna(0.5) ** 0.5
    )
    tree = hierarchy.linkage(pdist(ties + ties.T, "cosine").clip(0), "average", optimal_ordering=True)
    return list(nodes[hierarchy.leaves_list(tree)])
