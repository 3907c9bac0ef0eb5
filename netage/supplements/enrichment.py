"""The GO terms of every list, and the terms that predictions share with the ground truth (the paper's Table 3)."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools
from netage.io import Annotations, read_annotations
from netage.io.files import FilePath
from netage.parallel import run_tasks, workers
from netage.progress import track
from netage.result import Result
from netage.result.summary import VERDICTS
from netage.result.supplement import Findings, Supplement, supplement
from netage.seeds import generator
from netage.supplements.lists import checked_result, label, prediction_lists
from netage.validation import OVERLAP_LEVEL
from netage.validation.overlaps import plain_p, shares
from netage.validation.scoring import NO_EVIDENCE, OVERLAP, with_q
from netage.validation.terms import ENRICHED, TermTest

# Random sets are drawn until each overlap has been reached this often (Besag and Clifford 1991), or until one
# that never was would pass the correction alone.
_ENOUGH_REACHED = 20
_DRAWS_AT_A_TIME = 100
_DRAWS_PER_ROW, _LEAST_LIMIT = 200, 1000
_OVERLAPS = (
    *("gene_set", "truth", "terms", "truth_terms", "observed", "of_union", "of_smaller", "expected", "p", "q"),
    *("random_sets", "random_terms", "matched_expected", "matched_p", "matched_q", "verdict"),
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
    test = TermTest(go, result.study)
    predictions = {label(key): calls.predicted for key, calls in prediction_lists(result).items()}
    sets = predictions | {name: result.study.members(genes) for name, genes in result.truth.items()}
    with workers(jobs):
        tables = dict(zip(sets, run_tasks(test.table, ((genes,) for genes in sets.values())), strict=True))
        plain = {name: test.terms.index.isin(rows["term"][rows["q"] <= OVERLAP_LEVEL]) for name, rows in tables.items()}
        known = {name: plain[name] for name in result.truth}
        limit = max(_LEAST_LIMIT, _DRAWS_PER_ROW * len(predictions) * len(known))
        tasks = [(test, name, sets[name], plain[name], known, limit, result.parameters.seed) for name in predictions]
        by_list = track(run_tasks(_term_overlaps, tasks), len(tasks), "GO terms", show=progress)
        overlaps = pd.DataFrame([row for rows in by_list for row in rows], columns=list(_OVERLAPS))
    overlaps = with_q(overlaps, "", "matched_")
    overlaps["verdict"] = np.where(overlaps["matched_q"] <= OVERLAP_LEVEL, OVERLAP, NO_EVIDENCE)
    terms = pd.concat(tables, names=["gene_set"]).reset_index("gene_set")
    return {"terms": terms, "overlaps": overlaps}, _summary(go, test, tables, overlaps)


def _term_overlaps(
    test: TermTest, name: str, genes: Bools, found: Bools, known: Mapping[str, Bools], limit: int, seed: int
) -> list[dict[str, Any]]:
    """One list's terms against each ground-truth set's, and against those of random sets of its degrees."""
    if not known:
        return []
    truth_terms = np.array(list(known.values()))
    observed = (truth_terms & found).sum(axis=1)
    random_terms = test.random_terms(genes, generator(seed, "terms", name))
    counts: list[int] = []
    shared, reached = [], np.zeros(len(known), int)
    while len(counts) < limit and reached.min() < _ENOUGH_REACHED:
        for terms in islice(random_terms, _DRAWS_AT_A_TIME):
            counts.append(len(terms))
            shared.append(truth_terms[:, terms].sum(axis=1))
            reached += shared[-1] >= observed
    sizes = truth_terms.sum(axis=1)
    columns = {
        **{"gene_set": name, "truth": list(known), "terms": found.sum(), "truth_terms": sizes, "observed": observed},
        **shares(observed, found.sum(), sizes),
        **{"expected": found.sum() * sizes / len(found), "p": plain_p(truth_terms, found)},
        **{"random_sets": len(counts), "random_terms": np.median(counts), "matched_expected": np.mean(shared, axis=0)},
        "matched_p": (reached + 1) / (len(counts) + 1),
    }
    return [{str(column): value for column, value in row.items()} for row in pd.DataFrame(columns).to_dict("records")]


def _summary(
    go: Annotations, test: TermTest, tables: Mapping[str, pd.DataFrame], overlaps: pd.DataFrame
) -> Iterator[str]:
    how = "with their ancestors" if go.ontology else "as given"
    counts = ", ".join(f"{reason} ({count:,})" for reason, count in go.counts.items() if count)
    yield (
        f"GO: {len(test.terms):,} terms, {how}, annotate {test.background.sum():,} of the network's genes."
        + f" Set aside or changed: {counts}." * bool(counts)
    )
    yield f"Enriched terms (matched q ≤ {OVERLAP_LEVEL:g}; the plain test, which hubs pass by themselves, in brackets):"
    for name, rows in tables.items():
        enriched = rows[rows["verdict"] == ENRICHED]
        first = "".join(f"; first {row['name'] or row['term']}" for row in enriched.head(1).to_dict("records"))
        yield f"  {name}: {len(enriched):,} ({(rows['q'] <= OVERLAP_LEVEL).sum():,}){first}"
        for row in overlaps[(overlaps["gene_set"] == name) & (overlaps["verdict"] == OVERLAP)].itertuples():
            yield (
                f"    terms of {row.truth}: {VERDICTS[OVERLAP]} ({row.observed:,} shared, {row.matched_expected:.1f} "
                f"for random genes of these degrees; matched q = {row.matched_q:.2g})"
            )
    if len(overlaps):
        other = " other" * bool((overlaps["verdict"] == OVERLAP).any())
        yield f"No{other} list shares more terms with a ground-truth set than random genes of its degrees do."
