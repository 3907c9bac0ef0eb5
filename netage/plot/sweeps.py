"""Figures against the threshold."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from netage.arrays import Floats
from netage.errors import chosen
from netage.plot.style import GREY, Style, colour, count_scale, dots, key, prepared, text
from netage.result import Result
from netage.result.tables import POOLED
from netage.supplements.lists import checked_result, picked_by
from netage.validation import MatchedLaw
from netage.validation.overlaps import plain_p
from netage.validation.tails import upper_tail

_PICK = dots("o", GREY, 8, markerfacecolor="white", markeredgewidth=2)
_FAINT: Style = {"linestyle": ":", "linewidth": 1.2}


def sweep_size(result: Result, *, ax: Axes | None = None) -> Axes:
    """The mean number of genes in a snapshot at each threshold, and of edges."""
    ax = prepared(ax, "Size of the snapshots", "threshold", "mean over ages")
    curves = {
        str(method): (rows["nodes"].to_numpy(), rows["edges"].to_numpy())
        for method, rows in checked_result(result).sweep.groupby("method", sort=False)
    }
    ax.yaxis.set_major_formatter("{x:,.0f}")
    return _draw(ax, result, curves, ("genes", "edges"), None)


def sweep_predictions(result: Result, method: str, *, ax: Axes | None = None) -> Axes:
    """The number of genes that a method predicts at each threshold, and of those that are specific."""
    chosen("method", [method], checked_result(result).sweeps)
    ax = prepared(ax, f"Predictions of {method}", "threshold", "genes")
    count_scale(ax, "y", result.sweep["predicted"].max())
    curves = {method: (result.called[method].sum(axis=1), result.specific[method].sum(axis=1))}
    return _draw(ax, result, curves, ("all", "specific"), None)


def sweep_overlap(result: Result, truth: str, *, ax: Axes | None = None) -> Axes:
    """Each threshold's overlap with a ground-truth set, by the matched test and by the plain one that picks."""
    law = MatchedLaw(
        checked_result(result).study,
        result.study.members(result.truth[chosen("ground truth", [truth], result.truth)[0]]),
    )
    ax, curves = prepared(ax, f"Overlap with {text(truth)}", "threshold", "−log10 p"), {}
    for method, called in result.called.items():
        matched = upper_tail(
            law.sizes, law.known, [law.drawn(genes) for genes in called], (called & law.truth).sum(axis=1)
        )
        curves[method] = (
            -np.log10(np.maximum(matched, 1e-300)),
            -np.log10(np.maximum(plain_p(called, law.truth), 1e-300)),
        )
    ax.set_ylim(0, max(3, 1.08 * max(np.max(pair) for pair in curves.values())))
    return _draw(ax, result, curves, ("matched", "plain"), truth)


def _draw(
    ax: Axes, result: Result, curves: Mapping[str, tuple[Floats, Floats]], names: tuple[str, str], truth: str | None
) -> Axes:
    """A method of one threshold is a level line. With `truth`, only its picks are marked, on the plain curve."""
    entries: dict[str, Style] = {method: {"color": colour(method, result.sweeps), "linewidth": 3} for method in curves}
    last = max(2, result.parameters.thresholds)
    for method, pair in curves.items():
        for values, style in zip(pair, ({"linewidth": 1.3}, _FAINT), strict=True):
            x, y = (np.arange(1, len(values) + 1), values) if len(values) > 1 else ([1, last], values[[0, 0]])
            ax.plot(x, y, color=colour(method, result.sweeps), **style)
    entries = (entries if len(curves) > 1 else {}) | {names[0]: {}, names[1]: _FAINT}
    for method, subnetwork in result.reported:
        if method not in curves or subnetwork == POOLED:
            continue
        if truth is None or truth in picked_by(result, (method, subnetwork)):
            threshold = result.network(method, subnetwork).threshold
            height = curves[method][truth is not None][threshold - 1]
            ax.plot(threshold, height, clip_on=False, **_PICK)[0].set_color(colour(method, result.sweeps))
            entries["picked"] = _PICK
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    key(ax, entries, 4)
    return ax
