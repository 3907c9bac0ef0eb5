"""A simulated cohort with competing risks, whose true absolute risks have a closed form."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from netage.errors import InputError, whole_number
from netage.seeds import generator

_PREDICTORS, _YEARS = 5, 10
_COMPETING_RATE, _LOSS_RATE = 0.02, 0.05


@dataclass(frozen=True, eq=False)
class RiskSimulation:
    """A table of ``x0`` to ``x4``, ``age``, ``time`` in years and ``cause``; and each person's constant hazards."""

    table: pd.DataFrame
    disease: "pd.Series[float]"
    competing: "pd.Series[float]"

    def risk(self, horizon: float) -> "pd.Series[float]":
        """The true chance of the disease within the horizon."""
        total = self.disease + self.competing
        return self.disease / total * -np.expm1(-total * horizon)


def simulate_risks(
    *,
    people: int = 5000,
    incidence: float = 0.01,
    effect: float = 2.0,
    interaction: float = 2.0,
    correlation: float = 0.3,
    seed: int = 0,
) -> RiskSimulation:
    """Follow people for up to ten years, during which 5% a year are lost.

    Args:
        incidence: The yearly hazard of someone with no risk factor.
        effect: The factor by which each of ``x0``, ``x1`` and ``x2`` raises it. ``x3`` does so for competing events.
        interaction: A further factor for having both ``x0`` and ``x1``.
        correlation: That of the normal variables behind the risk factors, each of which 30% have.
    """
    people, random = whole_number("people", people, 10, 10**7), generator(seed, "risks")
    if not (min(incidence, effect, interaction) > 0 and 0 <= correlation < 1):
        raise InputError("incidence, effect and interaction must be positive, and correlation from 0 to below 1.")
    hidden = np.sqrt(correlation) * random.normal(size=people) + np.sqrt(1 - correlation) * random.normal(
        size=(_PREDICTORS, people)
    )
    factors = (hidden > 0.5244).astype(int)
    disease = incidence * effect ** factors[:3].sum(axis=0) * interaction ** (factors[0] * factors[1])
    competing = _COMPETING_RATE * effect ** factors[3]
    times = random.exponential(1 / np.array([np.full(people, _LOSS_RATE), disease, competing]))
    times[0] = np.minimum(times[0], _YEARS)
    table = pd.DataFrame(factors.T, columns=[f"x{number}" for number in range(_PREDICTORS)])
    table = table.assign(
        age=random.uniform(40, 70, people).round(1), time=times.min(axis=0), cause=times.argmin(axis=0)
    )
    return RiskSimulation(table, pd.Series(disease), pd.Series(competing))
