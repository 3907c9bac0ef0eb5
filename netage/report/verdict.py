"""What was found and how far to trust it, in sentences that need no manual."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from netage.analysis.checks import design_notes
from netage.result import Result
from netage.result.tables import POOLED
from netage.supplements.lists import has_truth, short_label
from netage.validation import OVERLAP_LEVEL
from netage.validation.scoring import OVERLAP

GOOD, CAUTION, OPEN = "good", "caution", "open"
_QUESTIONS = {"shuffling": "how many genes chance alone gives", "stability": "whether other donors give the same ones"}


class Point(NamedTuple):
    """A short claim, its grounds, and whether it speaks for the result, against it, or is untested."""

    tone: str
    claim: str
    grounds: str


def listed(words: Iterable[str]) -> str:
    """With commas, and 'and' before the last."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def headline(result: Result) -> str:
    """The result in one or two sentences."""
    genes = result.predictions["gene"].nunique()
    if not genes:
        return "No gene's place in the network changes significantly with age."
    found = "1 gene changes its place" if genes == 1 else f"{genes:,} genes change their place"
    by = " by at least one method" * (len(result.sweeps) > 1)
    if not has_truth(result):
        return f"{found} in the network with age{by}. They were not compared with known aging genes."
    supported = _supported(result.overlaps[~result.overlaps["negative_control"]])
    if supported.empty:
        return f"{found} in the network with age{by}. There is no evidence that they favour known aging genes."
    lists = len(supported.drop_duplicates(["method", "subnetwork"]))
    which = (
        "They hold"
        if len(result.reported) == 1
        else f"{lists} of the {len(result.reported)} lists hold{'s' * (lists == 1)}"
    )
    return f"{found} in the network with age{by}. {which} more known aging genes than chance would give."


def points(result: Result) -> Iterator[Point]:
    """The grounds of the headline, and what qualifies it."""
    for note in design_notes(result.study, result.shuffles, result.parameters.level):
        yield Point(CAUTION, "The design limits this result.", note)
    own = result.expression_trends["expression_trend"].sum()
    if result.predictions.empty:
        tested = f"None of {len(result.trends):,} series passed the trend test at q < {result.parameters.level:g}."
        grounds = f"{tested} More donors or a wider span of ages would give more power."
        if result.trends.empty:
            grounds = "The subnetworks are the same at every age, so nothing could be tested. Use more thresholds."
        yield Point(OPEN, "No evidence is not proof of no change.", grounds)
        yield Point(
            OPEN,
            f"Expression alone changes with age in {own:,} genes.",
            f"{len(result.expression_trends):,} of the network's genes were measured.",
        )
        return
    yield from _known_genes(result.overlaps)
    genes = result.predictions.groupby("gene")[["specific", "measured", "expression_trend"]].any()
    specific, unmeasured, total = genes["specific"].sum(), (~genes["measured"]).sum(), len(genes)
    yield Point(
        GOOD if 2 * specific > total else CAUTION,
        f"{specific:,} of the {total:,} {'has a trend of its' if specific == 1 else 'have a trend of their'} own.",
        f"The other {total - specific:,} cannot be told from a drift of the whole network." * bool(specific < total),
    )
    yield Point(
        CAUTION if 2 * unmeasured > total else OPEN,
        f"Expression was not measured for {unmeasured:,} of them." if unmeasured else "All of them were measured.",
        "Such a gene moves only with its neighbours. " * bool(unmeasured)
        + f"In {genes['expression_trend'].sum():,} of the measured ones, expression alone already changes with age.",
    )
    yield from _controls(result)


def _supported(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["verdict"] == OVERLAP]


def _known_genes(overlaps: pd.DataFrame) -> Iterator[Point]:
    """Each set that some list overlaps, and then all the others at once."""
    for truth, rows in _supported(overlaps).groupby("truth", sort=False):
        best = rows.sort_values("matched_p").iloc[0]
        grounds = (
            f"{_names(rows)} pass{'es' * (len(rows) == 1)} every test. "
            f"{short_label((best['method'], best['subnetwork']))} has {best['observed']:,} of these genes, where any "
            f"genes of the same degrees would have {best['matched_expected']:.1f}."
        )
        claim = f"More overlap than chance with {_sets([truth], best['negative_control'])}."
        yield Point(CAUTION if best["negative_control"] else GOOD, claim, grounds)
    others = overlaps[~overlaps["truth"].isin(_supported(overlaps)["truth"])]
    for control, rows in others.groupby("negative_control"):
        grounds = "No list passes the tests that allow for degree, for shuffled ages and for the choice of threshold."
        if misled := len(rows[rows["q"] <= OVERLAP_LEVEL].drop_duplicates(["method", "subnetwork"])):
            grounds += f" The usual test, which hubs pass by themselves, would have passed {misled}."
        claim = f"No evidence of overlap with {_sets(rows['truth'].unique(), control)}."
        yield Point(GOOD if control else CAUTION, claim, grounds)


def _sets(names: Iterable[object], control: object) -> str:
    return f"the {'negative control' if control else 'known genes of'} {listed(f'“{name}”' for name in names)}"


def _names(rows: pd.DataFrame) -> str:
    return listed(map(short_label, zip(rows["method"], rows["subnetwork"], strict=True)))


def _chance(result: Result) -> Iterator[Point]:
    control, lists = result.supplements["shuffling"], result.predictions.drop_duplicates(["method", "subnetwork"])
    rows, shuffles = (
        control.overview.query("count == 'predicted' and observed > 0"),
        control.record["parameters"]["shuffles"],
    )
    if len(reached := rows[(rows["most"] >= rows["observed"]) & (rows["empirical_p"] > OVERLAP_LEVEL)]):
        grounds = f"At least one of {shuffles:,} shuffles of the ages gave as many genes as {_names(reached)}."
        yield Point(CAUTION, f"{len(reached)} of the {len(rows)} lists tested could be this long by chance.", grounds)
    elif (rows["empirical_p"] > OVERLAP_LEVEL).any():
        grounds = f"None gave as many genes, but it takes 100 to reach p ≤ {OVERLAP_LEVEL:g}."
        yield Point(OPEN, f"{shuffles:,} shuffles of the ages are too few to rule out chance.", grounds)
    elif len(rows):
        grounds = f"That is p ≤ {OVERLAP_LEVEL:g} for {_names(rows)}, under {shuffles:,} shuffles of the ages."
        yield Point(GOOD, "The lists tested are longer than chance gives.", grounds)
    if len(untested := lists[~lists["method"].isin(control.overview["method"])]):
        yield Point(OPEN, f"Not yet tested: how many genes chance alone gives {_names(untested)}.", "")


def _controls(result: Result) -> Iterator[Point]:
    added = result.supplements
    if "shuffling" in added:
        yield from _chance(result)
    if "stability" in added:
        genes = added["stability"].genes.query(f"subnetwork == '{POOLED}'")
        for name, rows in genes.groupby("method", sort=False):
            stable = (rows["stability"] >= 0.5).sum()
            claim = f"{stable:,} of the {len(rows):,} genes of {name} are found again by a typical half of the donors."
            grounds = "Half the donors give less power, so the others may be true, but they need all the data."
            yield Point(GOOD if 2 * stable > len(rows) else CAUTION, claim, grounds * bool(stable < len(rows)))
    if missing := [question for name, question in _QUESTIONS.items() if name not in added]:
        yield Point(OPEN, f"Not yet tested: {listed(missing)}.", "Run “netage controls”, then “netage report”.")
