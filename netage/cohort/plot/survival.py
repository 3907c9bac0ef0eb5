"""Figures of the Gompertz model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from netage.cohort.gompertz.model import GompertzFit
from netage.cohort.gompertz.network import GompertzNetwork
from netage.errors import chosen
from netage.plot.style import BLUE, GREEN, GREY, ORANGE, VERMILION, Style, key, label_rows, nothing, prepared, text

_CHANGES: dict[str, Style] = {"direct": {"color": ORANGE, "linestyle": "--"}, "total": {"color": BLUE}}


def effects(fit: GompertzFit, side: str = "alpha", *, ax: Axes | None = None) -> Axes:
    """The effects on ``alpha`` or on ``beta``, with their 95% intervals."""
    title, label = {"alpha": ("Baseline risk", "log α"), "beta": ("Rate of aging", "β")}[
        chosen("side", [side], ("alpha", "beta"))[0]
    ]
    rows = fit.table[fit.table.index.str.startswith(f"{side}:")].sort_values("estimate", ascending=False)
    ax = prepared(ax, title, f"change of {label} per standard deviation", rows=max(len(rows), 1))
    if rows.empty:
        return nothing(ax, f"No marker acts on {label}.")
    ax.axvline(0, color=GREY, linewidth=0.8)
    for place, (estimate, low, high) in enumerate(rows[["estimate", "low", "high"]].to_numpy()):
        shade = GREY if low * high <= 0 else VERMILION if estimate > 0 else BLUE
        ax.plot([low, high], [place, place], color=shade, linewidth=2)
        ax.plot(estimate, place, "o", color=shade, markersize=5)
    label_rows(ax, (text(term.partition(":")[2], 24) for term in rows.index))
    ax.locator_params(axis="x", nbins=6)
    return ax


def calibration(model: GompertzNetwork, *, ax: Axes | None = None) -> Axes:
    """Fitted survival against Kaplan–Meier, with its 95% band, in each quarter of predicted risk."""
    ax = prepared(ax, "Fitted and observed survival", text(model.fit.outcome.time), "share without an event")
    for (_, rows), shade in zip(
        model.tables["curves"].groupby("group"), (BLUE, GREEN, ORANGE, VERMILION), strict=False
    ):
        seen, reach = rows["kaplan_meier"], 1.96 * rows["se"].fillna(0)
        ax.fill_between(rows["time"], seen - reach, seen + reach, color=shade, alpha=0.25, linewidth=0)
        ax.plot(rows["time"], seen, color=shade)
        ax.plot(rows["time"], rows["fitted"], color="black", linestyle="--", linewidth=1)
    ax.set_ylim(0, 1.02)
    key(ax, {"Kaplan–Meier": {"color": BLUE}, "fitted": {"color": "black", "linestyle": "--"}})
    return ax


def what_if(model: GompertzNetwork, marker: str, *, ax: Axes | None = None) -> Axes:
    """The direct and total change in the average person's median survival, against the marker's value."""
    table = model.tables["what_if"]
    rows = table[table["marker"] == chosen("marker", [marker], table["marker"].unique())[0]]
    ax = prepared(
        ax, f"Setting {text(marker, 28)}", text(marker), f"change in median {text(model.fit.outcome.time, 20)}"
    )
    ax.axhline(0, color=GREY, linewidth=0.8)
    for offset, (kind, style) in zip((-0.06, 0.06), _CHANGES.items(), strict=True):
        part = rows[rows["effect"] == kind].replace([np.inf, -np.inf], np.nan)
        if part["sds"].isna().all():
            places = np.arange(len(part))
            ax.vlines(places + offset, part["low"], part["high"], color=style["color"])
            ax.plot(places + offset, part["change"], "o", color=style["color"])
            ax.set_xticks(places, [text(value, 14) for value in part["value"]])
            ax.set_xlim(-0.5, len(part) - 0.5)
        else:
            ax.fill_between(
                part["value"].astype(float), part["low"], part["high"], color=style["color"], alpha=0.2, linewidth=0
            )
            ax.plot(part["value"].astype(float), part["change"], marker=".", **style)
    key(ax, _CHANGES)
    return ax


def what_if_curves(
    model: GompertzNetwork,
    changes: Mapping[str, Any],
    *,
    person: Mapping[str, Any] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Survival before and after the `changes` of `GompertzNetwork.what_if`."""
    title = text(", ".join(f"{name} = {value}" for name, value in changes.items()))
    ax, styles = (
        prepared(ax, title, text(model.fit.outcome.time), "chance of no event"),
        {"before": {"color": GREY}, **_CHANGES},
    )
    for name, curve in model.what_if_curves(changes, person=person).items():
        ax.plot(curve.index, curve, **styles[str(name)])
    key(ax, styles)
    return ax
