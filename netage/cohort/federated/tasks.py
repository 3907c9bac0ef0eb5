"""All that a site can be asked to do. Each task gives aggregates, which have passed the site's guard."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Floats, Ints
from netage.cohort import columns
from netage.cohort.clocks.brain import Brain
from netage.cohort.clocks.images import describe_images, image_paths
from netage.cohort.clocks.metabolomic import log_moments, metaboage
from netage.cohort.clocks.nightingale import headings, metabolites
from netage.cohort.covariates import MAX_LEVELS
from netage.cohort.cox import PartialLikelihood, RiskSets
from netage.cohort.federated.disclosure import Refusal
from netage.cohort.federated.holdings import Holdings, Spec
from netage.cohort.survival import FollowUp
from netage.extras import require
from netage.seeds import generator

Reply = dict[str, Any]
_RESAMPLES = 1000
_WIDEST = 20  # of log hazards. Beyond it, one person would make up every set at risk
_MOST_EPOCHS = 100


def describe(
    held: Holdings, names: Sequence[str], categorical: Sequence[str], image: str | None, events: Sequence[str] = ()
) -> Reply:
    """The categories, or the typical size to two digits, of each column that is here; and what the images are like."""
    found: Reply = {}
    for name in filter(held.has, names):
        values = columns.values(held.table, name)
        held.guard.enough(~pd.isna(values), f"what is told of {name!r}")
        if isinstance(values, np.ndarray) and name not in categorical:
            found[name] = {"typical": _rough(np.nanmedian(np.abs(values)))}
            codes = np.unique(values[~np.isnan(values)])
            if len(codes) <= 2 and all(held.guard.people(values == code) >= held.guard.least for code in codes):
                found[name]["codes"] = codes.tolist()
            continue
        cells = columns.as_levels(values)
        if len(cells.categories) > MAX_LEVELS:
            raise Refusal(f"{name!r} has over {MAX_LEVELS} categories")
        for level in cells.categories:
            held.guard.enough(np.asarray(cells == level), f"a category of {name!r}")
        found[name] = {"levels": list(cells.categories)}
    return {
        "has": list(filter(held.has, events)),
        "columns": found,
        "images": describe_images(image_paths(held.table, image)) if image and held.has(image) else None,
    }


def attendance(held: Holdings, parts: Mapping[str, Spec]) -> Reply:
    """Who is left out under the plan, provided that each of these parts has enough people."""
    for name, rows in parts.items():
        if (people := held.guard.people(held.rows(**rows))) < held.guard.least:
            raise Refusal(
                f"{name} would have {people} people, and needs {held.guard.least}. A small site can be held out "
                "(--hold-out)"
            )
    return held.lacking | {"rows": len(held.table), "named": held.subject is not None}


def cross_products(
    held: Holdings, terms: Sequence[Any], groups: Sequence[Spec], scores: Spec, once_each: bool
) -> Reply:
    """For each group of rows that have every term: their number, the means, and the sums of products about those."""
    values, names = held.terms(terms, scores), _names(terms)
    complete = ~np.isnan(values.sum(axis=1)) & held.included
    sets = [(held.once_each(complete) if once_each else complete) & held.rows(**group) for group in groups]
    for rows in sets:
        held.guard.check_terms(rows, names, values[rows])
    held.guard.check_sums([name for name, _ in terms if name not in scores], sets)
    centred = [values[rows] - values[rows].mean(axis=0) for rows in sets]
    moments = [
        {"count": rows.sum(), "means": values[rows].mean(axis=0), "products": own.T @ own}
        for rows, own in zip(sets, centred, strict=True)
    ]
    return {"groups": moments, "left_out": len(values) - np.any(sets, axis=0).sum()}


def metabolite_moments(held: Holdings, names: Sequence[str], shifted: Any) -> Reply:
    """Without `shifted`, which metabolites have a zero; and with it, the moments of their logs."""
    if absent := [name for name, heading in headings(held.table, names).items() if heading is None]:
        raise Refusal(f"it lacks the metabolites {', '.join(absent)}")
    values = np.where(held.included[:, None], metabolites(held.table, names)[0], np.nan)
    for name, column in zip(names, values.T, strict=True):
        held.guard.enough(~np.isnan(column), f"the mean of {name!r}")
    if shifted is None:
        return {"zero": (values == 0).any(axis=0), "typical": list(map(_rough, np.nanmedian(values, axis=0)))}
    return log_moments(values, shifted)


def metaboage_quality(held: Holdings, weights: Spec, order: Sequence[str]) -> Reply:
    """How many rows have no score. The reasons stay here."""
    metabolite_moments(held, weights["term"][1:], None)
    scored = metaboage(held.table, pd.DataFrame(weights)[order])["metaboage"].notna()
    return {"left_out": (~scored).sum()}


def _training_set(held: Holdings, model: Spec, age: str, rows: Spec) -> tuple[Brain, list[Path | None], Ints]:
    require("The 3-D network", "jax", "optax")
    brain = Brain(**model)
    used = held.rows(**rows) & brain.usable(held.table) & ~np.isnan(columns.numbers(held.table, age))
    held.guard.enough(used, "the network's update")
    return brain, image_paths(held.table, brain.image or ""), np.flatnonzero(used)


def train_network(held: Holdings, model: Spec, age: str, rows: Spec, epochs: int, rate: float, seed: int) -> Reply:
    """The network's weights after some epochs here."""
    brain, paths, used = _training_set(held, model, age, rows)
    from netage.cohort.clocks.convolution import train

    if not 1 <= epochs <= _MOST_EPOCHS:
        raise Refusal(f"a round is at most {_MOST_EPOCHS} epochs")
    targets = ((columns.numbers(held.table, age) - brain.centre) / brain.spread).astype(np.float32)
    weights = train(
        brain.weights, paths, used, brain.sexes_of(held.table), targets, epochs, rate, generator(seed, "batches")
    )
    return {"weights": weights, "count": len(used)}


