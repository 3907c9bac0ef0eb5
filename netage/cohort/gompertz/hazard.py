"""The hazard ``α·exp(β·t)`` and its integrals, exact as β nears 0."""

import math

import numpy as np
from numpy.typing import ArrayLike

from netage.arrays import Floats
from netage.jit import kernel

_SMALL = 0.1  # below this, differences of exponentials lose digits
_SERIES = tuple(1 / (math.factorial(power) * (power + 3)) for power in reversed(range(10)))


@kernel
def moments(log_alpha: Floats, beta: Floats, start: Floats, stop: Floats) -> Floats:
    """3 × people: the integrals of the hazard times 1, t and t², from `start` to `stop`."""
    found = np.empty((3, len(beta)))
    for person in range(len(beta)):
        begin, span = start[person], stop[person] - start[person]
        growth = beta[person] * span
        first = math.exp(log_alpha[person] + beta[person] * begin)
        last = math.exp(log_alpha[person] + beta[person] * stop[person])
        # The same integrals over the span scaled to 1, each from its neighbour by parts.
        if abs(growth) < _SMALL:
            two = 0.0
            for coefficient in _SERIES:
                two = two * growth + coefficient * first
            one = (last - growth * two) / 2
            zero = last - growth * one
        else:
            inverse = 1 / growth
            zero = (last - first) * inverse
            one = (last - zero) * inverse
            two = (last - 2 * one) * inverse
        found[0, person] = span * zero
        found[1, person] = span * (begin * zero + span * one)
        found[2, person] = span * (begin * (begin * zero + 2 * span * one) + span * span * two)
    return found


def cumulative_hazard(log_alpha: ArrayLike, beta: ArrayLike, start: ArrayLike, stop: ArrayLike) -> Floats:
    """From `start` to `stop`, for arrays that broadcast. It is 0 if `stop` is earlier."""
    parts = np.broadcast_arrays(log_alpha, beta, start, np.maximum(start, stop))
    found = moments(*(np.array(part, float).ravel() for part in parts))[0].reshape(parts[0].shape)
    return np.asarray(found)


def median_remaining(log_alpha: ArrayLike, beta: ArrayLike, start: ArrayLike) -> Floats:
    """The time after `start` by which half have had the event; infinite if a falling hazard spares more."""
    constant = math.log(2) * np.exp(-np.add(log_alpha, np.multiply(beta, start)))
    growth = np.multiply(beta, constant)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(constant * np.where(growth == 0, 1, np.log1p(np.maximum(growth, -1)) / growth))
