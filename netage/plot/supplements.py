"""GO terms, and global topology against age."""

from itertools import cycle
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes

from netage.errors import chosen, whole_number
from netage.plot.style import BLUE, GREY, colour, dots, key, label_rows, nothing, prepared, supplement_of, text
from netage.result import Result
from netage.result.supplement import Supplement
from netage.result.tables import POOLED
from netage.validation import OVERLAP_LEVEL

TERMS_SHOWN = 10


def go_terms(source: Result | Supplement, gene_set: str, *, terms: int = TERMS_SHOWN, ax: Axes | None = None) -> Axes:
    """A set's strongest terms by the matched test, beside what the plain test makes of them.

    `source` is from `netage.enrich`, or a result that has it. `gene_set` is like ``"netwalk-star/pooled"``.
    """
    table = supplement_of(source, "enrichment").terms
    chosen("gene set", [gene_set], list(table["gene_set"].unique()))
    rows = table[table["gene_set"] == gene_set].head(whole_number("terms", terms, 1, 200))
    ax = prepared(ax, f"GO terms of {text(gene_set)}", "−log10 q", rows=3 * len(rows) // 2)
    entries = {
        "matched": dots("o", BLUE),
        "plain": dots("o", GREY, markerfacecolor="none"),
        f"q = {OVERLAP_LEVEL:g}": {"linestyle": ":"},
    }
    for column, name in (("q", "plain"), ("matched_q", "matched")):
        ax.plot(-np.log10(rows[column].clip(lower=1e-300)), np.arange(len(rows)), clip_on=False, **entries[name])
    ax.axvline(-np.log10(OVERLAP_LEVEL), color=GREY, linestyle=":")
    label_rows(ax, (fill(text(name or term, 66), 36) for name, term in zip(rows["name"], rows["term"], strict=True)))
    ax.set_xlim(left=0)
    key(ax, entries)
    return ax


def topology(source: Result | Supplement, measure: str, *, ax: Axes | None = None) -> Axes:
    """One global measure of each method's snapshots against age, at the threshold that stands in for ``pooled``.

    `source` is from `netage.measure_topology`, or a result that has it. `measure` is ``nodes``, ``edges``, ``density``,
    ``clustering``, ``mean_distance``, or a model for the fit to it.
    """
    found = supplement_of(source, "topology")
    words = chosen("measure", [measure], list(found.overview["measure"].unique()))[0].replace("_", " ")
    ax, entries = prepared(ax, f"{words.capitalize()} against age", "age", words), {}
    pooled = found.snapshots[found.snapshots["subnetwork"] == POOLED]
    if pooled[measure].isna().all():
        return nothing(ax, "No snapshot has an edge")
    for (method, rows), marker in zip(pooled.groupby("method", sort=False), cycle("o^sv+xDP"), strict=False):
        entries[str(method)] = style = dots(marker, colour(str(method), pooled["method"]), 4, markerfacecolor="none")
        ax.plot(rows["age"], rows[measure], **style)
    key(ax, entries)
    return ax
