"""Simulated animals, whose hidden state follows the Langevin equation until it reaches the threshold of death."""

import numpy as np
import pandas as pd

from netage.errors import InputError, whole_number
from netage.seeds import generator

_THRESHOLD, _NOISE_POWER = 16.0, 0.06
_FEATURES, _OTHER_FACTORS = 12, 2
_LONGEST = 2000


def simulate_frailty(
    *,
    animals: int = 600,
    rate: float = 0.025,
    coupling: float = 0.0,
    interval: int = 15,
    uneven: bool = True,
    nonlinear: bool = True,
    force: float = 0.0,
    visit_shift: float = 0.0,
    seed: int = 0,
) -> pd.DataFrame:
    """Follow ``dz = (rate·z + coupling·z²)·dt + noise`` in weekly steps, reflected at 0, until z reaches 16.

    It gives a row for each visit: ``uid``, ``age``, ``sex``, the features ``f0`` to ``f11``, the ``hidden`` z, the
    weeks ``remaining``, and whether the animal has been ``treated`` since its last visit. Two other factors, which do
    not last from visit to visit, move the features too.

    Args:
        interval: Weeks between visits, from week 20 on. If they are `uneven`, each is up to a third longer or shorter.
        nonlinear: Some features level off as z grows, and some change only late.
        force: Added to the weekly drift of a fifth of the animals, from their first visit on.
        visit_shift: The standard deviation of a shift of the measured z that all animals share at their n-th visit.
    """
    animals, interval = whole_number("animals", animals, 10, 10**6), whole_number("interval", interval, 2, 100)
    if not (rate >= 0.005 and coupling >= 0):
        raise InputError("rate must be at least 0.005, and coupling not negative.")
    random, jitter = generator(seed, "langevin"), interval // 3 * uneven
    state, death, due = np.zeros(animals), np.full(animals, np.inf), np.full(animals, 20)
    treated, seen, visits = np.arange(animals) % 5 == 0, np.zeros(animals, int), []
    for week in range(1, _LONGEST):
        alive = np.flatnonzero(np.isinf(death))
        if not len(alive):
            break
        z = state[alive]
        drift = np.expm1(rate) * z + coupling * z**2 + force * (treated & (seen > 0))[alive]
        state[alive] = np.abs(z + drift + np.sqrt(_NOISE_POWER) * random.normal(size=len(alive)))
        death[alive[state[alive] >= _THRESHOLD]] = week
        here = np.flatnonzero((due == week) & np.isinf(death))
        visits.append(np.array([here, np.full(len(here), week), seen[here], state[here]]))
        due[here] += interval + random.integers(-jitter, jitter + 1, len(here))
        seen[here] += 1
    *labels, hidden = np.hstack(visits)
    who, age, number = np.array(labels, int)
    hidden = hidden + visit_shift * random.normal(size=number.max() + 1)[number]
    table = pd.DataFrame({"uid": who, "age": age, "sex": np.where(who % 2, "male", "female")})
    table[[f"f{each}" for each in range(_FEATURES)]] = _features(hidden, nonlinear, random)
    table = table.assign(
        hidden=hidden, remaining=np.minimum(death, _LONGEST)[who] - age, treated=(treated[who] & (number > 0)) * 1
    )
    return table.sort_values(["uid", "age"], ignore_index=True)


def _features(hidden: np.ndarray, nonlinear: bool, random: np.random.Generator) -> np.ndarray:
    """The loadings are the same for every seed, so that a model of one simulation can score another."""
    fixed, share = generator(0, "loadings"), np.maximum(hidden, 0)[:, None] / _THRESHOLD
    shapes = [np.tanh(4 * share), share**3, np.sin(np.pi * share)] if nonlinear else [hidden[:, None] / _THRESHOLD] * 3
    signal = (
        np.tile(np.hstack(shapes), _FEATURES // 3)
        * fixed.uniform(2.5, 4.5, _FEATURES)
        * fixed.choice([-1, 1], _FEATURES)
    )
    others = random.normal(size=(len(hidden), _OTHER_FACTORS)) @ fixed.normal(0, 0.5, (_OTHER_FACTORS, _FEATURES))
    return np.asarray(20 + signal + others + random.normal(0, 0.3, signal.shape))
