"""The comparison of a batch in words, and as a page."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import starmap

import pandas as pd

from netage.batch.entries import Entry
from netage.report.rendering import Section, figure, page_of_tables
from netage.result.tables import POOLED
from netage.validation.scoring import OVERLAP

_GENES_NAMED = 60


def sentences(tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    """How far the releases agree, for each expression set and method."""
    for (expression, method), pairs in tables["agreement"].groupby(["expression", "method"], sort=False):
        genes, consensus = (len(_of(tables[name], expression, method)) for name in ("calls", "consensus"))
        low, high = (f"{share:.0%}" for share in (pairs["of_union"].min(), pairs["of_union"].max()))
        yield (
            f"{method} on {expression}: {genes:,} genes are called in some release, and {consensus:,} in most. Two "
            f"releases share {low if low == high else f'{low} to {high}'} of their calls."
            if pairs["of_union"].notna().any()
            else f"{method} on {expression}: no gene that two releases have is called in either."
        )
    known = tables["overlaps"][~tables["overlaps"]["negative_control"]]
    if len(known):
        passed = (known["verdict"] == OVERLAP).sum()
        yield f"Overlaps with known genes that are more than chance: {passed or 'none'} of {len(known):,}."


def _of(table: pd.DataFrame, expression: object, method: object) -> pd.DataFrame:
    return table[(table["expression"] == expression) & (table["method"] == method)]


def page(entries: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> str:
    """It names no folder, so that it can be mailed."""
    from netage import plot
    from netage.plot import catalogue

    agreement, overlaps = tables["agreement"], tables["overlaps"]
    lists = agreement.groupby(["expression", "method"], sort=False)
    figures = [
        catalogue.Entry("", "", f"{method} on {expression}.", partial(plot.releases, pairs), len(pairs))
        for (expression, method), pairs in lists
    ]
    named = tables["consensus"].groupby(["expression", "method"], sort=False)["gene"]
    consensus = named.agg(genes="size", first=lambda genes: ", ".join(genes[:_GENES_NAMED])).reset_index()
    shown = overlaps[(overlaps["subnetwork"] == POOLED) | overlaps["picked"]]
    known = shown[
        ["expression", "method", "truth", "network", "subnetwork", "verdict", "predicted", "observed"]
    ].assign(
        truth=shown["truth"] + shown["negative_control"].map({True: " (negative control)", False: ""}).astype(str),
        **{"by chance": shown["matched_expected"].round(1)},
        **{name.replace("_", " "): shown[name].map(figure) for name in ("matched_q", "shuffled_p", "held_out_q")},
    )
    finished = entries["status"] != "failed"
    sections = [
        Section("Findings", " ".join(sentences(tables)) or "There are not two releases to compare."),
        Section(
            "Agreement",
            "Two releases are compared on the genes that both have. They rest on the same expression data, so some "
            "agreement is certain: it does not show that a gene would be found in other donors.",
            agreement.rename(columns=lambda name: name.replace("_", " ")).round(
                {"expected": 1, "of union": 2, "of smaller": 2}
            ),
            figures,
        ),
        Section(
            "Consensus",
            "Genes called in at least two releases, and in more than half of those that have them. Those called most "
            "often come first; consensus.tsv has all, and calls.tsv each gene's call in each release.",
            consensus,
        ),
        Section(
            "Known genes",
            "Each pooled list, and each pick against the set that picked it. Chance allows for degree, and q-values "
            "are over the whole batch."
            if len(known)
            else "No ground truth was given.",
            known.sort_values(["expression", "method", "truth"], kind="stable"),
        ),
        Section(
            "Runs",
            "Each finished run has a report of its own, in its folder. Failed ones are left out of everything above.",
            pd.DataFrame(
                {
                    "folder": list(map(str, starmap(Entry, entries[list(Entry._fields)].to_numpy()))),
                    "status": finished.map({True: "finished", False: "failed"}),
                }
            ),
        ),
    ]
    releases = entries["network"][finished].nunique()
    headline = f"{finished.sum():,} of {len(entries):,} runs finished, on {releases:,} release{'s' * (releases != 1)}."
    return page_of_tables("netage batch", headline, sections)
