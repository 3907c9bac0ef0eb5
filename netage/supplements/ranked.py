"""Preranked GSEA (Subramanian et al. 2005) of the genes by signed trend, through gseapy."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from netage.errors import InputError, chosen, whole_number
from netage.extras import require
from netage.io import Annotations, read_annotations
from netage.io.files import FilePath
from netage.network import MAX_GENES
from netage.progress import track
from netage.result import Result
from netage.result.supplement import Findings, Supplement, supplement
from netage.result.tables import POOLED
from netage.seeds import generator
from netage.supplements.enrichment import about
from netage.supplements.lists import Key, checked_result, chosen_methods, label
from netage.validation import OVERLAP_LEVEL
from netage.validation.scoring import with_q
from netage.validation.terms import term_test

_TERMS_AT_A_TIME = 500  # gseapy keeps each term's running sum over all genes
_COLUMNS = ("gene_set", "term", "name", "namespace", "term_size", "es", "nes", "p", "q", "leading_genes")


def signed_trends(
    result: Result, method: str, subnetwork: str = POOLED, *, centrality: str | None = None
) -> "pd.Series[float]":
    """Each gene's correlation with age, from rising to falling: that of `centrality`, or else its strongest.

    Genes with no series that varies are left out. Equals stand in random order, since names that sort together
    often share a function.
    """
    checked_result(result).calls(method, subnetwork)
    rows = result.rows("trends", method, subnetwork)
    if centrality is not None:
        rows = rows[rows["centrality"] == chosen("centrality", [centrality], result.parameters.centralities)[0]]
    strongest = rows.loc[rows["r"].abs().round(10).groupby(rows["gene"]).idxmax()].set_index("gene")["r"]
    shuffled = strongest.iloc[generator(result.parameters.seed, "ties").permutation(len(strongest))]
    return shuffled.round(10).sort_values(ascending=False, kind="stable")


def gsea(
    result: Result,
    annotations: Annotations | FilePath | Mapping[str, Iterable[Any]],
    *,
    methods: str | Iterable[str] | None = None,
    subnetwork: str = POOLED,
    centrality: str | None = None,
    min_size: int = 15,
    max_size: int = 500,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> Supplement:
    """Find the terms whose genes gather at either end of `netage.signed_trends`. The table is ``terms``.

    Args:
        methods: By default one: ``netwalk-star``, or else the result's first that propagates.
        subnetwork: ``pooled``, or a pick of theirs.
        centrality: The one to rank by, if not each gene's strongest.
        min_size: Terms with fewer ranked genes are left out; `max_size` likewise.

    The other arguments are as for `netage.enrich`.
    """
    require("GSEA", "gseapy", extra=None)
    go = read_annotations(annotations)
    rankings = {
        (method, subnetwork): signed_trends(result, method, subnetwork, centrality=centrality)
        for method in chosen_methods(checked_result(result), methods)
    }
    min_size = whole_number("min_size", min_size, 2, MAX_GENES)
    sizes = min_size, whole_number("max_size", max_size, min_size, MAX_GENES)
    parameters = {"annotations": go.checksum, "lists": sorted(rankings), "centrality": centrality, "sizes": sizes}
    find = partial(_find, result, go, rankings, sizes, progress)
    return supplement("gsea", result.run, parameters, find, out, overwrite, about=about(go), libraries=["gseapy"])


def _find(
    result: Result, go: Annotations, rankings: Mapping[Key, "pd.Series[float]"], sizes: tuple[int, int], progress: bool
) -> Findings:
    test, tables = term_test(go, result.study), {}
    for key, ranking in rankings.items():
        members = test.matrix[:, result.study.genes.get_indexer(ranking.index)].sorted_indices()
        size = np.diff(members.indptr)
        tested = np.flatnonzero((size >= sizes[0]) & (size <= sizes[1]) & (size < len(ranking)))
        blocks = [tested[first : first + _TERMS_AT_A_TIME] for first in range(0, len(tested), _TERMS_AT_A_TIME)]
        scores = [
            _prerank(ranking, {term: members[[term]].indices for term in block}, result.parameters.seed)
            for block in track(blocks, len(blocks), f"{key[0]}: GSEA", show=progress)
        ]
        if scores:
            table = test.terms.reset_index().assign(gene_set=label(key), term_size=size)
            table = with_q(table.join(pd.concat(scores), how="inner"), "")
            tables[key] = table.sort_values("p", kind="stable")[list(_COLUMNS)]
    if not tables:
        raise InputError(
            f"{go.source}: no term has {sizes[0]:,} to {sizes[1]:,} of the genes whose position varies. "
            "Widen --min-size and --max-size."
        )
    terms = pd.concat(tables.values())
    return {"terms": terms}, _summary(rankings, terms)


def _prerank(ranking: "pd.Series[float]", terms: Mapping[int, Iterable[int]], seed: int) -> pd.DataFrame:
    """Genes and terms go by number, as gseapy changes the case of names and splits them at some marks."""
    import gseapy

    # Parting the ties, by too little to matter, keeps gseapy from ordering them itself or warning of them.
    scores = pd.Series(ranking.to_numpy() + 1e-15 * np.arange(len(ranking))[::-1]).rename("G{}".format)
    sets = {f"T{term}": [f"G{place}" for place in places] for term, places in terms.items()}
    options = {"min_size": 1, "max_size": len(scores), "method": "multilevel", "threads": 1, "no_plot": True}
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of its use of pandas
        found = gseapy.prerank(scores, sets, seed=seed % 2**31, **options).res2d
    names = dict(zip(scores.index, ranking.index, strict=True))
    table = found[["ES", "NES", "NOM p-val"]].astype(float).set_axis(["es", "nes", "p"], axis=1)
    table["leading_genes"] = [
        ";".join(names[gene] for gene in genes.split(";") if gene) for genes in found["Lead_genes"]
    ]
    return pd.DataFrame(table).set_axis([int(term[1:]) for term in found["Term"]])


def _summary(rankings: Mapping[Key, "pd.Series[float]"], terms: pd.DataFrame) -> Iterator[str]:
    yield f"GSEA of the genes by signed trend (q ≤ {OVERLAP_LEVEL:g}):"
    for key, ranking in rankings.items():
        rows = terms[terms["gene_set"] == label(key)]
        rising = rows["es"][rows["q"] <= OVERLAP_LEVEL] > 0
        yield (
            f"  {label(key)}: of {len(rows):,} terms among {len(ranking):,} genes, {rising.sum():,} gain in "
            f"centrality with age and {(~rising).sum():,} lose"
        )
    yield "GSEA takes genes as independent, whereas neighbours move together. Read its terms as leads, not verdicts."
