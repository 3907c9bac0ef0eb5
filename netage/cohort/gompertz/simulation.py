"""Simulated cohorts with a known answer: the paper's two sets, and a small physiology with names."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.errors import chosen, whole_number
from netage.seeds import generator

DESIGNS = ("physiology", "set1", "set2")
_LOG_ALPHA, _BETA, _YEARS = -4.5, 0.083, 17.0
_FRAILER = 1.0  # the log α of the physiology is higher, so that its median lies within the follow-up
_MOST_PEOPLE = 10**7

# The names are for reading the demo by. The effects are made up.
_ARCS = {
    "creatinine": {"age": 0.35, "sex": 0.3},
    "bmi": {"age": -0.15},
    "glucose": {"bmi": 0.4},
    "crp": {"bmi": 0.35, "creatinine": 0.3},
    "phosphate": {"creatinine": 0.45},
    "calcification": {"age": 0.3, "phosphate": 0.4},
    "blood_pressure": {"calcification": 0.35, "glucose": 0.3},
    "albumin": {"crp": -0.4},
    "sodium": {},
}
_ON_ALPHA = {"age": 0.6, "sex": 0.15, "crp": 0.25, "calcification": 0.25, "blood_pressure": 0.15}
_ON_BETA = {"phosphate": 0.02}
_UNITS = {  # mean and standard deviation
    **{"age": (70, 6), "creatinine": (90, 14), "bmi": (27, 3.5), "glucose": (5.6, 0.7), "crp": (0.6, 0.8)},
    **{"phosphate": (1.1, 0.15), "calcification": (50, 10), "blood_pressure": (135, 16), "albumin": (42, 3)},
    "sodium": (140, 2.5),
}


@dataclass(frozen=True, eq=False)
class GompertzSimulation:
    """A table with the columns ``time`` (in years) and ``dead``, and the truth behind it.

    Attributes:
        alpha: Each marker's effect on log α, per standard deviation. `beta` has those on β.
        arcs: The network, as ``from``, ``to`` and ``effect``.
    """

    table: pd.DataFrame
    alpha: "pd.Series[float]"
    beta: "pd.Series[float]"
    arcs: pd.DataFrame


def simulate_gompertz(design: str = "physiology", *, people: int = 5000, seed: int = 0) -> GompertzSimulation:
    """Follow people for 17 years, with ``log α = −4.5`` and ``β = 0.083`` for the average one.

    Args:
        design: ``set1`` has 40 independent markers, of which nine act on α and three on β. ``set2`` has ten in a
            random network, of which four act on α and four on β, one on both. Their effects are drawn anew for each
            seed. ``physiology`` has age, sex and nine named markers, with fixed effects and ``log α = −3.5``.
    """
    (design,), people = chosen("design", [design], DESIGNS), whole_number("people", people, 10, _MOST_PEOPLE)
    random = generator(seed, "gompertz", design)
    if design == "physiology":
        names = ["age", "sex", *_ARCS]
        weights = pd.DataFrame(_ARCS).reindex(index=names, columns=names).fillna(0.0).to_numpy()
        alpha, beta = (
            pd.Series(effects).reindex(names, fill_value=0.0).to_numpy() for effects in (_ON_ALPHA, _ON_BETA)
        )
    else:
        count, on_alpha, on_beta = (40, slice(9), slice(9, 12)) if design == "set1" else (10, slice(4), slice(3, 7))
        names, (alpha, beta) = [f"x{number}" for number in range(count)], np.zeros((2, count))
        alpha[on_alpha], beta[on_beta] = (
            random.uniform(-0.5, 0.5, count)[on_alpha],
            random.uniform(-0.01, 0.01, count)[on_beta],
        )
        weights = np.zeros((count, count)) if design == "set1" else _random_network(count, random)
    noise = random.normal(size=(people, len(names)))
    if design == "physiology":
        noise[:, 1] = np.sign(noise[:, 1])
    markers = noise @ _mixing(weights)
    table = pd.DataFrame(markers, columns=names)
    if design == "physiology":
        table = table.assign(**{name: mean + sd * table[name] for name, (mean, sd) in _UNITS.items()})
        table = table.assign(sex=np.where(table["sex"] > 0, "male", "female"), crp=np.exp(table["crp"]))
    hazard, rate = np.exp(_LOG_ALPHA + _FRAILER * (design == "physiology") + markers @ alpha), _BETA + markers @ beta
    with np.errstate(divide="ignore"):  # a falling hazard spares some for ever
        death = np.log1p(np.maximum(rate * random.exponential(size=people) / hazard, -1)) / rate
    table = table.assign(time=np.minimum(death, _YEARS), dead=(death < _YEARS).astype(int))
    arcs = [(names[cause], names[effect], weights[cause, effect]) for cause, effect in np.argwhere(weights)]
    return GompertzSimulation(
        table, pd.Series(alpha, names), pd.Series(beta, names), pd.DataFrame(arcs, columns=["from", "to", "effect"])
    )


def _mixing(weights: Floats) -> Floats:
    """Noises × markers, with each marker's own noise making its variance up to 1; NaN if its parents give more."""
    reach = np.linalg.inv(np.eye(len(weights)) - weights)
    own = np.linalg.solve(reach.T**2, np.ones(len(weights)))
    return np.asarray(np.sqrt(np.where(own > 0, own, np.nan))[:, None] * reach)


def _random_network(count: int, random: np.random.Generator) -> Floats:
    """Half of all pairs are joined. A marker's weights are drawn again until they leave it a variance of its own."""
    weights, order = np.zeros((count, count)), random.permutation(count)
    for place, marker in enumerate(order):
        parents = order[:place][random.random(place) < 0.5]
        while True:
            weights[parents, marker] = random.uniform(-1, 1, len(parents))
            if (weights[:, marker] ** 2).sum() < 1 and np.isfinite(_mixing(weights)).all():
                break
    return weights
