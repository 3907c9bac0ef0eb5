"""The lists of predictions side by side."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from netage.errors import chosen
from netage.plot.style import (
    BLUE,
    GREY,
    ORANGE,
    VERMILION,
    colour,
    dots,
    key,
    label_rows,
    nothing,
    prepared,
    supplement_of,
    text,
)
from netage.result import Result
from netage.result.supplement import Supplement
from netage.result.tables import POOLED
from netage.supplements.lists import checked_result, short_label
from netage.validation.overlaps import shares

_SCORES = {"precision": dots("o", BLUE, 7), "recall": dots("s", ORANGE, 7), "F-score": dots("D", "black", 4)}
_BY_CHANCE = dots("|", VERMILION, 13, markeredgewidth=2)


def accuracy(result: Result, truth: str, *, ax: Axes | None = None) -> Axes:
    """Each list's precision, recall and F-score against a ground-truth set, and the precision that its degrees give."""
    rows = checked_result(result).overlaps[result.overlaps["truth"] == chosen("ground truth", [truth], result.truth)[0]]
    ax = prepared(ax, f"Accuracy on {text(truth)}", "share", rows=len(rows))
    place, scores = np.arange(len(rows)), rows[["precision", "recall", "f_score"]].to_numpy()
    for values, style in zip(scores.T, _SCORES.values(), strict=True):
        ax.plot(values, place, clip_on=False, **style)
    chance = rows["matched_expected"] / rows["predicted"].clip(lower=1)
    ax.plot(chance, place, clip_on=False, **_BY_CHANCE)
    label_rows(ax, map(short_label, zip(rows["method"], rows["subnetwork"], strict=True)))
    ax.set_xlim(*np.array([-0.03, 1.05]) * max(0.05, scores.max(), chance.max()))
    key(ax, _SCORES | {"precision by chance": _BY_CHANCE}, 2)
    return ax


def shared_genes(result: Result, *, ax: Axes | None = None) -> Axes:
    """How many genes each two lists share. The shade is their share of the smaller list."""
    keys = list(checked_result(result).reported)
    ax = prepared(ax, "Genes that two lists share", "", rows=len(keys))
    members = np.array([result.calls(*each).predicted for each in keys], float)
    shared = members @ members.T
    share = shares(shared, shared.diagonal()[:, None], shared.diagonal())["of_smaller"]
    edges = np.arange(len(keys) + 1) - 0.5
    ax.pcolormesh(
        edges,
        edges,
        np.ma.masked_where(np.tri(len(keys)) == 0, share),
        cmap="Blues",
        vmin=0,
        vmax=1.15,
        edgecolors="white",
    )
    for row, column in np.argwhere(np.tri(len(keys))).tolist():
        shade, size = "white" if share[row, column] > 0.65 else "black", min(9, 70 / len(keys))
        ax.text(column, row, f"{shared[row, column]:.0f}", ha="center", va="center", color=shade, fontsize=size)
    label_rows(ax, map(short_label, keys))
    ax.set_xticks(range(len(keys)), map(short_label, keys), fontsize="small", rotation=45, ha="right")
    ax.tick_params(axis="x", length=0)
    ax.grid(False)
    return ax


def differences(source: Result | Supplement, truth: str, *, ax: Axes | None = None) -> Axes:
    """The known genes that each pooled list finds beyond a baseline of its size, for its degrees; 95% intervals.

    `source` is from `netage.compare_methods`, or a result that has it.
    """
    table = supplement_of(source, "comparison").differences
    rows = table[(table["truth"] == truth) & (table["subnetwork"] == POOLED)].sort_values("size", kind="stable")
    rows = rows.drop_duplicates(["method", "baseline"]).sort_index().sort_values("baseline", kind="stable")
    ax = prepared(ax, f"What propagation adds: {text(truth, 22)}", "known genes gained", rows=len(rows))
    if rows.empty:
        return nothing(ax, "No two lists to compare")
    ax.axvline(0, color=GREY, linewidth=1)
    _intervals(ax, rows[["method", "matched_difference", "matched_low", "matched_high"]], table["method"])
    label_rows(ax, rows["method"] + " − " + rows["baseline"])
    return ax


def leaderboard(table: pd.DataFrame, measure: str, *, ax: Axes | None = None) -> Axes:
    """One measure of a `netage.Leaderboard`'s ``table``, with its intervals."""
    rows = table[table["measure"] == chosen("measure", [measure], list(table["measure"].unique()))[0]]
    words = {"replication": "share that the other half confirms", "recovery": "average precision"}.get(
        measure.split("_")[0]
    )
    ax = prepared(ax, measure.replace("_", " ").capitalize(), words or measure.replace("_", " "), rows=len(rows))
    _intervals(ax, rows[["method", "value", "low", "high"]], table["method"])
    label_rows(ax, (rows["method"] + " " + rows["truth"]).map(text))
    return ax


def releases(agreement: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The calls that two releases share, for these rows of a `netage.Batch`'s table ``agreement``."""
    ax = prepared(ax, "Calls that two releases share", "genes", rows=len(agreement))
    counts = agreement[["first_size", "second_size"]].min(axis=1), agreement["observed"], agreement["expected"]
    entries = {
        "shorter list": dots("o", GREY, 8, markerfacecolor="none"),
        "shared": dots("o", BLUE),
        "by chance": _BY_CHANCE,
    }
    for values, style in zip(counts, entries.values(), strict=True):
        ax.plot(values, np.arange(len(agreement)), clip_on=False, **style)
    label_rows(
        ax, (f"{text(a, 16)}, {text(b, 16)}" for a, b in zip(agreement["first"], agreement["second"], strict=True))
    )
    ax.set_xlim(0, 1.05 * max(1, counts[0].max()))
    key(ax, entries)
    return ax


def _intervals(ax: Axes, rows: pd.DataFrame, methods: "pd.Series[str]") -> None:
    for place, (method, value, low, high) in enumerate(rows.itertuples(index=False)):
        ax.plot([low, high], [place, place], color=colour(method, methods), linewidth=2)
        ax.plot(value, place, "o", color=colour(method, methods))
