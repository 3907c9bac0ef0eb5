"""How the scores relate to each other and to survival: the paper's regressions and Cox models."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from netage.cohort.clocks.metabolomic import pooled_scale
from netage.cohort.federated.cox import stratified_cox
from netage.cohort.federated.federation import Federation, SiteRefused
from netage.cohort.federated.harmony import Terms, alike, term_names
from netage.cohort.federated.model import STRATIFIED
from netage.cohort.federated.regression import Moments, least_squares

BRAIN, METABOAGE, METABOHEALTH = "brainage", "metaboage", "metabohealth"
BRAIN_GAP, METABOAGE_GAP = "brainage_gap", "metaboage_gap"
_ESTIMATES = dict.fromkeys(("estimate", "se", "low", "high", "p"), float)
ASSOCIATION = {"outcome": str, "covariates": str, "term": str, **_ESTIMATES, "rows": int}
SURVIVAL = {"event": str, "covariates": str, "site": str, "term": str, **_ESTIMATES, "rows": int, "events": int}
CURVES = {
    "event": str,
    "site": str,
    "first": str,
    "second": str,
    "first_value": float,
    "second_value": float,
    "time": float,
    "survival": float,
}


def metabolomic_scores(
    federation: Federation, age: pd.DataFrame | None, health: pd.DataFrame | None
) -> tuple[dict[str, Any], list[str]]:
    """How each site is to make them from these weights, short of `standardised`; and what quality control left out."""
    scores, notes = dict[str, Any](), []
    if age is not None:
        how = {"weights": age.to_dict("list"), "order": list(age.columns)}
        scores[METABOAGE] = {"kind": METABOAGE, **how}
        counts = [
            f"{found['left_out']:,} at {site}"
            for site, found in federation.ask("metaboage_quality", None, **how).items()
        ]
        notes.append(f"Rows without a MetaboAge, for its quality control: {', '.join(counts)}.")
    if health is not None:
        names, ones = list(health["abbreviation"]), np.ones(len(health))
        found = federation.ask("metabolite_moments", names=names, shifted=None)
        for place, name in enumerate(names):
            alike(name, {site: each["typical"][place] for site, each in found.items()})
        shifted = np.any([each["zero"] for each in found.values()], axis=0)
        scores[METABOHEALTH] = {
            "kind": METABOHEALTH,
            "weights": health.to_dict("list"),
            "shifted": shifted,
            "means": ones,
            "sds": ones,
        }
    return scores, notes


def standardised(federation: Federation, scores: dict[str, Any]) -> dict[str, Any]:
    """With MetaboHealth on the scale of all sites together."""
    if not (health := scores.get(METABOHEALTH)):
        return scores
    found = federation.ask("metabolite_moments", names=health["weights"]["abbreviation"], shifted=health["shifted"])
    means, sds = pooled_scale(list(found.values()))
    return scores | {METABOHEALTH: health | {"means": means, "sds": sds}}


@dataclass(frozen=True)
class Relations:
    """`basic` is sex and the first covariates, and `further` the rest. What is left out goes in `notes`."""

    federation: Federation
    scores: Mapping[str, Any]  # by site
    age: Terms
    basic: Terms
    further: Terms
    notes: list[str]

    def association(self, outcome: str) -> Iterator[dict[Any, Any]]:
        """In standard deviations, for each set of covariates; all from one round, and on the same people."""
        age, basic, further = self.age, self.basic, self.further
        terms: Terms = [(outcome, []), (BRAIN, []), *age, *basic, *further]
        asked = {
            site: {"terms": terms, "groups": [{}], "scores": scores, "once_each": True}
            for site, scores in self.scores.items()
        }
        found = self.federation.ask_each("cross_products", asked)
        counts = ", ".join(f"{each['groups'][0]['count']:,} at {site}" for site, each in found.items())
        self.notes.append(
            f"People with {outcome}, a BrainAge from a model that never saw them, and every covariate: {counts}."
        )
        moments, names = Moments.pooled(each["groups"][0] for each in found.values()), term_names(terms)
        sets = age[:0], age, age + basic, age + basic + further, basic, basic + further
        for label, covariates in {", ".join(name for name, _ in each) or "none": each for each in sets}.items():
            places = [1, *map(names.index, term_names(covariates))]
            table = least_squares(moments, names, 0, places)
            table[["estimate", "se", "low", "high"]] *= (moments.sds[places] / moments.sds[0])[:, None]
            yield from (
                table.reset_index().assign(outcome=outcome, covariates=label, rows=moments.rows).to_dict("records")
            )

    def survival(self, event: str, time: str, having: list[str], second: str | None) -> tuple[list[Any], list[Any]]:
        """The rows of the tables ``survival`` and ``curves``."""
        gaps: Terms = [(name, []) for name in (BRAIN_GAP, second) if name]
        everything, fits, curves = gaps + self.age + self.basic + self.further, list[Any](), list[Any]()
        sites = self._able(event, time, having, everything)
        for covariates in {len(each): each for each in (self.age, everything[len(gaps) :])}.values():
            for label, group in {
                **{site: [site] for site in sites},
                **({STRATIFIED: sites} if len(sites) > 1 else {}),
            }.items():
                model = {
                    site: {"time": time, "event": event, "scores": self.scores[site], "needing": everything}
                    for site in group
                }
                fit = stratified_cox(self.federation, model, gaps + covariates)
                about = {"event": event, "covariates": ", ".join(name for name, _ in covariates), "site": label}
                fits += (
                    fit.table.reset_index()
                    .assign(**about, rows=sum(fit.rows.values()), events=sum(fit.events.values()))
                    .to_dict("records")
                )
                if second and len(group) == 1 and gaps + covariates == everything:
                    found = self.federation.ask(
                        "cox_curves",
                        group,
                        terms=everything,
                        slopes=fit.coefficients.fillna(0).to_numpy(),
                        **model[label],
                    )
                    curves += _curves(event, label, **found[label])
        return fits, curves

    def _able(self, event: str, time: str, having: list[str], terms: Terms) -> list[str]:
        reasons = dict.fromkeys(self.scores.keys() - set(having), "it has no such column")
        start = {"terms": terms, "time": time, "event": event, "slopes": np.zeros(len(term_names(terms)))}
        try:
            self.federation.ask_each(
                "cox_derivatives", {site: start | {"scores": self.scores[site]} for site in having}
            )
        except SiteRefused as refusal:
            if not all("have the event" in reason for reason in refusal.reasons.values()):
                raise
            reasons |= refusal.reasons
        self.notes.extend(
            f"The models of {event!r} are without {site}: {reason}." for site, reason in sorted(reasons.items())
        )
        return [site for site in having if site not in reasons]


def _curves(
    event: str, site: str, times: list[float], quartiles: list[list[float]], survival: Any
) -> Iterator[tuple[Any, ...]]:
    for first, second in product((0, 1), repeat=2):
        about = event, site, ("low", "high")[first], ("low", "high")[second], quartiles[0][first], quartiles[1][second]
        yield from ((*about, *point) for point in zip(times, survival[first, second], strict=True))
