"""Noticing samples that repeat each other, where no donors are named.

Repeats of one person are no new evidence. Taken as such, they turn that person's peculiarities into trends.
"""

import numpy as np
import pandas as pd

from netage.errors import InputError
from netage.source import Source

_GENES, _LEAST_GENES, _SAMPLES = 1_000, 50, 2_000
_PLAINLY_NEARER = 0.65  # in squared distance: what is left if a third of the variance is the donor's
_LEAST_REPEATS = 6


def refuse_repeats(values: pd.DataFrame, ages: "pd.Series[float]", source: Source) -> None:
    """Stop if most samples that share their age are plainly nearer to one of it than to any of another age."""
    chosen = np.argsort(ages.to_numpy(), kind="stable")[:_SAMPLES]
    age, numbers = ages.to_numpy()[chosen], values.to_numpy()[:: max(1, len(values) // _GENES)][:, chosen]
    same = (age[:, None] == age) & ~np.eye(len(age), dtype=bool)
    numbers = numbers[np.ptp(numbers, axis=1) > 0]  # a gene with a gap goes too
    distinct, shared = len(set(age)), same.any(axis=1)
    if shared.sum() < _LEAST_REPEATS or len(numbers) < _LEAST_GENES or distinct < 2:
        return
    # Samples of one age are also alike by being of that age, so a smooth trend is taken out first.
    trend = np.linalg.qr(np.vander(pd.factorize(age)[0] / distinct, min(3, max(2, distinct - 2))))[0]
    residuals = ((numbers - numbers @ trend @ trend.T) / numbers.std(axis=1, keepdims=True)).astype(np.float32)
    products = residuals.T @ residuals
    distance = (products.diagonal()[:, None] + products.diagonal() - 2 * products)[shared]
    mates = np.where(same[shared], distance, np.nan)
    usual = np.where(age[shared, None] != age, distance, np.inf).min(axis=1)
    if distinct < 4:  # too few ages to tell a trend from a donor, so the others of its own age must be far too
        usual = np.minimum(usual, np.nanmedian(mates, axis=1))
    repeated = np.nanmin(mates, axis=1) < _PLAINLY_NEARER * usual
    if repeated.sum() >= max(_LEAST_REPEATS, shared.sum() / 2):
        row = int(repeated.argmax())
        one, other = values.columns[chosen[[np.flatnonzero(shared)[row], np.nanargmin(mates[row])]]]
        raise InputError(
            f"{source}: {repeated.sum():,} samples, such as {one!r} and {other!r}, look like repeats of another of the "
            "same age. Name the column of donors with --donor; '--donor age' if each age is one "
            "donor, or '--donor none' if the samples are independent after all."
        )
