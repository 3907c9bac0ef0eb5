"""Figures of the models that predict a disease."""

import numpy as np
from matplotlib.axes import Axes

from netage.cohort.risk.model import AbsoluteRisk
from netage.cohort.screening.model import ScreeningModel
from netage.cohort.snps.model import SnpSelection
from netage.plot.style import BLUE, GREEN, GREY, ORANGE, VERMILION, Style, dots, key, nothing, prepared

_LINES: dict[str, Style] = {
    "network": {"color": BLUE},
    "logistic": {"color": ORANGE, "linestyle": "--"},
    "neural": {"color": GREEN, "linestyle": ":"},
    "cox": {"color": GREEN, "linestyle": ":"},
}


def roc(model: ScreeningModel, *, ax: Axes | None = None) -> Axes:
    """The held-out ROC curves of the Bayesian network and its two rivals."""
    ax, curves = prepared(ax, "Held-out ROC curves", "controls flagged", "cases found"), model.tables["roc"]
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    for name in curves.columns[1:]:
        ax.plot(curves["false_positives"], curves[name], **_LINES[name])
    key(ax, {name: _LINES[name] for name in curves.columns[1:]})
    return ax


def risk_calibration(model: AbsoluteRisk, *, ax: Axes | None = None) -> Axes:
    """Observed against predicted risk for each method, with 95% intervals for the model's own."""
    ax, groups = prepared(ax, "Calibration", "predicted risk", "observed risk"), model.tables["calibration"]
    if groups.empty:
        return nothing(ax, "The model was not validated.")
    ax.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    for name, rows in groups.groupby("method", sort=False):
        ax.plot(rows["predicted"], rows["observed"], marker=".", **_LINES[str(name)])
        if name == model.record["settings"]["method"]:
            ax.vlines(rows["predicted"], rows["low"], rows["high"], color=_LINES[str(name)]["color"], alpha=0.5)
    key(ax, {name: _LINES[name] for name in groups["method"].unique()})
    return ax


def snp_probabilities(model: SnpSelection, *, ax: Axes | None = None) -> Axes:
    """Each SNP's posterior probability against its single test."""
    ax, snps = prepared(ax, "Evidence for each SNP", "−log10 p, alone", "posterior probability"), model.tables["snps"]
    styles = {"left out": dots(".", GREY, 4, rasterized=True), "in the final set": dots("o", VERMILION, 4)}
    for selected, style in enumerate(styles.values()):
        rows = snps[snps["selected"] == selected]
        ax.plot(-np.log10(rows["p"].clip(1e-300)), rows["probability"], **style)
    ax.set_ylim(-0.03, 1.03)
    key(ax, styles)
    return ax


def snp_sizes(model: SnpSelection, *, ax: Axes | None = None) -> Axes:
    """Held-out log loss against the number of leading SNPs, with the error of the gain over none."""
    ax, sizes = prepared(ax, "Choice of the set", "leading SNPs", "held-out log loss"), model.tables["sizes"]
    ax.errorbar(sizes["size"], sizes["log_loss"], sizes["se"], color=BLUE, marker=".")
    ax.axvline(len(model.selected), color=VERMILION, linestyle="--")
    return ax