def network_statistics(held: Holdings, model: Spec, age: str, rows: Spec, seed: int) -> Reply:
    """The batch-norm statistics of its training rows."""
    brain, paths, used = _training_set(held, model, age, rows)
    from netage.cohort.clocks.convolution import batch_statistics

    return {"weights": batch_statistics(brain.weights, paths, used, generator(seed, "statistics")), "count": len(used)}


def accuracy(held: Holdings, models: Sequence[Spec], rows: Sequence[Spec], age: str, seed: int) -> Reply:
    """Of each model on its rows, all together: the errors, and a 95% interval of the mean absolute one over people."""
    ages, (predicted, corrected) = columns.numbers(held.table, age), np.full((2, len(held.table)), np.nan)
    for brain, own in zip((Brain(**model) for model in models), (held.rows(**each) for each in rows), strict=True):
        predicted[own] = brain.ages(held.table, own)[own]
        corrected[own] = brain.corrected(predicted, ages)[own]
    used = ~np.isnan(predicted + ages)
    errors, person = (predicted - ages)[used], np.unique(held.person[used], return_inverse=True)[1]
    held.guard.check_terms(used, ["the error"], errors[:, None])
    sums, scans, random = np.bincount(person, np.abs(errors)), np.bincount(person), generator(seed, "accuracy")
    draws = [
        sums[drawn].sum() / scans[drawn].sum()
        for drawn in (random.integers(len(sums), size=len(sums)) for _ in range(_RESAMPLES))
    ]
    found = {"people": len(sums), "scans": used.sum(), "mae": np.abs(errors).mean(), "mse": (errors**2).mean()}
    low, high = np.quantile(draws, [0.025, 0.975]).round(2)
    return found | {
        "low": low,
        "high": high,
        "corrected_mae": np.abs(corrected - ages)[used].mean(),
        "mean_gap": errors.mean().round(2),
    }


def _survival(
    held: Holdings,
    terms: Sequence[Any],
    scores: Spec,
    time: str,
    event: str,
    slopes: Floats,
    needing: Sequence[Any] = (),
) -> tuple[Floats, FollowUp]:
    values, (times, events) = held.terms(terms, scores), held.follow_up(time, event)
    needed = held.terms(needing, scores) if needing and needing != terms else values
    rows = held.once_each(held.included & ~np.isnan(needed.sum(axis=1) + times + events))
    if held.guard.people(rows & (events == 1)) < held.guard.least:
        raise Refusal(f"fewer than {held.guard.least} people have the event {event!r}")
    held.guard.check_terms(rows, _names(terms), values[rows])
    held.guard.check_sums([event, *(name for name, _ in terms if name not in scores)], [rows])
    centred = values[rows] - values[rows].mean(axis=0)
    if not np.ptp(centred @ slopes) < _WIDEST:
        raise Refusal("at those coefficients, single people would make up the sets at risk")
    return values[rows], FollowUp(np.zeros(rows.sum()), times[rows], events[rows])


def cox_derivatives(held: Holdings, slopes: Floats, **model: Any) -> Reply:
    """The partial log-likelihood, with Breslow's rule for ties, and its first two derivatives."""
    values, follow_up = _survival(held, slopes=slopes, **model)
    derivatives = dict(
        zip(("value", "gradient", "information"), PartialLikelihood(values.T, follow_up).at(slopes), strict=True)
    )
    return derivatives | {"rows": len(values), "events": int(follow_up.event.sum())}


def cox_curves(held: Holdings, slopes: Floats, **model: Any) -> Reply:
    """Survival at the first and third quartiles of the first two terms, in steps that each hold enough events."""
    values, follow_up = _survival(held, slopes=slopes, **model)
    means, sets = values.mean(axis=0), RiskSets(follow_up)
    summed = np.append(0, np.cumsum(sets.jumps(1, np.exp((values - means) @ slopes))))
    step = 10 ** np.floor(np.log10(follow_up.time.max() / 4))  # round times, which are nobody's
    times, counted = [0.0], 0
    for time in np.arange(step, follow_up.time.max() + step, step):
        if (events := follow_up.event[follow_up.time <= time].sum()) - counted >= held.guard.least:
            times, counted = [*times, float(time)], events
    hazard = np.append(0, summed[np.searchsorted(sets.times, times[1:], side="right")])
    quartiles = [[_rough(each) for each in np.quantile(values[:, term], [0.25, 0.75])] for term in (0, 1)]
    relative = np.exp(np.add.outer(*(slopes[term] * (np.array(quartiles[term]) - means[term]) for term in (0, 1))))
    return {"times": times, "quartiles": quartiles, "survival": np.exp(-relative[..., None] * hazard).round(3)}


def _names(terms: Sequence[Any]) -> list[str]:
    return [name for name, levels in terms for _ in levels[1:] or [name]]


def _rough(value: float) -> float:
    return float(f"{value:.2g}")


TASKS: dict[str, Callable[..., Reply]] = {
    task.__name__: task
    for task in (
        describe,
        attendance,
        cross_products,
        metabolite_moments,
        metaboage_quality,
        train_network,
        network_statistics,
        accuracy,
        cox_derivatives,
        cox_curves,
    )
}
