"""Which of a site's rows a study uses.

Its sums are over several sets of rows: to train, to associate, for each event. If two differed by a few people, their
difference would be those people's values. So rows are grouped by the sets that they are in, and the groups that are
too small are left out of all.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from netage.arrays import Bools
from netage.cohort.clocks.brain import Brain
from netage.cohort.federated.holdings import Holdings, Spec


def settle(
    held: Holdings,
    brain: Spec,
    age: str,
    within: Any,
    tested: Spec,
    covariates: Sequence[Any],
    scores: Spec,
    second: str | None,
    events: Spec,
) -> tuple[Bools, dict[str, int]]:
    """The rows to use, and how many lack what. `second` is the score that stands beside BrainAge in Cox models."""
    held.included = included = np.ones(len(held.table), bool)
    scanned = Brain(**brain).usable(held.table) & ~np.isnan(held.numbers(age, {}))
    described = ~np.isnan(held.terms([(age, []), *covariates], {}).sum(axis=1))
    scored = {name: ~np.isnan(held.numbers(name, scores)) for name in scores}
    related = scanned & described & held.rows(**tested)
    followed = [
        ~np.isnan(np.add(*held.follow_up(time, event))) & scored.get(second or "", True)
        for event, time in events.items()
    ]
    by_scan = [
        scanned,
        scanned & held.rows(within=within),
        *(scored[name] for name in scored.keys() & {"metabohealth"}),
    ]
    while True:  # someone's second scan can take the place of a first that was left out
        by_person = [held.once_each(included & related & each) for each in (*scored.values(), *followed)]
        member = np.array([*by_scan, *by_person]) & included
        group = np.unique(member, axis=1, return_inverse=True)[1].ravel()
        people = np.bincount(np.unique([group, held.person], axis=1)[0])
        if not (rare := member.any(axis=0) & (people[group] < held.guard.least)).any():
            break
        included = included & ~rare
    lacking = {"scan": ~scanned, "covariate": scanned & ~described, "company": ~included}
    return included, {name: int(rows.sum()) for name, rows in lacking.items()}
