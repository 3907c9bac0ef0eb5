"""Novel candidates (Newaz and Milenković, sections 2.8.4 and 3.7)."""

from collections.abc import Iterator
from functools import partial
from urllib.parse import urlencode

import pandas as pd

from netage.errors import InputError, examples
from netage.io.files import FilePath
from netage.propagation.methods import INDUCED
from netage.result import Result
from netage.result.supplement import Findings, Supplement, supplement
from netage.result.tables import POOLED
from netage.supplements.comparison import membership
from netage.supplements.lists import PICKS, checked_result, has_truth, label, propagated

_PUBMED = "https://pubmed.ncbi.nlm.nih.gov/?"
_TOPICS = {"pubmed_aging": "aging", "pubmed_alzheimers": "Alzheimer's"}


def novel_candidates(result: Result, *, out: FilePath | None = None, overwrite: bool = False) -> Supplement:
    """The genes that propagation predicts, and that neither ``induced`` nor any ground-truth set holds.

    The table is ``genes``: measured ones first, then by how many methods call them. The arguments are as for
    `netage.enrich`.
    """
    if not propagated(checked_result(result))[POOLED]:
        raise InputError("Candidates come from propagation, and this result has only induced. Run another method.")
    return supplement("candidates", result.run, {}, partial(_find, result), out, overwrite)


def _find(result: Result) -> Findings:
    kinds = propagated(result)
    keys = [key for key in result.reported if key[0] != INDUCED]
    genes = membership(result).set_index("gene")
    holds = genes[[label(key) for key in keys]]
    novel = ~genes["known"] & (holds.sum(axis=1) == genes["sets"])
    by_method = holds.T.groupby([method for method, _ in keys], sort=False).any().T
    strict = [label(key) for key in kinds[PICKS] or kinds[POOLED]]
    rows = result.predictions[result.predictions["method"] != INDUCED]
    best = rows.sort_values("q", kind="stable").drop_duplicates("gene").set_index("gene").reindex(genes.index)
    table = genes[["sets", "measured", "specific", "expression_trend"]].assign(
        methods=by_method.sum(axis=1),
        strict=holds[strict].all(axis=1),
        **{column: best[column] for column in ("centrality", "r", "q", "direction", "degree_change")},
        degree=result.study.network.degree[result.study.genes.get_indexer(genes.index)],
        called_by=[";".join(holds.columns[row]) for row in holds.to_numpy()],
        **{column: [_search(gene, topic) for gene in genes.index] for column, topic in _TOPICS.items()},
    )[novel]
    order = {"measured": False, "methods": False, "specific": False, "sets": False, "q": True, "change": False}
    table = table.assign(change=table["degree_change"].abs()).sort_index().reset_index()
    table = table.sort_values(list(order), ascending=list(order.values())).drop(columns="change")
    table = table[["gene", "methods", *table.columns.drop(["gene", "methods"])]]
    return {"genes": table}, _summary(result, table, strict)


def _search(gene: str, topic: str) -> str:
    """In quotes, a name such as NOT, or one with brackets, is a phrase to PubMed and not part of the query."""
    phrase = gene.replace('"', " ")
    return _PUBMED + urlencode({"term": f'"{phrase}" AND {topic}'})


def _summary(result: Result, table: pd.DataFrame, strict: list[str]) -> Iterator[str]:
    measured, specific, common = table["measured"], table["specific"], table["gene"][table["strict"]]
    yield (
        f"Novel candidates: {len(table):,} ({specific.sum():,} specific, {(~specific).sum():,} drift; "
        f"{measured.sum():,} measured, {(~measured).sum():,} unmeasured)."
    )
    if len(table):
        yield f"  First: {examples(table['gene'], 10)}"
        yield f"  In every one of {', '.join(strict)}: {len(common):,}" + f" ({examples(common, 10)})" * bool(
            len(common)
        )
    if INDUCED not in result.sweeps:
        yield "The result lacks the method induced, so its predictions have not been taken out."
    if not has_truth(result):
        yield "The result has no ground truth, so known aging genes have not been taken out."
