"""The GO terms of every list, and the terms that predictions share with the ground truth (the paper's Table 3)."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from netage.io import Annotations, read_annotations
from netage.io.files import FilePath
from netage.parallel import run_tasks, workers
from netage.progress import track
from netage.result import Result
from netage.result.summary import VERDICTS
from netage.result.supplement import Findings, Supplement, supplement
from netage.seeds import generator
from netage.supplements.lists import Key, checked_result, label, parts, picked_by, prediction_lists
from netage.validation import OVERLAP_LEVEL
from netage.validation.scoring import OVERLAP, PICKED, verdicts, with_q
from netage.validation.shuffled import leading_genes
from netage.validation.term_overlaps import term_overlaps
from netage.validation.terms import ENRICHED, TermTest, term_test

_DRAWS_PER_ROW = 200  # then an overlap that no draw reaches passes the correction alone
_OVERLAPS = (
    *("gene_set", "truth", "terms", "truth_terms", "observed", "of_union", "of_smaller", "expected", "p", "q"),
    *("matched_draws", "matched_terms", "matched_expected", "matched_p", "matched_q"),
    *("shuffled_draws", "shuffled_terms", "shuffled_expected", "shuffled_p", "picked", "negative_control"),
)


def enrich(
    result: Result,
    annotations: Annotations | FilePath | Mapping[str, Iterable[Any]],
    *,
    jobs: int | None = None,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> Supplement:
    """Find the GO terms of each list of predictions and each ground-truth set, and compare them.

    The tables are ``terms`` and ``overlaps``. Verdicts rest on the tests that are matched for degree.

    Args:
        result: What `netage.analyze` or `netage.load_result` gave.
        annotations: From `netage.read_annotations`, or anything that it takes.
        jobs: The number of workers; by default one for each core.
        progress: Show a progress bar on standard error.
        out: The result's folder, to add the tables to. If it has them already, they are returned.
        overwrite: Replace tables in `out`.
    """
    go = read_annotations(annotations)
    find = partial(_find, checked_result(result), go, jobs, progress)
    return supplement("enrichment", result.run, {"annotations": go.checksum}, find, out, overwrite, about=about(go))


def about(go: Annotations) -> dict[str, Any]:
    """Where the annotations came from and how they were read, for a record."""
    inputs = {"annotations": asdict(go.source), "ontology": go.ontology and asdict(go.ontology)}
    return {"inputs": inputs, "options": go.options, "counts": go.counts}


def _find(result: Result, go: Annotations, jobs: int | None, progress: bool) -> Findings:
    test, lists = term_test(go, result.study), prediction_lists(result)
    truth = {name: result.study.members(genes) for name, genes in result.truth.items()}
    sets = {label(key): calls.predicted for key, calls in lists.items()} | truth
    known = np.array([test.marked(test.plain_terms(genes)) for genes in truth.values()])

    def against_truth(key: Key) -> pd.DataFrame:
        leading, random = leading_genes(parts(result, key), result.shuffles), generator(result.parameters.seed, *key)
        rows = term_overlaps(
            test, lists[key].predicted, leading, known, _DRAWS_PER_ROW * len(lists) * len(known), random
        )
        return rows.assign(
            gene_set=label(key),
            truth=list(truth),
            picked=[name in picked_by(result, key) for name in truth],
            negative_control=[name in result.parameters.negative_controls for name in truth],
        )

    with workers(jobs):
        tables = dict(zip(sets, run_tasks(test.table, ((genes,) for genes in sets.values())), strict=True))
        tasks = [(key,) for key in lists if truth]
        rows = list(track(run_tasks(against_truth, tasks), len(tasks), "shared GO terms", show=progress))
    overlaps = with_q(pd.concat(rows or [pd.DataFrame()], ignore_index=True).reindex(columns=_OVERLAPS), "", "matched_")
    # The terms of a pick are not held out, so they cannot vouch for it to the set that picked it.
    overlaps["verdict"] = np.where(overlaps["picked"].astype(bool), PICKED, verdicts(overlaps))
    terms = pd.concat(tables, names=["gene_set"]).reset_index("gene_set")
    return {"terms": terms, "overlaps": overlaps}, _summary(go, test, tables, overlaps)


def _summary(
    go: Annotations, test: TermTest, tables: Mapping[str, pd.DataFrame], overlaps: pd.DataFrame
) -> Iterator[str]:
    how = "with their ancestors" if go.ontology else "as given"
    counts = ", ".join(f"{reason} ({count:,})" for reason, count in go.counts.items() if count)
    yield (
        f"GO: {len(test.terms):,} terms, {how}, annotate {test.background.sum():,} of the network's genes."
        + f" Set aside or changed: {counts}." * bool(counts)
    )
    if go.is_mostly_outside_ontology:
        yield f"{go.ontology} lacks most of the terms, so those have no ancestors. Give the whole go-basic.obo."
    yield f"Enriched terms (matched q ≤ {OVERLAP_LEVEL:g}; the plain test, which hubs pass by themselves, in brackets):"
    for name, rows in tables.items():
        enriched = rows[rows["verdict"] == ENRICHED]
        first = "".join(f"; first {row['name'] or row['term']}" for row in enriched.head(1).to_dict("records"))
        yield f"  {name}: {len(enriched):,} ({(rows['q'] <= OVERLAP_LEVEL).sum():,}){first}"
        for row in overlaps[(overlaps["gene_set"] == name) & (overlaps["verdict"] == OVERLAP)].itertuples():
            yield (
                f"    terms of {row.truth}{' (negative control)' if row.negative_control else ''}: "
                f"{VERDICTS[OVERLAP]} ({row.observed:,} shared, {row.matched_expected:.1f} "
                f"expected at these degrees; matched q = {row.matched_q:.2g}; shuffled p = {row.shuffled_p:.2g})"
            )
    if len(overlaps):
        other = " other" * bool((overlaps["verdict"] == OVERLAP).any())
        yield f"No{other} list shares more terms with a ground-truth set than chance, leaving aside picks' own sets."
        yield (
            f"Neighbours share functions: under shuffled ages, a list still has a median of "
            f"{overlaps['shuffled_terms'].median():,.0f} terms by the plain test. A term describes its list, and does "
            "not show that the list is about age."
        )
