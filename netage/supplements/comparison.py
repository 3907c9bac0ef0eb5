"""The lists of predictions side by side: the paper's Tables 1 and 2, and its sections 3.4 and 3.5."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from netage.errors import whole_number
from netage.io.files import FilePath
from netage.propagation.methods import INDUCED
from netage.result import Result
from netage.result.summary import in_words, overlap_in_words
from netage.result.supplement import Findings, Supplement, supplement
from netage.result.tables import UNION, join
from netage.supplements.differences import EXPRESSION, differences
from netage.supplements.lists import (
    PICKS,
    Key,
    checked_result,
    has_truth,
    label,
    parts,
    picked_by,
    prediction_lists,
    unions,
)
from netage.trends import Calls
from netage.validation import MatchedLaw, Picker
from netage.validation.overlaps import shares
from netage.validation.scoring import NO_EVIDENCE, GeneList, count_apart, judge, score_list, with_q

_PAIRS = (
    *("first", "second", "first_size", "second_size", "observed", "of_union", "of_smaller", "expected", "p", "q"),
    *("matched_expected", "matched_p", "matched_q"),
)


def compare_methods(
    result: Result, *, size: int | None = None, out: FilePath | None = None, overwrite: bool = False
) -> Supplement:
    """Compare the lists of predictions with each other, with the ground truth, and with lists made without propagation.

    The tables are ``differences``, ``pairs``, ``truth``, ``sets`` and ``genes``.

    Args:
        size: The number of genes at which a method meets ``induced`` and expression alone. By default they
            meet at the size of either's own list.

    The other arguments are as for `netage.enrich`.
    """
    genes = len(checked_result(result).study.genes)
    size = None if size is None else whole_number("size", size, 1, genes)
    return supplement("comparison", result.run, {"size": size}, partial(_find, result, size), out, overwrite)


def membership(result: Result) -> pd.DataFrame:
    """A row for each predicted gene: how many reported lists hold it, what kind it is, and a column for each list."""
    study, lists = result.study, {key: result.calls(*key) for key in result.reported}
    holds = pd.DataFrame({label(key): calls.predicted for key, calls in lists.items()}, study.genes)
    known = np.zeros(len(study.genes), bool)
    for genes in result.truth.values():
        known |= study.members(genes)
    own = result.expression_trends
    kinds = {
        "sets": holds.sum(axis=1),
        "measured": study.measured,
        "specific": np.any([calls.specific for calls in lists.values()], axis=0),
        "expression_trend": study.genes.isin(own["gene"][own["expression_trend"]]),
        "known": known,
    }
    table = pd.DataFrame(kinds, study.genes).join(holds)[holds.any(axis=1)]
    return table.sort_values(["specific", "sets"], ascending=False, kind="stable").reset_index()


def _find(result: Result, size: int | None) -> Findings:
    lists, genes = prediction_lists(result), membership(result)
    laws = {name: MatchedLaw(result.study, result.study.members(known)) for name, known in result.truth.items()}
    tables = {
        "differences": differences(result, laws, size),
        "pairs": _pairs(result, lists),
        "truth": _truth(result, lists, laws),
        "sets": _sets(result, lists, genes),
        "genes": genes,
    }
    return tables, _summary(result, tables)


def _pairs(result: Result, lists: Mapping[Key, Calls]) -> pd.DataFrame:
    """A union is left out beside its own parts, which it cannot but overlap."""
    rows, members = [], unions(result)
    for first, second in combinations(lists, 2):
        if first not in members.get(second, []):
            found = MatchedLaw(result.study, lists[second].predicted).overlap(lists[first].predicted)
            names = {"first": label(first), "second": label(second)}
            sizes = {"first_size": found.size, "second_size": found.truth_size}
            rows.append(names | sizes | vars(found) | shares(found.observed, found.size, found.truth_size))
    return with_q(pd.DataFrame(rows, columns=list(_PAIRS)), "", "matched_")


def _truth(result: Result, lists: Mapping[Key, Calls], laws: Mapping[str, MatchedLaw]) -> pd.DataFrame:
    """The result's overlaps as they are, and the unions', corrected over both."""
    controls, rows = result.parameters.negative_controls, []
    nodes = {method: sizes["nodes"].to_numpy() for method, sizes in result.sweep.groupby("method")}
    pickers = [
        Picker(called, nodes[method], law.truth)
        for method, called in result.called.items()
        for name, law in laws.items()
        if method != INDUCED and name not in controls
    ]
    for union in unions(result):
        genes = GeneList(lists[union], parts(result, union), dict.fromkeys(laws, pickers) if union[1] == PICKS else {})
        for row in score_list(genes, laws, result.shuffles, result.study.measured.to_numpy()):
            picked = row["truth"] in picked_by(result, union)
            names = {"method": UNION, "subnetwork": union[1]}
            rows.append(row | names | {"picked": picked, "negative_control": row["truth"] in controls})
    joined = judge(pd.DataFrame([*result.overlaps.to_dict("records"), *rows])).iloc[len(result.overlaps) :]
    table = join("overlaps", [result.overlaps, joined])
    return table.assign(**shares(table["observed"], table["predicted"], table["truth_size"]))


def _sets(result: Result, lists: Mapping[Key, Calls], genes: pd.DataFrame) -> pd.DataFrame:
    """A union's unique genes are those that no list outside it holds."""
    rows, members = [], unions(result)
    for key, calls in lists.items():
        inside = genes[[label(part) for part in members.get(key, [key])]].sum(axis=1)
        unique = genes[inside == genes["sets"]]
        counts = count_apart(calls, result.study.measured.to_numpy())
        rows.append({"gene_set": label(key), **counts, "unique": len(unique), "unique_known": unique["known"].sum()})
    return pd.DataFrame(rows)


def _summary(result: Result, tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    held = tables["genes"]["sets"].value_counts().sort_index()
    by_count = ", ".join(f"{genes:,} in {sets}" for sets, genes in held.items())
    if len(result.reported) > 1:
        yield f"The {len(result.reported)} lists hold {held.sum():,} genes" + (f": {by_count}." if by_count else ".")
    else:
        yield "The result has one list. To compare methods, give several to one run."
    truth = tables["truth"]
    for row in tables["sets"].to_dict("records"):
        yield f"  {row['gene_set']}: {in_words(row)}" + f"; {row['unique']:,} in no other list" * bool(row["predicted"])
        of_union = truth[(truth["method"] == UNION) & (f"{UNION}/" + truth["subnetwork"] == row["gene_set"])]
        yield from (f"    {overlap_in_words(overlap)}" for overlap in of_union.to_dict("records"))

    judged = tables["differences"].dropna(subset="matched_q")
    if len(judged):
        yield "Known genes that propagation adds at equal list size, allowing for degree (95% interval, and q):"
    for (method, baseline), rows in judged.groupby(["method", "baseline"], sort=False):
        yield f"  {method} against {'expression alone' if baseline == EXPRESSION else baseline}:"
        # The smaller size is the one at which both lists are all predictions.
        for row in rows[(rows["size"] == rows["size"].min()) | (rows["verdict"] != NO_EVIDENCE)].to_dict("records"):
            figures = "{matched_difference:+.1f} ({matched_low:+.1f} to {matched_high:+.1f}), q = {matched_q:.2g}"
            yield f"    {row['truth']}, {row['size']:,} genes each: {figures.format_map(row)}, {row['verdict']}"
    if not has_truth(result):
        yield "The result has no ground truth, so no method can be judged better than another."
    elif INDUCED not in result.sweeps:
        yield "The result lacks the method induced, so nothing is compared with it."
