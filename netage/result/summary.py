"""A result in a few sentences."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from netage.result.tables import POOLED
from netage.validation.scoring import NO_EVIDENCE, OVERLAP, count_apart

if TYPE_CHECKING:
    from netage.result import Result

VERDICTS = {OVERLAP: "more overlap than chance", NO_EVIDENCE: "no evidence of overlap"}


def summarise(result: "Result") -> str:
    """What went in, what was found, and how far to trust it."""
    sections = (inputs(result), _findings(result), (f"Note: {note}" for note in result.run["notes"]))
    added = (supplement.summary() for supplement in result.supplements.values())
    return "\n\n".join([*filter(None, map("\n".join, sections)), *added])


def inputs(result: "Result") -> Iterator[str]:
    """What went in, what was dropped, and how many genes matched."""
    counts, dropped, ages = result.run["counts"], result.run["dropped"], result.study.samples["age"]
    outside = counts["expression genes outside the network"]
    yield f"Network: {counts['genes']:,} genes and {counts['edges']:,} edges.{left_out(dropped['network'])}"
    yield (
        f"Expression: {counts['samples']:,} samples aged {ages.min():g} to {ages.max():g}, in {counts['groups']} "
        f"snapshots. {counts['measured genes']:,} of the network's genes are measured"
        + (f", and {outside:,} measured genes are not in it." if outside else ".")
        + left_out(dropped["expression"])
    )
    if counts["scores raised to the floor"] or counts["star scores raised to the floor"]:
        yield (
            f"Scores near or below 0 were raised to the floor: {counts['scores raised to the floor']:,}, and "
            f"{counts['star scores raised to the floor']:,} for the star methods."
        )
    for name, sizes in counts["truth"].items():
        role = "Negative control" if name in result.parameters.negative_controls else "Ground truth"
        yield f"{role} {name}: {sizes['in the network']:,} of its {sizes['genes']:,} genes are in the network."


def left_out(dropped: Mapping[str, int]) -> str:
    listed = ", ".join(f"{reason} ({count:,})" for reason, count in dropped.items() if count)
    return f" Left out: {listed}." if listed else ""


def _findings(result: "Result") -> Iterator[str]:
    yield f"Genes whose position changes with age (q < {result.parameters.level:g}):"
    for method, subnetwork in result.reported:
        counts = count_apart(result.calls(method, subnetwork), result.study.measured.to_numpy())
        label = method if result.sweeps[method].thresholds == 1 and subnetwork == POOLED else f"{method}, {subnetwork}"
        yield f"  {label}: {in_words(counts)}"
        rows = result.rows("overlaps", method, subnetwork)
        # A picked threshold is shown with the set that picked it; overlaps.tsv has the rest.
        shown = rows if subnetwork == POOLED else rows[rows["picked"] | (rows["verdict"] == OVERLAP)]
        if counts["predicted"]:
            yield from (f"    {overlap_in_words(row)}" for row in shown.to_dict("records"))
    predicted = result.predictions.drop_duplicates("gene")
    if len(predicted):
        yield "A specific trend is more than the drift of the whole network."
        yield (
            f"Expression alone changes with age in {result.expression_trends['expression_trend'].sum():,} genes, "
            f"and in {predicted['expression_trend'].sum():,} of the {len(predicted):,} predicted."
        )


def in_words(counts: Mapping[Any, Any]) -> str:
    """A number of predictions, with its kinds."""
    words = (
        "{predicted:,} ({predicted_specific:,} specific, {predicted_drift:,} drift; "
        "{predicted_measured:,} measured, {predicted_unmeasured:,} unmeasured)"
    )
    return words.format_map(counts) if counts["predicted"] else "none"


def overlap_in_words(row: Mapping[Any, Any]) -> str:
    """The verdict of a row of the overlaps, with the tests that it rests on."""
    figures = "{observed:,} shared, {matched_expected:.1f} expected at these degrees; matched q = {matched_q:.2g}"
    if not math.isnan(row["held_out_q"]):
        figures += "; held out, {held_out_observed:,.0f} against {held_out_expected:.1f}, q = {held_out_q:.2g}"
    figures += "; shuffled p = {shuffled_p:.2g}"
    role = " (negative control)" if row["negative_control"] else ""
    return f"{row['truth']}{role}: {VERDICTS[row['verdict']]} ({figures.format_map(row)})"
