"""The leaderboard in words, and as a page."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd

from netage.report.rendering import Section, page_of_tables

# Each measure's heading, and the format of its numbers.
_SHOWN = {
    "replication": ("replication", ".0%"),
    "replication_of_calls": ("replication of calls", ".0%"),
    "same_sign": ("same sign", ".0%"),
    "calls": ("calls", ",.0f"),
    "recovery_own": ("own change", ".2f"),
    "recovery_neighbours": ("neighbours' change", ".2f"),
    "null_calls": ("calls with no change", ".3g"),
    "null_lists": ("simulations with any", ".0%"),
    "false_calls": ("false calls", ".3g"),
    "false_lists": ("shuffles with any", ".0%"),
    "overlap": ("leading genes", ".1f"),
    "held_out_overlap": ("held out", ".1f"),
    "seconds": ("seconds", ".2g"),
    "megabytes": ("megabytes", ",.0f"),
}
_MAIN = ("replication", "recovery_own", "recovery_neighbours", "false_calls")


def cells(table: pd.DataFrame, measures: Iterable[str]) -> pd.DataFrame:
    """Methods × these measures, each as a value with its interval."""
    shown: dict[str, dict[str, str]] = {}
    for measure in measures:
        heading, form = _SHOWN[measure]
        for row in table[table["measure"] == measure].dropna(subset="value").to_dict("records"):
            value, low, high = (format(row[name], form) for name in ("value", "low", "high"))
            column = shown.setdefault(f"{row['truth']}: {heading}" if row["truth"] else heading, {})
            column[row["method"]] = value if pd.isna(row["low"]) else f"{value} ({low.rstrip('%')}–{high.rstrip('%')})"
    methods = pd.Index(table["method"].unique(), name="method")
    return pd.DataFrame(shown, methods, dtype=object).where(pd.notna, "–").reset_index()


def headline(table: pd.DataFrame) -> str:
    """Who replicates best, and whether that can be told from the next."""
    rows = table[(table["measure"] == "replication") & ~table["method"].isin(_invalid(table))].to_dict("records")
    if len(rows) < 2:
        return "There are not yet two methods to compare."
    best, second = rows[:2]
    clear = "ahead of" if best["low"] > second["high"] else "but cannot be told from"
    return (
        f"Between halves of the donors, {best['method']} replicates best ({best['value']:.0%}), {clear} "
        f"{second['method']} ({second['value']:.0%})."
    )


def _invalid(table: pd.DataFrame) -> list[str]:
    """Six centralities at a level of 0.01 give a false list at most 6% of the time."""
    return list(table[table["measure"].isin(["false_lists", "null_lists"]) & (table["low"] > 0.06)]["method"].unique())


def warnings(table: pd.DataFrame) -> Iterator[str]:
    """One for each method whose p-values do not hold."""
    for method in _invalid(table):
        yield f"{method} calls genes when age means nothing, so its other figures are void. Does it look at the ages?"


def summary(table: pd.DataFrame, record: Mapping[str, Any]) -> str:
    """The main measures, for a terminal."""
    legend = (
        f"Replication: the share of a half's first {record['settings']['top']:,} genes that the other half confirms.\n"
        "Changes: the average precision of planted genes, in simulations.\n"
        "False calls: under shuffled ages, with their range. The other brackets are 95% intervals."
    )
    return "\n\n".join([cells(table, _MAIN).to_string(index=False), legend, headline(table), *warnings(table)])


def page(table: pd.DataFrame, record: Mapping[str, Any]) -> str:
    """Every measure, with what it means."""
    from netage import plot
    from netage.plot.catalogue import Entry

    def figures(**captions: str) -> list[Entry]:
        drawn = {name: words for name, words in captions.items() if (table["measure"] == name).any()}
        rows = table["method"].nunique()
        return [Entry("", name, words, partial(plot.leaderboard, table, name), rows) for name, words in drawn.items()]

    settings, counts = record["settings"], record["counts"]
    sections = [
        Section(
            "Replication",
            f"The study has {counts['genes']:,} genes and {counts['samples']:,} samples. Methods are pooled over "
            f"{settings['thresholds']:,} thresholds. The donors were split {settings['splits']:,} times. Replication "
            f"is the share of one half's first {settings['top']:,} genes, or of its calls, whose trend has the same "
            "sign and p < 0.05 in the other half. Chance is 2.5%. The 95% intervals cover other splits of these "
            "donors, and not other donors.",
            cells(table, ["replication", "replication_of_calls", "same_sign", "calls"]),
            figures(replication="Expression alone and degree alone are yardsticks, not methods."),
        ),
        Section(
            "Simulations",
            f"Average precision of the planted genes, in {settings['simulations']:,} simulations each: their own "
            "expression changes, or only their neighbours' does. Then the calls when nothing changes, and their range.",
            cells(table, ["recovery_own", "recovery_neighbours", "null_calls", "null_lists"]),
            figures(recovery_own="Expression alone is hard to beat here.", recovery_neighbours="This needs a network."),
        ),
        Section(
            "False calls",
            f"Every method was run again, from the start, on {settings['shuffles']:,} shuffles of the samples' ages. "
            "These are the mean number of calls with their range, and the share of shuffles that gave any.",
            cells(table, ["false_calls", "false_lists"]),
        ),
        Section(
            "Known genes",
            f"Known genes found, over those that genes of the same degrees would hold; chance is 1. They are among the "
            f"first {settings['top']:,}, or were held out from the pick of a threshold. A dash means no pick."
            if counts["truth"]
            else "No ground truth was given.",
            cells(table, ["overlap", "held_out_overlap"]) if counts["truth"] else None,
        ),
        Section("Cost", "Of the method's own function on the study.", cells(table, ["seconds", "megabytes"])),
    ]
    return page_of_tables("netage leaderboard", " ".join([headline(table), *warnings(table)]), sections)
