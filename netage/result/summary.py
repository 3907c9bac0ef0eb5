"""A result in a few sentences."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from netage.result.tables import POOLED

if TYPE_CHECKING:
    from netage.result import Result

_VERDICTS = {
    "overlap": "more overlap than chance",
    "no evidence": "no evidence of overlap",
    "circular": "no verdict, as this set picked the threshold",
}


def summarise(result: "Result") -> str:
    """What went in, what was found, and how far to trust it."""
    sections = (_inputs(result), _findings(result), (f"Note: {note}" for note in result.run["notes"]))
    return "\n\n".join(filter(None, map("\n".join, sections)))


def _inputs(result: "Result") -> Iterator[str]:
    counts, dropped, ages = result.run["counts"], result.run["dropped"], result.study.samples["age"]
    yield f"Network: {counts['genes']:,} genes and {counts['edges']:,} edges.{_left_out(dropped['network'])}"
    yield (
        f"Expression: {counts['samples']:,} samples aged {ages.min():g} to {ages.max():g}, in {counts['groups']} "
        f"snapshots. {counts['measured genes']:,} of the network's genes are measured, and "
        f"{counts['expression genes outside the network']:,} measured genes are not in it."
        f"{_left_out(dropped['expression'])}"
    )
    if counts["scores raised to the floor"] or counts["star scores raised to the floor"]:
        yield (
            f"Scores near or below 0 were raised to the floor: {counts['scores raised to the floor']:,}, and "
            f"{counts['star scores raised to the floor']:,} for the star methods."
        )
    for name, sizes in counts["truth"].items():
        yield f"Ground truth {name}: {sizes['in the network']:,} of its {sizes['genes']:,} genes are in the network."


def _left_out(dropped: Mapping[str, int]) -> str:
    listed = ", ".join(f"{reason} ({count:,})" for reason, count in dropped.items() if count)
    return f" Left out: {listed}." if listed else ""


def _findings(result: "Result") -> Iterator[str]:
    yield f"Genes whose position changes with age (q < {result.run['parameters']['level']:g}):"
    for method, subnetwork in result.reported:
        measured = result.study.measured[result.genes(method, subnetwork)]
        found = f"{len(measured):,} ({measured.sum():,} measured, {(~measured).sum():,} unmeasured)"
        label = method if result.sweeps[method].thresholds == 1 and subnetwork == POOLED else f"{method}, {subnetwork}"
        yield f"  {label}: {found if len(measured) else 'none'}"
        rows = result.overlaps[(result.overlaps["method"] == method) & (result.overlaps["subnetwork"] == subnetwork)]
        # A picked threshold is shown with the set that picked it; overlaps.tsv has the rest.
        shown = rows if subnetwork == POOLED else rows[rows["verdict"] == "circular"]
        if len(measured):
            yield from map(_overlap, shown.to_dict("records"))


def _overlap(row: Mapping[Any, Any]) -> str:
    return (
        f"    {row['truth']}: {_VERDICTS[row['verdict']]} ({row['observed']:,} shared, "
        f"{row['matched_expected']:.1f} expected at these degrees; matched q = {row['matched_q']:.2g}, "
        f"shuffled p = {row['shuffled_p']:.2g})"
    )
